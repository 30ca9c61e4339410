// One match's navigating bots. `begin_tick` comes before the aim model's tick, and `end_tick` after it.
//
//   navigator                       one bot's state
//   ground, floor, changes          the map; places and straight walks on it; a match's blocks and links
//   search, planning, way           one search; whose turn it is; the result, and the bot's place on it
//   danger, scene, gait, footsteps  what the walker sees and remembers, and the batch of questions to it
//   steering, formation             the rules for walls and teammates
//   progress, crossing              the rules for obstacles and links
//   roaming, items, brink           a bot's own goals, and its care at edges
//   legs, route                     from a velocity to the axes; a reply's `routes`
//   recorded_walks                  the same scenes along people's walks, for training
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "footsteps.hpp"
#include "planning.hpp"
#include "reply.hpp"
#include "tick.hpp"

namespace sparring {

struct Navigation {
    Convention convention;
    WalkBatch* batch = nullptr;
    std::map<std::string, Site> sites;
    std::map<std::pair<std::string, std::int32_t>, Team> teams;
    std::map<Id, Navigator> bots;
    Planner planner;
    std::uint64_t serials = 0;
    std::optional<Id> last_routed;
    // Of the bots' time on the move: all of it, and that in which the rules chose the direction.
    double going_s = 0;
    double ruled_s = 0;
};

// A bot that stays in its team keeps to its old way until it has a new one.
void give_order(Navigation& navigation, Id id, const std::string& site, std::int32_t team, Order order);
void set_manner(Navigation& navigation, Id id, const Manner& manner);
void forget(Navigation& navigation, Id id);

// Whether the batch must be answered before the next tick begins.
bool is_waiting(const Navigation& navigation);

// Search, think, and give each bot that has no target its place to watch.
void begin_tick(Navigation& navigation, Tick& tick);

// Steer each bot that is not in a fight, for the view in its reply.
void end_tick(Navigation& navigation, const Tick& tick, Actions& actions);

// Add the routes that are due to a msgpack map of at most 14 entries.
void add_routes(Navigation& navigation, std::string& fields);

}  // namespace sparring
