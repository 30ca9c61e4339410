// A map, as far as a fighting bot needs it: the floor under it, the walls and drops around it, and places out of sight.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "geometry.hpp"

namespace sparring {

// Where the floor ends, at a wall or a drop. Seen from above, the floor is to the left.
struct Wall {
    Vector from;
    Vector to;
};

// Those around a bot, relative to its feet. It is filled afresh for each frame.
struct Walls {
    std::array<Wall, 48> walls;
    std::size_t count = 0;
};

// One of a convex area's: a point is inside while x * normal_x + y * normal_y is at most the offset.
struct Side {
    double normal_x = 0;
    double normal_y = 0;
    double offset = 0;
};

struct Area {
    Vector centre;
    std::array<double, 4> surface{};  // its height's terms in 1, x, y and xy, about the centre
    std::vector<Side> sides;
    std::vector<Wall> walls;
    std::vector<std::size_t> neighbours;  // that are reached with no jump or drop
    std::vector<std::size_t> patches;
};

struct Join {
    std::size_t patch = 0;
    Vector door;
};

// A piece of floor about 2 m across.
struct Patch {
    Vector point;
    std::vector<Join> joins;
    std::vector<bool> sees;  // each other patch
};

struct Ground {
    std::vector<Area> areas;
    std::vector<Patch> patches;
    std::vector<std::pair<std::int64_t, std::size_t>> squares;  // sorted: a square metre's key, and an area in it
    double margin_m = 0;                                        // to keep from walls, beyond a bot's own
};

struct Footing {
    std::size_t area = 0;
    Vector point;  // on the area: the nearest, for feet that are beside it
};

// There is none for feet that are far from every floor.
std::optional<Footing> find_footing(const Ground& ground, Vector feet);

// Those within reach that face the footing, on floors that join its own.
void find_walls(Walls& found, const Ground& ground, const Footing& footing, double reach_m);

// How near a straight walk from the feet to `end` comes to the walls. Past one, it is minus the distance beyond it.
double room_m(const Walls& walls, Vector end);

}  // namespace sparring
