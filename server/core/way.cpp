#include "way.hpp"

#include <algorithm>
#include <cmath>

namespace sparring {
namespace {

constexpr double kAimM = 8;
constexpr double kTightAimM = 1.0;
constexpr double kAstrayM = 6;
constexpr double kLookBackM = 5;
constexpr double kLeapM = 0.9;  // a shorter gap is stepped over
constexpr int kSmoothingPasses = 3;
constexpr double kReachedM = 0.08;
constexpr double kGrazeM = 0.35;
constexpr double kInwardM = 0.2;  // a last cell may lie on the very border of its region
constexpr double kFarM = 1e3;

bool has_toll(const Ground& ground, Index from, Index onto) {
    const auto first = ground.moves.begin() + ground.first_move[from];
    const auto last = ground.moves.begin() + ground.first_move[from + 1];
    return std::any_of(first, last, [&](const Move& move) { return move.onto == onto && move.toll_m > 0; });
}

// For the move with a toll that leaves this hop.
Action ledge_action(const Ground& ground, const std::vector<Hop>& hops, std::size_t hop) {
    const Cell& from = ground.cells[hops[hop].cell];
    std::size_t landing = hop + 1;
    const double rise_m = ground.cells[hops[landing].cell].z - from.z;
    while (landing + 1 < hops.size() && ground.areas[ground.cells[hops[landing].cell].area].gap) {
        ++landing;
    }
    const bool leaps =
        landing > hop + 1 && level_m(point_of(from), point_of(ground.cells[hops[landing].cell])) > 2 * kLeapM;
    if (rise_m > 0.8 * ground.step_m || leaps) {
        return Action::kLeap;
    }
    return rise_m < -ground.step_m ? Action::kDrop : Action::kWalk;
}

bool can_head_for(const Ground& ground, const Footing& from, const Waypoint& to, Ledges ledges) {
    const Trace walked = trace(ground, from, to.footing.point, ledges);
    return walked.share == 1 && std::abs(walked.end.point.z - to.footing.point.z) < 0.35;
}

// Cells lie on a grid, so a way through them zigzags.
void smooth(Way& way, const Ground& ground) {
    std::vector<Waypoint>& points = way.points;
    for (int pass = 0; pass < kSmoothingPasses; ++pass) {
        for (std::size_t point = 1; point + 1 < points.size(); ++point) {
            Footing& own = points[point].footing;
            if (!points[point].tight && !points[point - 1].tight && !points[point + 1].tight) {
                const Vector between = (points[point - 1].footing.point + points[point + 1].footing.point) / 2;
                const Trace moved = trace(ground, own, (own.point + between) / 2);
                const bool clear = can_head_for(ground, points[point - 1].footing, {moved.end}, Ledges::kStop) &&
                                   can_head_for(ground, moved.end, points[point + 1], Ledges::kStop);
                own = clear ? moved.end : own;
            }
        }
    }
}

void measure(Way& way) {
    for (std::size_t point = 1; point < way.points.size(); ++point) {
        const Waypoint& last = way.points[point - 1];
        const double apart_m = level_m(last.footing.point, way.points[point].footing.point);
        way.points[point].along_m = last.along_m + (last.action == Action::kTeleporter ? 1 : apart_m);
    }
    way.left_m = way.points.back().along_m;
}

void find_nearest(Way& way, Vector feet) {
    const std::vector<Waypoint>& points = way.points;
    const auto apart = [&](std::size_t point) {
        const Vector offset = points[point].footing.point - feet;
        return dot(offset, offset) + offset.z * offset.z;
    };
    std::size_t first = way.nearest;
    while (first > 0 && first + 4 > way.nearest && !points[first - 1].is_link) {
        --first;
    }
    const std::size_t last = std::min(way.aim + 4, points.size() - 1);
    way.nearest = first;
    for (std::size_t point = first + 1; point <= last && !points[point - 1].is_link; ++point) {
        way.nearest = apart(point) < apart(way.nearest) ? point : way.nearest;
    }
}

// The furthest point that may be headed for, and the distance along the way to the first tight one.
std::pair<std::size_t, double> furthest_aim(const Way& way, bool closely) {
    const double here_m = way.points[way.nearest].along_m;
    double tight_m = kFarM;
    std::size_t point = way.nearest;
    for (; point + 1 < way.points.size() && !way.points[point].is_link; ++point) {
        if (way.points[point].tight) {
            tight_m = std::min(tight_m, way.points[point].along_m - here_m);
        }
        if (point > way.nearest &&
            way.points[point + 1].along_m - here_m > (closely ? kTightAimM : std::clamp(tight_m, kTightAimM, kAimM))) {
            break;
        }
    }
    return {point, way.points[point].tight ? std::min(tight_m, way.points[point].along_m - here_m) : tight_m};
}

}  // namespace

Way make_way(const Ground& ground, const Changes& changes, const std::vector<Bump>& bumps, const std::vector<Hop>& hops,
             const std::optional<Footing>& end) {
    Way way;
    way.points.reserve(hops.size() + 1);
    for (std::size_t hop = 0; hop < hops.size(); ++hop) {
        const Cell& cell = ground.cells[hops[hop].cell];
        const Area& area = ground.areas[cell.area];
        Waypoint point{footing_of(cell)};
        point.tight = cell.near_pad || area.gap || area.crouch || is_near_block(changes, cell.patch) ||
                      depth_m(bumps, point.footing.point, 1.5) > 0;
        if (const auto& link = hops[hop].link) {
            way.points.back().tight = point.tight = true;
            way.points.push_back({{way.points.back().footing.area, link->start}, 0, link->kind, true, true});
            way.points.push_back({{cell.area, link->end}, 0, Action::kWalk, false, true});
        } else if (hop > 0 && has_toll(ground, hops[hop - 1].cell, hops[hop].cell)) {
            way.points.back().tight = point.tight = true;
            way.points.back().action = ledge_action(ground, hops, hop - 1);
        }
        way.points.push_back(point);
    }
    if (end) {
        way.points.push_back({*end});
    }
    smooth(way, ground);
    measure(way);
    for (std::size_t point = 1; point < way.points.size() && !bumps.empty(); ++point) {
        const double before_m = way.points[point].is_link ? 0 : depth_m(bumps, way.points[point - 1].footing.point);
        if (depth_m(bumps, way.points[point].footing.point) > std::max(before_m + 0.02, kGrazeM)) {
            way.bumps_end_m = way.points[point].along_m + 1;
        }
    }
    return way;
}

void extend(Way& way, const Ground& ground, const std::vector<Hop>& hops) {
    const double behind_m = way.points.back().along_m - way.left_m;
    for (const Hop& hop : hops) {
        way.points.push_back({footing_of(ground.cells[hop.cell])});
    }
    Footing& last = way.points.back().footing;
    const Vector inward = ground.areas[last.area].centre - last.point;
    last.point = last.point + inward * std::min(kInwardM / std::max(length(inward), 1e-9), 1.0);
    measure(way);
    way.left_m -= behind_m;
}

bool follow(Way& way, const Ground& ground, const Footing& footing, bool closely) {
    const std::vector<Waypoint>& points = way.points;
    find_nearest(way, footing.point);
    const double aside_m = level_m(footing.point, points[way.nearest].footing.point);
    auto [aim, tight_m] = furthest_aim(way, closely);
    way.tight_m = tight_m + aside_m;
    const Ledges ledges = way.tight_m < 1.5 * kTightAimM ? Ledges::kCross : Ledges::kStop;
    const double earliest_m = points[way.nearest].along_m - kLookBackM;
    // A link's ends may be off the floor.
    const auto in_sight = [&](std::size_t point) {
        const bool at_link = points[point].is_link || (point > 0 && points[point - 1].is_link);
        return (at_link && way.tight_m < kTightAimM) || can_head_for(ground, footing, points[point], ledges);
    };
    bool found = in_sight(aim);
    while (!found && aim > 0 && points[aim].along_m > earliest_m && !points[aim - 1].is_link) {
        aim -= aim > way.nearest + 6 && !points[aim - 2].is_link ? 2U : 1U;
        found = in_sight(aim);
    }
    way.aim = found ? aim : way.nearest;
    // The search went on from here, even if rounding now says that nothing can.
    if (way.aim + 1 < points.size() && !points[way.aim].is_link &&
        level_m(footing.point, points[way.aim].footing.point) < kReachedM) {
        ++way.aim;
    }
    way.onward = heading_to(footing.point, points[way.aim].footing.point);
    way.left_m =
        level_m(footing.point, points[way.aim].footing.point) + points.back().along_m - points[way.aim].along_m;
    return found && aside_m < kAstrayM;
}

Vector point_ahead(const Way& way, Vector from, double distance_m) {
    const Waypoint& aim = way.points[way.aim];
    const double straight_m = level_m(from, aim.footing.point);
    if (distance_m < straight_m) {
        return from + (aim.footing.point - from) * (distance_m / straight_m);
    }
    const double along_m = aim.along_m + distance_m - straight_m;
    const auto after = std::upper_bound(way.points.begin(), way.points.end(), along_m,
                                        [](double at_m, const Waypoint& point) { return at_m < point.along_m; });
    if (after == way.points.end()) {
        return way.points.back().footing.point;
    }
    const Waypoint& before = *(after - 1);
    const double share = (along_m - before.along_m) / (after->along_m - before.along_m);
    return before.footing.point + (after->footing.point - before.footing.point) * share;
}

}  // namespace sparring
