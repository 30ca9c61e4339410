#include "changes.hpp"

#include <algorithm>
#include <cmath>

namespace sparring {
namespace {

constexpr double kSameLinkM = 2.5;
constexpr std::size_t kMostSpurned = 32;
constexpr double kBodyM = 0.35;   // kept from a box's sides
constexpr double kHeightM = 1.5;  // a box this far over a floor still blocks it
constexpr double kSunkM = 0.2;
constexpr double kLinkEndM = 2.5;

Box grown(const Box& box, double by_m) {
    return {box.low - Vector{by_m, by_m, kHeightM}, box.high + Vector{by_m, by_m, kSunkM}};
}

bool meets(const Box& box, Vector from, Vector to) {
    double first = 0;
    double last = 1;
    for (const auto axis : {&Vector::x, &Vector::y, &Vector::z}) {
        const double change = std::abs(to.*axis - from.*axis) < 1e-12 ? 1e-12 : to.*axis - from.*axis;
        const double one = (box.low.*axis - from.*axis) / change;
        const double other = (box.high.*axis - from.*axis) / change;
        first = std::max(first, std::min(one, other));
        last = std::min(last, std::max(one, other));
    }
    return first <= last;
}

void add_box(Changes& changes, const Ground& ground, const Box& box) {
    for (std::size_t patch = 0; patch < ground.patches.size(); ++patch) {
        const Vector point = ground.patches[patch].point;
        const Vector nearest{std::clamp(point.x, box.low.x, box.high.x), std::clamp(point.y, box.low.y, box.high.y),
                             std::clamp(point.z, box.low.z - kHeightM, box.high.z)};
        if (length(nearest - point) < ground.patches[patch].reach_m + kBodyM + kSunkM) {
            changes.boxes_by_patch[patch].push_back(box);
            changes.patches_near_block[patch] = true;
        }
    }
}

void shut_area(Changes& changes, const Ground& ground, Index area) {
    if (changes.shut_areas[area]) {
        return;
    }
    changes.shut_areas[area] = true;
    for (const std::size_t patch : ground.areas[area].patches) {
        changes.patches_near_block[patch] = true;
        for (const Entrance& entrance : ground.patches[patch].entrances) {
            changes.patches_near_block[entrance.from] = true;
        }
    }
}

}  // namespace

void refresh(Changes& changes, const Ground& ground) {
    if (changes.refreshed == changes.version) {
        return;
    }
    changes.refreshed = changes.version;
    changes.boxes_by_patch.assign(ground.patches.size(), {});
    changes.patches_near_block.assign(ground.patches.size(), false);
    changes.shut_areas.assign(ground.areas.size(), false);
    for (const auto& [id, block] : changes.blocks) {
        if (block.box) {
            add_box(changes, ground, *block.box);
        }
        for (const Index area : block.areas) {
            shut_area(changes, ground, area);
        }
    }
    changes.sorted_links.clear();
    for (const auto& [id, links] : changes.links) {
        changes.sorted_links.insert(changes.sorted_links.end(), links.begin(), links.end());
    }
    sort_links(changes.sorted_links);
}

bool is_blocked(const Changes& changes, Index patch, const Footing& footing) {
    if (!is_near_block(changes, patch)) {
        return false;
    }
    const auto holds = [&](const Box& box) { return meets(grown(box, 0), footing.point, footing.point); };
    const std::vector<Box>& boxes = changes.boxes_by_patch[patch];
    return changes.shut_areas[footing.area] || std::any_of(boxes.begin(), boxes.end(), holds);
}

bool is_barred(const Changes& changes, Index patch, const Footing& from, const Footing& to) {
    if (!is_near_block(changes, patch)) {
        return false;
    }
    if (changes.shut_areas[to.area] && !changes.shut_areas[from.area]) {
        return true;
    }
    const auto bars = [&](const Box& box) {
        for (const double spare_m : {kBodyM, 0.0}) {
            if (const Box around = grown(box, spare_m); !meets(around, from.point, from.point)) {
                return meets(around, from.point, to.point);
            }
        }
        return false;
    };
    return std::any_of(changes.boxes_by_patch[patch].begin(), changes.boxes_by_patch[patch].end(), bars);
}

void spurn(Changes& changes, Vector start, Vector end) {
    if (changes.spurned.size() == kMostSpurned) {
        changes.spurned.erase(changes.spurned.begin());
    }
    changes.spurned.emplace_back(start, end);
}

bool is_spurned(const Changes& changes, Vector start, Vector end) {
    return std::any_of(changes.spurned.begin(), changes.spurned.end(), [&](const auto& missed) {
        const Vector at_start = missed.first - start;
        const Vector at_end = missed.second - end;
        return dot(end - start, missed.second - missed.first) > 0 &&
               std::max(length(at_start), length(at_end)) < kSameLinkM;
    });
}

std::optional<Link> make_link(const Ground& ground, Action kind, Vector start, Vector end) {
    const auto from = locate(ground, start);
    const auto onto = locate(ground, end);
    if (!from || !onto || length(from->point - start) > kLinkEndM || length(onto->point - end) > kLinkEndM) {
        return std::nullopt;
    }
    return Link{kind, start, end, cell_at(ground, *from), cell_at(ground, *onto)};
}

double depth_m(const std::vector<Bump>& bumps, Vector point, double spare_m) {
    double depth = 0;
    for (const Bump& bump : bumps) {
        if (std::abs(point.z - bump.centre.z) < kHeightM) {
            depth += std::max(bump.radius_m + spare_m - level_m(point, bump.centre), 0.0);
        }
    }
    return depth;
}

}  // namespace sparring
