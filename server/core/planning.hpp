// Finding each bot its way, one search at a time, and where at its goal it is to stop.
#pragma once

#include <map>

#include "navigator.hpp"

namespace sparring {

// A match's. It holds memory only while it searches.
struct Planner {
    Search search;
    std::optional<Id> bot;
    std::uint64_t serial = 0;  // of the order that it is searching for
    std::optional<Footing> end;
};

// Search for the bots that need it, longest waiting first, for so many cells and patches. An unfinished search goes
// on at the next tick. Only its first pass, over the patches, may overrun.
void plan(Planner& planner, std::map<Id, Navigator>& bots, int budget);

void fail(Navigator& bot, Failure failure);

// Near its goal, have the way end at a place that leaves room for teammates. Note when it is there, or has left.
void mind_arrival(Navigator& bot);

// The time in which it means to cover the rest of its way, by its urgency.
double trip_time_s(const Navigator& bot);

}  // namespace sparring
