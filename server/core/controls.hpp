// What designers may set for each bot, and how it acts on a frame.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "features.hpp"
#include "state.hpp"

namespace sparring {

using ButtonValues = std::array<double, kButtons>;

struct Controls {
    std::size_t identity = 0;
    std::optional<double> skill;  // from 0 to 1; otherwise the identity's own
    double reaction_s = 0;
    std::optional<double> max_turn_deg_s;
    bool hold_fire = false;
    double first_lift = 0;      // the aim point at the start of a spray, in target heights above the centre
    double later_lift = 0;      // and once it is under way
    ButtonValues thresholds{};  // 0 always holds its button, and 1 never does
};

// What the controls carry from one frame to the next.
struct Attention {
    double seen_id = kNobody;
    double seen_since_s = 0;
    double watched_id = kNobody;
    Vector watched;
    double spray_s = 0;
};

// Until a target has been in sight for the reaction time, put back in `state` what the bot was watching.
void delay_reaction(const Controls& controls, Attention& attention, State& state, double time_s);

// The aim point, which slides down while the trigger is held and back up while it is not.
double aim_lift(const Controls& controls, Attention& attention, const State& state, double elapsed_s);

// A turn in degrees a frame, slowed to the bot's limit.
Angles limit_turn(const Controls& controls, Angles turn);

// The buttons held, as 0 or 1, for scores from 0 to 1.
ButtonValues press(const Controls& controls, const ButtonValues& scores, const Sight& sight);

}  // namespace sparring
