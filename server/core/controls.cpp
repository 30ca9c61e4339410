#include "controls.hpp"

#include <algorithm>

#include "timing.hpp"

namespace sparring {
namespace {

constexpr double kPullDownS = 0.4;
constexpr double kOnTargetHeights = 0.6;
constexpr double kOnTargetDeg = 2;

}  // namespace

void delay_reaction(const Controls& controls, Attention& attention, State& state, double time_s) {
    const double seen_id = state.visible > 0 ? state.target_id : kNobody;
    if (seen_id != attention.seen_id) {
        attention.seen_id = seen_id;
        attention.seen_since_s = time_s;
    }
    if (seen_id >= 0 && time_s - attention.seen_since_s < controls.reaction_s) {
        state.target_id = attention.watched_id;
        state.target = attention.watched;
        state.target_velocity = {};
        state.visible = 0;
    }
    attention.watched_id = state.target_id;
    attention.watched = state.target;
}

double aim_lift(const Controls& controls, Attention& attention, const State& state, double elapsed_s) {
    const bool firing = state.inputs.buttons[kFire] >= 0.5;
    attention.spray_s = std::clamp(attention.spray_s + (firing ? elapsed_s : -elapsed_s), 0.0, kPullDownS);
    return controls.first_lift + (controls.later_lift - controls.first_lift) * (attention.spray_s / kPullDownS);
}

Angles limit_turn(const Controls& controls, Angles turn) {
    if (!controls.max_turn_deg_s) {
        return turn;
    }
    const double most_deg = *controls.max_turn_deg_s / kFrameRate;
    return length(turn) > most_deg ? turn * (most_deg / length(turn)) : turn;
}

ButtonValues press(const Controls& controls, const ButtonValues& scores, const Sight& sight) {
    ButtonValues held{};
    for (std::size_t button = 0; button < kButtons; ++button) {
        bool wanted = scores[button] >= controls.thresholds[button];
        if (button == kFire) {
            // Firing perpetuates itself in the data, so the paper's rule starts it: fire when roughly on the target.
            const bool on_target = within(sight.error, std::max(sight.height_deg * kOnTargetHeights, kOnTargetDeg));
            wanted = (wanted || on_target) && sight.visible;
        }
        held[button] = wanted && controls.thresholds[button] < 1 ? 1 : 0;
    }
    return held;
}

}  // namespace sparring
