// What a game may say about the world around its bots, in place of naming their targets.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <optional>
#include <vector>

#include "state.hpp"

namespace sparring {

// These bound the time that one tick can take from other matches.
constexpr std::size_t kMaxActors = 512;
constexpr std::size_t kMaxPairs = 131072;  // a tick's bots times its actors
constexpr std::size_t kMaxSensed = 32768;  // ids in its `sees`, and in its `hears`

constexpr double kNoTeam = -1;
constexpr double kMaxTeam = 2147483647;

// Someone who can be fought or hit.
struct Actor {
    Id id = 0;
    double team = kNoTeam;
    Vector position;  // the centre
    Vector velocity{kUnsent, kUnsent, kUnsent};
    double height = kUnsent;
    double is_bot = 0;  // one of the match's own
};

using Actors = std::vector<Actor>;         // in order of id
using ActorSet = std::bitset<kMaxActors>;  // by their places in those

// Distances to the nearest wall or drop: straight ahead, and then round to the right in equal steps.
constexpr std::size_t kWallRays = 8;
using WallDistances = std::array<double, kWallRays>;

// What reaches one bot on one tick.
struct Senses {
    ActorSet sees;
    ActorSet hears;
    Id unlisted_id = kNobody;  // one that it was said to see, and that is no actor
    std::optional<WallDistances> walls;
    bool perceived = false;  // its target is one that it knows of by these, and not one that the game named
};

std::optional<std::size_t> place_of(const Actors& actors, Id id);

// The same actors by their places in a later tick. Those who have left are dropped.
ActorSet carry_over(const ActorSet& set, const Actors& then, const Actors& now);

inline bool is_friend(const Actor& actor, std::optional<double> team) { return team && actor.team == *team; }

}  // namespace sparring
