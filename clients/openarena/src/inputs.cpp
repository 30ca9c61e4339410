#include "inputs.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace openarena {
namespace {

constexpr std::int8_t kFull = 127;
constexpr double kEasedDegAMs = 0.5;

// The game takes the speed from the larger axis, where Sparring gives it by their length.
void set_axes(Command& command, double forward, double right) {
    const double larger = std::max({std::abs(forward), std::abs(right), 1e-9});
    const double scale = kFull * std::min(std::hypot(forward, right), 1.0) / larger;
    command.forward = static_cast<std::int8_t>(std::lround(forward * scale));
    command.right = static_cast<std::int8_t>(std::lround(right * scale));
}

}  // namespace

void add_inputs(sparring_state& state, const Command& applied) {
    state.given |= SPARRING_MOVE | SPARRING_FIRE | SPARRING_JUMP | SPARRING_CROUCH;
    state.flags |= ((applied.buttons & kAttackButton) != 0 ? SPARRING_FIRE : 0) | (applied.up > 0 ? SPARRING_JUMP : 0) |
                   (applied.up < 0 ? SPARRING_CROUCH : 0);
    state.move_forward = std::max(applied.forward / double{kFull}, -1.0);
    state.move_right = std::max(applied.right / double{kFull}, -1.0);
}

void obey(Command& command, const sparring_action& action, const Player& player) {
    const auto held = [&](std::uint64_t button) { return (action.buttons & button) != 0; };
    const auto turn = [&](std::size_t axis, double degrees) {
        command.angles.at(axis) =
            static_cast<std::uint16_t>(std::lround(degrees * kShortsADegree) - player.angle_offsets.at(axis));
    };
    turn(kYaw, action.yaw);
    turn(kPitch, action.pitch);

    set_axes(command, action.move_forward, action.move_right);
    command.up = held(SPARRING_CROUCH) ? std::int8_t{-kFull} : std::int8_t{0};
    command.up = held(SPARRING_JUMP) ? kFull : command.up;

    command.buttons = (command.buttons & kUseButton) | (held(SPARRING_FIRE) ? kAttackButton : 0);
    command.weapon = static_cast<std::uint8_t>(action.weapon == SPARRING_NO_WEAPON ? player.weapon : action.weapon);
}

void ease_turn(Command& command, const Player& player, int frame_ms) {
    const auto hold_back = [&](std::size_t axis) {
        const double wanted_deg = (command.angles.at(axis) + player.angle_offsets.at(axis)) / kShortsADegree;
        const double turn_deg = std::remainder(wanted_deg - player.view.at(axis), 360);
        const double left_deg = turn_deg - std::clamp(turn_deg, -kEasedDegAMs * frame_ms, kEasedDegAMs * frame_ms);
        command.angles.at(axis) =
            static_cast<std::uint16_t>(command.angles.at(axis) - std::lround(left_deg * kShortsADegree));
        return left_deg * M_PI / 180;
    };
    hold_back(kPitch);
    const double way = std::atan2(command.right, command.forward) - hold_back(kYaw);
    const double speed = std::max(std::abs(command.forward), std::abs(command.right)) / double{kFull};
    set_axes(command, speed * std::cos(way), speed * std::sin(way));
}

}  // namespace openarena
