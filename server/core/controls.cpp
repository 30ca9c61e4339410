#include "controls.hpp"

#include <algorithm>

#include "timing.hpp"

namespace sparring {
namespace {

constexpr double kBeginnersReactionS = 0.8;
constexpr double kPullDownS = 0.4;
constexpr double kFeetLift = -0.45;
constexpr double kOnTargetHeights = 0.6;
constexpr double kOnTargetDeg = 2;

}  // namespace

double reaction_of(const Controls& controls) {
    const double clumsy = controls.weapons.empty() ? 0 : clumsiness(skill_of(controls));
    return std::max(controls.reaction_s, kBeginnersReactionS * clumsy * clumsy);
}

void delay_reaction(const Controls& controls, Attention& attention, State& state, double time_s) {
    const TargetId seen_id = state.visible > 0 ? state.target_id : kNoTarget;
    if (seen_id != attention.seen_id) {
        attention.seen_id = seen_id;
        attention.seen_since_s = time_s;
    }
    if (seen_id != kNoTarget && time_s - attention.seen_since_s < reaction_of(controls)) {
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
    const double above_feet_m = state.eye.z - state.target.z + sent_or(state.target_height, kDefaultHeightM) / 2;
    if (controls.weapon && controls.weapon->splash_m > 0 && !controls.lifts && above_feet_m > 0 &&
        is_somebody(state.target_id)) {
        return kFeetLift;
    }
    const auto [first, later] = controls.lifts.value_or(std::array{controls.style.lift, controls.style.lift});
    return first + (later - first) * (attention.spray_s / kPullDownS);
}

Angles limit_turn(const Controls& controls, Angles turn) {
    if (!controls.max_turn_deg_s) {
        return turn;
    }
    const double most_deg = *controls.max_turn_deg_s / kFrameRate;
    return length(turn) > most_deg ? turn * (most_deg / length(turn)) : turn;
}

bool may_pass_limit(const Controls& controls, const Stroke& stroke, std::int64_t stride, double tick_s) {
    if (!controls.max_turn_deg_s) {
        return false;
    }
    const double ticks_a_step = static_cast<double>(stride) / static_cast<double>(stroke.steps);
    double fastest_deg = 0;
    for (std::size_t step = 0; step < stroke.steps; ++step) {
        fastest_deg = std::max(fastest_deg, length(stroke.turns[step]) + length(stroke.bends[step]) / 2);
    }
    return fastest_deg / ticks_a_step + length(stroke.count_deg) > *controls.max_turn_deg_s * tick_s;
}

bool should_seed_fire(Attention& attention, const Sight& sight, bool firing, double elapsed_s, double wait_s) {
    const bool on_target =
        sight.visible && within(sight.error, std::max(sight.height_deg * kOnTargetHeights, kOnTargetDeg));
    const bool unused = sight.visible && sight.same_target && !firing;
    attention.unused_s = unused ? attention.unused_s + (on_target ? elapsed_s : 0) : 0;
    return on_target && attention.unused_s >= wait_s;
}

ButtonValues press(const Controls& controls, const ButtonValues& scores, const Sight& sight) {
    ButtonValues held{};
    for (std::size_t button = 0; button < kButtons; ++button) {
        const bool wanted = scores[button] >= controls.thresholds[button] && (button != kFire || sight.visible);
        held[button] = wanted && controls.thresholds[button] < 1 ? 1 : 0;
    }
    return held;
}

}  // namespace sparring
