// Noticing that a bot is getting nowhere, and what it then tries: to keep to its way, to have a teammate make room,
// and to go round what it has walked into.
#pragma once

#include "navigator.hpp"

namespace sparring {

// After its place on the way has been found, `elapsed_s` after the last time.
void mind_progress(Navigator& bot, double elapsed_s);

// With a way that has just been searched: it is stuck if even that leads into what has stopped it before.
void mind_hope(Navigator& bot);

// Tell its team of something at this point that the map does not show.
void add_bump(Navigator& bot, Vector centre);

// Forget old ones, unless a teammate is still finding its way round.
void forget_bumps(Navigator& bot);

}  // namespace sparring
