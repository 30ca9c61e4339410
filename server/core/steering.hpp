// The rules between the walker and the legs. They bend its footsteps clear of walls and teammates, and take over where
// the way must be kept to: at ledges, links and obstacles, and for the last steps.
#pragma once

#include "formation.hpp"
#include "navigator.hpp"

namespace sparring {

// Whether the rules, and not the walker, now choose its direction.
bool keeps_to_way(const Navigator& bot, const Traffic& traffic);

// The velocity on which it then goes.
Vector along_way(const Navigator& bot, const Traffic& traffic);

// The nearest velocity to the walker's that is clear from this footing. It is zero if none is.
Vector keep_clear(const Navigator& bot, const Footing& from, Vector velocity);

// Press the buttons that the way calls for here.
void press_buttons(const Navigator& bot, Steering& steering);

}  // namespace sparring
