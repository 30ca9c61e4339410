#include "inputs.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace openarena {
namespace {

constexpr std::int8_t kFull = 127;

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

    // The game takes the speed from the larger axis, where Sparring gives it by their length.
    const double larger = std::max({std::abs(action.move_forward), std::abs(action.move_right), 1e-9});
    const double scale = kFull * std::min(std::hypot(action.move_forward, action.move_right), 1.0) / larger;
    command.forward = static_cast<std::int8_t>(std::lround(action.move_forward * scale));
    command.right = static_cast<std::int8_t>(std::lround(action.move_right * scale));
    command.up = held(SPARRING_CROUCH) ? std::int8_t{-kFull} : std::int8_t{0};
    command.up = held(SPARRING_JUMP) ? kFull : command.up;

    command.buttons = (command.buttons & kUseButton) | (held(SPARRING_FIRE) ? kAttackButton : 0);
    command.weapon = static_cast<std::uint8_t>(action.weapon == SPARRING_NO_WEAPON ? player.weapon : action.weapon);
}

}  // namespace openarena
