// A bot that chooses its own goals: the items that it needs, an enemy that it has lost, or else somewhere new. It
// takes the highest value over distance. The numbers were set by matches against OpenArena's own bots.
#pragma once

#include <optional>

#include "navigator.hpp"
#include "state.hpp"

namespace sparring {

// Returns a goal when it is time for another. Its work is taken from the search's `budget`.
std::optional<Goal> choose_goal(Navigator& bot, Roaming& roaming, const State& state, int& budget);

// An enemy who is only heard, and cannot soon appear, is no reason to run along staring at a wall.
bool minds_target(const Navigator& bot, const Roaming& roaming, const State& state);

// Whether its errand is worth keeping to under fire.
bool presses_on(const Navigator& bot);

// A beginner cannot run and aim at once, for much of the time.
bool stands_to_shoot(const Navigator& bot, const Roaming& roaming);

}  // namespace sparring
