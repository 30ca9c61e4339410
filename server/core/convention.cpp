#include "convention.hpp"

#include <algorithm>

namespace sparring {
namespace {

Angles to_canonical(const Convention& convention, Angles angles) {
    return {angles.yaw * convention.degrees.yaw, angles.pitch * convention.degrees.pitch};
}

}  // namespace

Vector to_canonical(const Convention& convention, Vector vector) {
    const std::array<double, 3> game{vector.x, vector.y, vector.z};
    const auto along = [&](std::size_t axis) {
        return game.at(convention.axes[axis]) * (convention.metres * convention.axis_signs[axis]);
    };
    return {along(0), along(1), along(2)};
}

Vector to_game(const Convention& convention, Vector vector) {
    const std::array<double, 3> canonical{vector.x, vector.y, vector.z};
    std::array<double, 3> game{};
    for (std::size_t axis = 0; axis < game.size(); ++axis) {
        game.at(convention.axes[axis]) = canonical[axis] / (convention.metres * convention.axis_signs[axis]);
    }
    return {game[0], game[1], game[2]};
}

void make_canonical(const Convention& convention, Readings& state) {
    state.view = wrap(to_canonical(convention, state.view));
    state.view.pitch = std::clamp(state.view.pitch, -90.0, 90.0);
    state.recoil = to_canonical(convention, state.recoil);
    state.eye = to_canonical(convention, state.eye);
    state.target = to_canonical(convention, state.target);
    state.velocity = to_canonical(convention, state.velocity);
    state.target_velocity = to_canonical(convention, state.target_velocity);
    state.feet = to_canonical(convention, state.feet);
    state.target_height *= convention.metres;
}

}  // namespace sparring
