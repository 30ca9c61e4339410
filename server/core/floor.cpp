#include "floor.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sparring {
namespace {

constexpr double kCrackM = 0.02;  // as in mesh.py
constexpr double kHighestFloorM = 1.1;
constexpr double kSureM = 1.3;  // feet this near a floor's height are on it, or in a jump from it

double exit_share(const Area& area, Vector start, Vector way) {
    double first = 1e9;
    for (const Side& side : area.sides) {
        if (const double closing = side.normal_x * way.x + side.normal_y * way.y; closing > 1e-12) {
            first = std::min(first, (kCrackM - beyond_m(side, start)) / closing);
        }
    }
    return first;
}

bool holds(const Area& area, Vector point) {
    return std::all_of(area.sides.begin(), area.sides.end(),
                       [&](const Side& side) { return beyond_m(side, point) <= 1.5 * kCrackM; });
}

struct Onward {
    std::size_t area = 0;
    double share = 0;
};

std::optional<Onward> go_on(const Ground& ground, const Onward& so_far, Vector start, Vector way, Ledges ledges) {
    const Area& area = ground.areas[so_far.area];
    const Vector door = start + way * so_far.share;
    std::optional<Onward> best;
    double least = std::numeric_limits<double>::infinity();
    for (const Index exit : area.exits) {
        const Area& onto = ground.areas[exit];
        if (!holds(onto, door)) {
            continue;
        }
        const double further = exit_share(onto, start, way);
        const double rise_m = height_m(onto, door) - height_m(area, door);
        const double toll = (std::abs(rise_m) > ground.step_m ? 3 + 2 * std::abs(rise_m) : 0) + (onto.gap ? 4 : 0);
        const bool possible =
            ledges == Ledges::kCross ? rise_m <= ground.jump_m && -rise_m <= ground.drop_m : toll == 0;
        const double cost = 100 * toll - std::min(further, 2.0);
        if (possible && further > so_far.share + 1e-9 && cost < least) {
            best = Onward{exit, further};
            least = cost;
        }
    }
    return best;
}

Footing stand_on(const Ground& ground, std::size_t index, Vector feet) {
    const Area& area = ground.areas[index];
    Vector point = outside_m(area, feet) > kCrackM ? moved_onto(area, feet) : feet;
    for (int tries = 0; tries < 40 && outside_m(area, point) > kCrackM; ++tries) {  // past a sharp corner
        point = point + (area.centre - point) * 0.15;
    }
    return {index, {point.x, point.y, height_m(area, point)}};
}

struct Guess {
    std::optional<Footing> footing;
    double doubt_m = std::numeric_limits<double>::infinity();
};

void consider(Guess& best, const Footing& footing, Vector feet, double extra_m) {
    const double aside_m = level_m(footing.point, feet);
    const double above_m = feet.z - footing.point.z;
    const double doubt_m = 3 * aside_m + std::abs(above_m) + (above_m < -kHighestFloorM ? 20 : 0) + extra_m;
    if (aside_m <= kOffFloorM && doubt_m < best.doubt_m) {
        best = {footing, doubt_m};
    }
}

void look_around(Guess& best, const Ground& ground, Vector feet, int reach) {
    for (int aside = -reach; aside <= reach; ++aside) {
        const std::pair first{square_key(feet, aside, -reach), std::size_t{0}};
        const std::int64_t last = square_key(feet, aside, reach);
        auto entry = std::lower_bound(ground.squares.begin(), ground.squares.end(), first);
        for (; entry != ground.squares.end() && entry->first <= last; ++entry) {
            if (3 * outside_m(ground.areas[entry->second], feet) < best.doubt_m) {
                consider(best, stand_on(ground, entry->second, feet), feet, 0.05);
            }
        }
    }
}

}  // namespace

Trace trace(const Ground& ground, const Footing& from, Vector to, Ledges ledges) {
    const Vector way = level(to - from.point);
    Onward reached{from.area, exit_share(ground.areas[from.area], from.point, way)};
    while (reached.share < 1) {
        const auto onward = go_on(ground, reached, from.point, way, ledges);
        if (!onward) {
            break;
        }
        reached = *onward;
    }
    const double share = std::clamp(reached.share, 0.0, 1.0);
    Vector end = from.point + way * share;
    end.z = height_m(ground.areas[reached.area], end);
    return {{reached.area, end}, share};
}

std::optional<Footing> locate(const Ground& ground, Vector feet, const std::optional<Footing>& before) {
    Guess best;
    if (before && level_m(before->point, feet) < kOffFloorM) {
        const Trace walked = trace(ground, *before, feet, Ledges::kCross);
        if (walked.share == 1 && std::abs(feet.z - walked.end.point.z) < 0.7) {
            return walked.end;
        }
        consider(best, stand_on(ground, walked.end.area, feet), feet, 0);
    }
    look_around(best, ground, feet, 1);
    if (!best.footing || level_m(best.footing->point, feet) > kSureM || best.doubt_m > 20) {
        look_around(best, ground, feet, static_cast<int>(kOffFloorM));
    }
    return best.footing;
}

Index cell_at(const Ground& ground, const Footing& footing) {
    const std::vector<Index>& cells = ground.areas[footing.area].cells;
    const auto middle = std::lower_bound(cells.begin(), cells.end(), footing.point.x,
                                         [&](Index cell, double x) { return ground.cells[cell].x < x; });
    Index best = cells.front();
    double least = std::numeric_limits<double>::infinity();
    const auto may_be_nearer = [&](Index cell) {
        const Vector apart = level(point_of(ground.cells[cell]) - footing.point);
        if (dot(apart, apart) < least) {
            best = cell;
            least = dot(apart, apart);
        }
        return apart.x * apart.x <= least;
    };
    std::all_of(middle, cells.end(), may_be_nearer);
    std::all_of(std::make_reverse_iterator(middle), cells.rend(), may_be_nearer);
    return best;
}

}  // namespace sparring
