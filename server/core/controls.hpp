// What designers may set for each bot, and how it acts on a frame.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "arsenal.hpp"
#include "features.hpp"
#include "footwork.hpp"
#include "perception.hpp"
#include "state.hpp"
#include "stroke.hpp"
#include "style.hpp"
#include "weapon.hpp"

namespace sparring {

using ButtonValues = std::array<double, kButtons>;

struct Controls {
    Style style;
    std::optional<double> skill;  // from 0 to 1; otherwise the identity's own
    double reaction_s = 0;
    std::optional<double> max_turn_deg_s;
    bool hold_fire = false;
    // The aim point at the start of a spray and once it is under way, in target heights above the centre.
    std::optional<std::array<double, 2>> lifts;
    std::array<double, kAllButtons> thresholds{};  // 0 always holds its button, and 1 never does
    std::optional<Weapon> weapon;
    std::vector<Carried> weapons;  // if there are any, `weapon` is the one that the bot has chosen
    std::optional<double> team;
    double field_of_view_deg = kDefaultFieldOfViewDeg;
    Tactics tactics;
    std::optional<double> kill_share;  // toward which `skill` is steered
};

inline double skill_of(const Controls& controls) { return controls.skill.value_or(controls.style.skill); }

// What the controls carry from one frame to the next.
struct Attention {
    TargetId seen_id;
    double seen_since_s = 0;
    TargetId watched_id;
    Vector watched;
    double spray_s = 0;
    double unused_s = 0;  // for how long it has been on this target since it last fired
};

// The game's `reaction_s`, or longer for a clumsy bot with `weapons`.
double reaction_of(const Controls& controls);

// Until a target has been in sight for the reaction time, put back in `state` what the bot was watching.
void delay_reaction(const Controls& controls, Attention& attention, State& state, double time_s);

// The aim point, which slides down while the trigger is held and back up while it is not. Splash goes to the feet.
double aim_lift(const Controls& controls, Attention& attention, const State& state, double elapsed_s);

// A turn in degrees a frame, slowed to the bot's limit.
Angles limit_turn(const Controls& controls, Angles turn);

// Whether a curve or a whole count could take one of the stroke's ticks past that limit.
bool may_pass_limit(const Controls& controls, const Stroke& stroke, std::int64_t stride, double tick_s);

// The paper's rule: firing perpetuates itself in the data, so something must start it. It is due once a bot has been
// roughly on its target for `wait_s` without firing.
bool should_seed_fire(Attention& attention, const Sight& sight, bool firing, double elapsed_s, double wait_s);

// The buttons held, as 0 or 1, for scores from 0 to 1.
ButtonValues press(const Controls& controls, const ButtonValues& scores, const Sight& sight);

}  // namespace sparring
