// Where a bot is sent.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "floor.hpp"

namespace sparring {

constexpr double kAroundPointM = 2.5;

struct Region {
    std::vector<bool> areas;
    std::vector<Index> patches;
};

// A region, or else a point. A point that is off the map is neither.
struct Goal {
    std::string name;  // for messages, and to know a teammate's for the same
    std::shared_ptr<const Region> region;
    std::optional<Footing> point;
};

inline bool is_inside(const Ground& ground, const Goal& goal, const Footing& footing) {
    if (goal.region) {
        return goal.region->areas[footing.area];
    }
    if (!goal.point || length(footing.point - goal.point->point) > kAroundPointM) {
        return false;
    }
    const Trace walked = trace(ground, footing, goal.point->point);
    return walked.share == 1 && std::abs(walked.end.point.z - goal.point->point.z) < ground.step_m;
}

}  // namespace sparring
