// The way that a search found, and a walker's place beside it. A walker need not keep to it, only in sight of it.
#pragma once

#include <cstddef>
#include <vector>

#include "search.hpp"

namespace sparring {

struct Waypoint {
    Footing footing;
    double along_m = 0;
    Action action = Action::kWalk;  // by which the next is reached
    bool is_link = false;           // that action is a link's, and not a ledge's
    bool tight = false;             // at a ledge, a link or an obstacle, where the way must be kept to
};

struct Way {
    std::vector<Waypoint> points;
    std::size_t nearest = 0;
    std::size_t aim = 0;  // the furthest that the walker can head straight for
    double left_m = 0;
    double tight_m = 0;      // to the next tight point, or far
    Vector onward;           // the direction of the aim
    double bumps_end_m = 0;  // along it, to where it last leads into a bump
};

// `end` is a last point after the last cell, in its area.
Way make_way(const Ground& ground, const Changes& changes, const std::vector<Bump>& bumps, const std::vector<Hop>& hops,
             const std::optional<Footing>& end = {});

// Go on from its end by a level walk.
void extend(Way& way, const Ground& ground, const std::vector<Hop>& hops);

// Find the walker's place. Returns false if it has lost sight of the way, or is far from it.
// One that follows it `closely` cuts no corners.
bool follow(Way& way, const Ground& ground, const Footing& footing, bool closely = false);

// The point so far on: straight to the aim, and then along the way.
Vector point_ahead(const Way& way, Vector from, double distance_m);

}  // namespace sparring
