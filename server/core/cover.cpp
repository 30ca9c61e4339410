#include "cover.hpp"

#include <algorithm>
#include <limits>

namespace sparring {
namespace {

constexpr std::size_t kMostPatches = 128;
constexpr double kApproachCost = 4;  // of each metre by which a step nears the enemy
constexpr double kReachedM = 0.6;

struct Step {
    std::size_t patch = 0;
    std::size_t before = 0;  // among the search's steps
    Vector door;
    double cost = 0;
    bool settled = false;
};

// Dijkstra's search, over few enough patches that it needs no heap.
struct Search {
    std::array<Step, kMostPatches> steps;
    std::size_t count = 0;
};

std::optional<std::size_t> cheapest_open(const Search& search) {
    std::optional<std::size_t> cheapest;
    for (std::size_t step = 0; step < search.count; ++step) {
        if (!search.steps[step].settled && (!cheapest || search.steps[step].cost < search.steps[*cheapest].cost)) {
            cheapest = step;
        }
    }
    return cheapest;
}

void expand(Search& search, std::size_t from, const Ground& ground, Vector enemy) {
    search.steps[from].settled = true;
    const Patch& patch = ground.patches[search.steps[from].patch];
    for (const Join& join : patch.joins) {
        const Vector onto = ground.patches[join.patch].point;
        const double nearer_m = std::max(length(patch.point - enemy) - length(onto - enemy), 0.0);
        const double cost = search.steps[from].cost + length(onto - patch.point) + kApproachCost * nearer_m;
        std::size_t step = 0;
        while (step < search.count && search.steps[step].patch != join.patch) {
            ++step;
        }
        if (step < search.count ? cost < search.steps[step].cost : step < kMostPatches) {
            search.steps[step] = {join.patch, from, join.door, cost, false};
            search.count = std::max(search.count, step + 1);
        }
    }
}

Escape way_to(const Search& search, std::size_t last, const Ground& ground, bool to_cover) {
    std::size_t steps = 0;
    for (std::size_t step = last; step != 0; step = search.steps[step].before) {
        ++steps;
    }
    Escape way;
    way.to_cover = to_cover;
    way.count = std::min(2 * steps, way.points.size());
    for (std::size_t step = last; step != 0; step = search.steps[step].before) {
        if (2 * --steps < way.count) {
            way.points[2 * steps] = search.steps[step].door;
            way.points[2 * steps + 1] = ground.patches[search.steps[step].patch].point;
        }
    }
    return way;
}

std::optional<std::size_t> patch_under(const Ground& ground, const Footing& footing) {
    const std::vector<std::size_t>& patches = ground.areas[footing.area].patches;
    const auto away_m = [&](std::size_t patch) { return length(ground.patches[patch].point - footing.point); };
    const auto nearest = std::min_element(patches.begin(), patches.end(),
                                          [&](std::size_t a, std::size_t b) { return away_m(a) < away_m(b); });
    return nearest == patches.end() ? std::nullopt : std::optional{*nearest};
}

}  // namespace

Escape find_cover(const Ground& ground, const Footing& footing, Vector enemy) {
    const auto start = patch_under(ground, footing);
    if (!start) {
        return {};
    }
    const auto theirs = find_footing(ground, enemy - Vector{0, 0, 0.9});
    const auto watching = theirs ? patch_under(ground, *theirs) : std::nullopt;
    const auto hidden = [&](std::size_t patch) { return watching && !ground.patches[*watching].sees[patch]; };
    // The bot is in sight, so if the map calls its place hidden, the places beside it may be no better.
    const double least_m = hidden(*start) ? length(footing.point - enemy) + 1 : 0;

    Search search;
    search.steps[search.count++].patch = *start;
    std::size_t furthest = 0;
    double furthest_m = -std::numeric_limits<double>::infinity();
    while (const auto step = cheapest_open(search)) {
        const Step& reached = search.steps[*step];
        const double away_m = length(ground.patches[reached.patch].point - enemy);
        if (*step != 0 && hidden(reached.patch) && away_m > least_m) {
            return way_to(search, *step, ground, true);
        }
        if (away_m - reached.cost / 3 > furthest_m) {
            furthest = *step;
            furthest_m = away_m - reached.cost / 3;
        }
        expand(search, *step, ground, enemy);
    }
    return way_to(search, furthest, ground, false);
}

std::optional<Vector> follow(Escape& way, const Footing& footing, const Walls& walls) {
    const auto offset = [&](std::size_t point) { return level(way.points[point] - footing.point); };
    const auto is_clear = [&](std::size_t point) {
        return point < way.count && length(offset(point)) < kEscapeReachM - 0.5 && room_m(walls, offset(point)) > 0.3;
    };
    while (way.next < way.count && (length(offset(way.next)) < kReachedM || is_clear(way.next + 1))) {
        ++way.next;
    }
    return way.next < way.count ? std::optional{offset(way.next)} : std::nullopt;
}

}  // namespace sparring
