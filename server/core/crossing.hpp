// Taking a link. The game moves the body along it, and the bot does what a player would to let it.
#pragma once

#include "navigator.hpp"

namespace sparring {

// Begin a crossing at the link's start, and end one that is over. One that fails leaves a bump at its start.
void mind_crossing(Navigator& bot);

// A pad may throw a body that is only passing, or that has not yet reached its middle. It must then fly on.
void notice_pad(Navigator& bot, Vector velocity);

// If it has `missed`, its match will from now on go far round to avoid that link.
void give_up_crossing(Navigator& bot, bool missed);

Vector crossing_velocity(const Navigator& bot, const Crossing& crossing);

// A ladder is climbed by walking into it, while looking the way that one is going.
std::optional<Angles> ladder_view(const Navigator& bot);

}  // namespace sparring
