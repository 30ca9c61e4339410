// What a map's file does not say: the parts that a game has blocked, the links that it has added, and the places at
// which a team has walked into something.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "floor.hpp"
#include "id.hpp"

namespace sparring {

struct Box {
    Vector low;
    Vector high;
};

// A box, or else some areas.
struct Block {
    std::optional<Box> box;
    std::vector<Index> areas;
};

// One match's, on one map.
struct Changes {
    std::map<Id, Block> blocks;
    std::map<Id, std::vector<Link>> links;
    std::vector<std::pair<Vector, Vector>> spurned;  // the ends of links that roaming bots have missed
    std::uint64_t version = 0;
    // `refresh` works these out from the above.
    std::uint64_t refreshed = 0;
    std::vector<std::vector<Box>> boxes_by_patch;
    std::vector<bool> shut_areas;
    std::vector<bool> patches_near_block;
    std::vector<Link> sorted_links;
};

void refresh(Changes& changes, const Ground& ground);

inline bool is_near_block(const Changes& changes, Index patch) {
    return !changes.patches_near_block.empty() && changes.patches_near_block[patch];
}

bool is_blocked(const Changes& changes, Index patch, const Footing& footing);

// Whether a short walk from one footing, on that patch, to another would enter a block. One may walk out of a block.
bool is_barred(const Changes& changes, Index patch, const Footing& from, const Footing& to);

void spurn(Changes& changes, Vector start, Vector end);

// Whether a way between these places is much the same as a link that has been missed.
bool is_spurned(const Changes& changes, Vector start, Vector end);

// Its ends are not on the map if they are far from every floor.
std::optional<Link> make_link(const Ground& ground, Action kind, Vector start, Vector end);

// Something that the map does not show. It is a guess, so a way may still lead through it, at a price.
struct Bump {
    Vector centre;
    double radius_m = 0;
    double time_s = 0;
    bool lasting = false;  // a roaming team has met it more than once, so it is no passer-by
};

// How far inside the bumps a point is, summed; with `spare_m` added to each radius.
double depth_m(const std::vector<Bump>& bumps, Vector point, double spare_m = 0);

}  // namespace sparring
