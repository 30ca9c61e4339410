// Taking a link. The game moves the body along it, and the bot does what a player would to let it.
#pragma once

#include "navigator.hpp"

namespace sparring {

// Begin a crossing at the link's start, and end one that is over. One that fails leaves a bump at its start.
void mind_crossing(Navigator& bot);

// It has missed the other end. Its match will go far round to avoid that jump or drop.
void give_up_crossing(Navigator& bot);

Vector crossing_velocity(const Navigator& bot, const Crossing& crossing);

// A ladder is climbed by walking into it, while looking the way that one is going.
std::optional<Angles> ladder_view(const Navigator& bot);

}  // namespace sparring
