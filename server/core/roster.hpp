// Who is in a match: each id's slot, and when a tick last named it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "tick.hpp"

namespace sparring {

struct Member {
    Id id = 0;
    std::optional<std::size_t> slot;  // a recorded person has none
    double named_s = 0;               // by the server's clock
};

struct Roster {
    std::vector<Member> members;  // in order of id: a client could choose ids that all share a hash
};

void add(Roster& roster, const Member& member);
void remove(Roster& roster, Id id);
std::vector<Id> idle_since(const Roster& roster, double time_s);

// Give the tick's bots their slots. Its people move to `tick.people`, and ids that are not spawned to its faults.
void assign_slots(Roster& roster, Tick& tick);

}  // namespace sparring
