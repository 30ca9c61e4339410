#include "roster.hpp"

#include <algorithm>

namespace sparring {
namespace {

std::vector<Member>::iterator place_of(Roster& roster, Id id) {
    return std::lower_bound(roster.members.begin(), roster.members.end(), id,
                            [](const Member& member, Id wanted) { return member.id < wanted; });
}

std::vector<Member>::iterator find(Roster& roster, Id id) {
    const auto place = place_of(roster, id);
    return place != roster.members.end() && place->id == id ? place : roster.members.end();
}

}  // namespace

void add(Roster& roster, const Member& member) {
    remove(roster, member.id);
    roster.members.insert(place_of(roster, member.id), member);
}

void remove(Roster& roster, Id id) {
    if (const auto member = find(roster, id); member != roster.members.end()) {
        roster.members.erase(member);
    }
}

std::vector<Id> idle_since(const Roster& roster, double time_s) {
    std::vector<Id> ids;
    for (const Member& member : roster.members) {
        if (member.named_s < time_s) {
            ids.push_back(member.id);
        }
    }
    return ids;
}

void assign_slots(Roster& roster, Tick& tick) {
    std::size_t kept = 0;
    for (Row& row : tick.rows) {
        const auto member = find(roster, row.id);
        if (member == roster.members.end()) {
            tick.faults.push_back({row.id, nullptr, 0});
            continue;
        }
        member->named_s = tick.arrived_s;
        if (const auto slot = member->slot) {
            row.slot = *slot;
            tick.rows[kept++] = row;
        } else {
            tick.people.push_back(row);
        }
    }
    tick.rows.resize(kept);
    for (Actor& actor : tick.actors) {
        const auto member = find(roster, actor.id);
        actor.is_bot = member != roster.members.end() && member->slot ? 1 : 0;
    }
}

}  // namespace sparring
