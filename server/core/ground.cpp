#include "ground.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sparring {
namespace {

constexpr double kHighestFloorM = 1.1;          // above the feet, which may be only a guess from the eye
constexpr std::int64_t kKeysARow = 4294967296;  // as mesh.py numbers its squares
constexpr double kOffMapM = 5;
constexpr std::size_t kMostAreas = 64;
constexpr double kHeadroomM = 1.8;
constexpr double kGrazeM = 0.15;  // a corner may be passed this much nearer than a wall is approached

double room_beside(const Wall& wall, Vector end) {
    const Vector along = wall.to - wall.from;
    const double end_inside = cross(along, end - wall.from);
    if (end_inside < 0 && cross(end, wall.from) <= 0 && cross(end, wall.to) >= 0) {
        return end_inside / length(level(along));
    }
    double room = length(level(nearest_on(wall, end) - end));
    for (const Vector& corner : {wall.from, wall.to}) {
        if (const double passed = dot(level(corner), end); passed > 0 && passed < dot(end, end)) {
            room = std::min(room, std::abs(cross(end, corner)) / length(end) + kGrazeM);
        }
    }
    return room;
}

struct Candidate {
    std::size_t area = 0;
    double doubt_m = kOffMapM;
};

void try_square(Candidate& best, const Ground& ground, Vector feet, int aside_x, int aside_y) {
    const std::int64_t key = square_key(feet, aside_x, aside_y);
    auto entry = std::lower_bound(ground.squares.begin(), ground.squares.end(), std::pair{key, std::size_t{0}});
    for (; entry != ground.squares.end() && entry->first == key; ++entry) {
        const Area& area = ground.areas[entry->second];
        const double above_m = feet.z - height_m(area, feet);
        const double doubt_m = 3 * outside_m(area, feet) + std::abs(above_m);
        if (above_m > -kHighestFloorM && doubt_m < best.doubt_m) {
            best = {entry->second, doubt_m};
        }
    }
}

}  // namespace

Vector moved_onto(const Area& area, Vector point) {
    for (const Side& side : area.sides) {
        point = point - Vector{side.normal_x, side.normal_y, 0} * std::max(beyond_m(side, point) + 0.01, 0.0);
    }
    return {point.x, point.y, height_m(area, point)};
}

Vector nearest_on(const Wall& wall, Vector point) {
    const Vector along = level(wall.to - wall.from);
    const double share = std::clamp(dot(point - wall.from, along) / (dot(along, along) + 1e-12), 0.0, 1.0);
    return wall.from + (wall.to - wall.from) * share;
}

std::int64_t square_key(Vector point, int aside_x, int aside_y) {
    const auto square = [](double at, int aside) {
        return static_cast<std::int64_t>(std::floor(std::clamp(at, -1e8, 1e8))) + aside;
    };
    return square(point.x, aside_x) * kKeysARow + square(point.y, aside_y);
}

std::optional<Footing> find_footing(const Ground& ground, Vector feet) {
    Candidate best;
    try_square(best, ground, feet, 0, 0);
    for (int around = 0; around < 9 && best.doubt_m > 1.5; ++around) {
        try_square(best, ground, feet, around % 3 - 1, around / 3 - 1);
    }
    if (best.doubt_m >= kOffMapM) {
        return std::nullopt;
    }
    return Footing{best.area, moved_onto(ground.areas[best.area], feet)};
}

void find_walls(Walls& found, const Ground& ground, const Footing& footing, double reach_m) {
    std::array<std::size_t, kMostAreas> areas{footing.area};
    std::size_t count = 1;
    found.count = 0;
    for (std::size_t next = 0; next < count; ++next) {
        const Area& area = ground.areas[areas[next]];
        for (const Wall& on_map : area.walls) {
            const Wall wall{on_map.from - footing.point, on_map.to - footing.point};
            const Vector nearest = nearest_on(wall, {});
            const double away_m = length(level(nearest));
            const bool same_storey = std::abs(nearest.z) < kHeadroomM + away_m / 2;
            if (away_m < reach_m && same_storey && cross(wall.from, wall.to) > 0 && found.count < found.walls.size()) {
                found.walls[found.count++] = wall;
            }
        }
        for (const std::size_t neighbour : area.neighbours) {
            const bool known = std::count(areas.data(), areas.data() + count, neighbour) > 0;
            if (!known && count < kMostAreas && outside_m(ground.areas[neighbour], footing.point) < reach_m) {
                areas[count++] = neighbour;
            }
        }
    }
}

double room_m(const Walls& walls, Vector end) {
    double room = std::numeric_limits<double>::infinity();
    for (std::size_t wall = 0; wall < walls.count; ++wall) {
        room = std::min(room, room_beside(walls.walls[wall], level(end)));
    }
    return room;
}

}  // namespace sparring
