// A map: its floor as areas, cells and patches, the walls and drops around them, and the links between them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "geometry.hpp"

namespace sparring {

using Index = std::uint32_t;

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
    std::vector<Index> exits;  // every area that it leads to
    std::vector<Index> cells;  // from west to east; there is at least one
    bool gap = false;
    bool crouch = false;
};

// A place that a search steps between. They are many, so they are small.
struct Cell {
    float x = 0;
    float y = 0;
    float z = 0;
    float clearance_m = 0;
    Index area = 0;
    Index patch = 0;
    float cost = 1;  // of a metre
    bool near_pad = false;
};

inline Vector point_of(const Cell& cell) { return {cell.x, cell.y, cell.z}; }

struct Move {
    Index onto = 0;
    float length_m = 0;
    float toll_m = 0;  // the detour that a person would take to be spared its jump, drop or gap
};

// The first are the protocol's kinds of link, in their order.
enum class Action : std::uint8_t { kLadder, kLeap, kDrop, kJumpPad, kTeleporter, kLift, kDuck, kWalk };

struct Link {
    Action kind = Action::kWalk;
    Vector start;
    Vector end;
    Index from = 0;  // cells
    Index onto = 0;
    bool perilous = false;  // a jump or drop with no floor under a near miss
};

float toll_of(const Link& link);
void sort_links(std::vector<Link>& links);  // by `from`

// A way into a patch from another, on which one heads for `aim`.
struct Entrance {
    Index from = 0;
    float toll_m = 0;
    Vector aim;
};

// The same way, from the patch that it leaves. Its length includes any toll.
struct Exit {
    Index onto = 0;
    float length_m = 0;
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
    std::vector<Entrance> entrances;
    std::vector<Exit> exits;
    std::vector<Index> in_view;  // those in sight that are not far, nor steeply above or below
    std::vector<Index> corners;  // those out of sight that lead to one of them
    double reach_m = 0;          // no move from it ends further from its point
    float cost = 0;              // its cheapest cell's
};

struct Ground {
    std::vector<Area> areas;
    std::vector<Patch> patches;
    std::vector<std::pair<std::int64_t, std::size_t>> squares;  // sorted: a square metre's key, and an area in it
    double margin_m = 0;                                        // to keep from walls, beyond a bot's own
    double step_m = 0;
    double jump_m = 0;
    double drop_m = 0;
    std::vector<Cell> cells;
    std::vector<Index> first_move;  // of each cell, and one more
    std::vector<Move> moves;
    std::vector<Link> links;
};

// Work out the rest of a map that has its tables. The links' cells are found here.
void index_ground(Ground& ground, const std::vector<Link>& unplaced);

inline double beyond_m(const Side& side, Vector point) {
    return side.normal_x * point.x + side.normal_y * point.y - side.offset;
}

inline double outside_m(const Area& area, Vector point) {
    double furthest_m = 0;
    for (const Side& side : area.sides) {
        furthest_m = std::max(furthest_m, beyond_m(side, point));
    }
    return furthest_m;
}

inline double height_m(const Area& area, Vector point) {
    const Vector from_centre = point - area.centre;
    const auto& [constant, by_x, by_y, by_both] = area.surface;
    return constant + by_x * from_centre.x + (by_y + by_both * from_centre.x) * from_centre.y;
}

Vector moved_onto(const Area& area, Vector point);

// The wall's nearest point to this one, as seen from above.
Vector nearest_on(const Wall& wall, Vector point);

// The key of the square metre so many aside from a point's.
std::int64_t square_key(Vector point, int aside_x, int aside_y);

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
