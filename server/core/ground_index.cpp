// What is worked out once for a map, from its tables.
#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "changes.hpp"

namespace sparring {
namespace {

constexpr double kSureLeapM = 3.5;
constexpr double kPerilM = 80;
constexpr double kNearMissM = 1;
constexpr double kElbowRoomM = 0.8;
constexpr float kDropShare = 0.4F;
constexpr double kPadM = 1.0;
constexpr double kSightM = 45;
constexpr double kSteepest = 0.5;  // of a line of sight to a place worth watching

void price_cells(Ground& ground) {
    for (Cell& cell : ground.cells) {
        const double cramped = std::max(1 - cell.clearance_m / kElbowRoomM, 0.0);
        cell.cost = static_cast<float>(1 + 0.5 * cramped * cramped + (cell.clearance_m < 0 ? 6 : 0) +
                                       (ground.areas[cell.area].crouch ? 2 : 0));
    }
    // Whoever steps on one of these by chance is carried off.
    for (const Link& link : ground.links) {
        if (link.kind == Action::kJumpPad || link.kind == Action::kTeleporter) {
            for (Cell& cell : ground.cells) {
                const double away_m = length(point_of(cell) - link.start);
                cell.near_pad = cell.near_pad || away_m < 3 * kPadM;
                cell.cost = std::max(cell.cost, away_m < kPadM ? 6.0F : 0);
            }
        }
    }
}

// People think less of a drop than the map's tolls do.
void price_drops(Ground& ground) {
    for (Index cell = 0; cell < ground.cells.size(); ++cell) {
        for (Index index = ground.first_move[cell]; index < ground.first_move[cell + 1]; ++index) {
            Move& move = ground.moves[index];
            move.toll_m *= ground.cells[move.onto].z < ground.cells[cell].z + 0.2 ? kDropShare : 1;
        }
    }
}

void index_cells(Ground& ground) {
    for (Index index = 0; index < ground.cells.size(); ++index) {
        ground.areas[ground.cells[index].area].cells.push_back(index);
    }
    for (Area& area : ground.areas) {
        std::sort(area.cells.begin(), area.cells.end(), [&](Index one, Index other) {
            return std::tie(ground.cells[one].x, one) < std::tie(ground.cells[other].x, other);
        });
    }
}

void find_entrances(Ground& ground) {
    std::map<std::pair<Index, Index>, float> tolls_m;
    for (Index index = 0; index < ground.cells.size(); ++index) {
        const Cell& cell = ground.cells[index];
        Patch& patch = ground.patches[cell.patch];
        patch.cost = patch.cost == 0 ? cell.cost : std::min(patch.cost, cell.cost);
        for (Index move = ground.first_move[index]; move < ground.first_move[index + 1]; ++move) {
            const Cell& onto = ground.cells[ground.moves[move].onto];
            patch.reach_m = std::max(patch.reach_m, length(point_of(onto) - patch.point));
            if (onto.patch != cell.patch) {
                float& toll_m = tolls_m.try_emplace({cell.patch, onto.patch}, ground.moves[move].toll_m).first->second;
                toll_m = std::min(toll_m, ground.moves[move].toll_m);
            }
        }
    }
    for (const auto& [join, toll_m] : tolls_m) {
        Patch& onto = ground.patches[join.second];
        onto.entrances.push_back({join.first, toll_m, onto.point});
    }
    for (const Link& link : ground.links) {
        ground.patches[ground.cells[link.onto].patch].entrances.push_back(
            {ground.cells[link.from].patch, toll_of(link), link.start});
    }
}

bool has_floor_under(const Ground& ground, Vector point) {
    const std::int64_t key = square_key(point, 0, 0);
    auto entry = std::lower_bound(ground.squares.begin(), ground.squares.end(), std::pair{key, std::size_t{0}});
    for (; entry != ground.squares.end() && entry->first == key; ++entry) {
        const Area& area = ground.areas[entry->second];
        if (outside_m(area, point) < kNearMissM / 2 && height_m(area, point) < point.z + ground.jump_m) {
            return true;
        }
    }
    return false;
}

// By what lies to each side of the middle of a jump, or just beyond the end of a drop.
bool is_perilous(const Ground& ground, const Link& link) {
    const Vector ahead = heading_to(link.start, link.end) * kNearMissM;
    if (link.kind == Action::kLeap && level_m(link.start, link.end) > kNearMissM) {
        const Vector middle = (link.start + link.end) / 2;
        return !has_floor_under(ground, middle + turned(ahead, 90)) ||
               !has_floor_under(ground, middle - turned(ahead, 90));
    }
    return link.kind == Action::kDrop && !has_floor_under(ground, link.end + ahead);
}

void find_exits(Ground& ground) {
    for (Index onto = 0; onto < ground.patches.size(); ++onto) {
        for (const Entrance& entrance : ground.patches[onto].entrances) {
            Patch& from = ground.patches[entrance.from];
            from.exits.push_back({onto, static_cast<float>(length(entrance.aim - from.point)) + entrance.toll_m});
        }
    }
}

void find_corners(const Ground& ground, Patch& patch) {
    for (Index other = 0; other < ground.patches.size(); ++other) {
        const Vector offset = ground.patches[other].point - patch.point;
        if (patch.sees[other] && length(offset) < kSightM &&
            std::abs(offset.z) < 1 + kSteepest * length(level(offset))) {
            patch.in_view.push_back(other);
            for (const Entrance& entrance : ground.patches[other].entrances) {
                if (!patch.sees[entrance.from] && entrance.toll_m == 0) {
                    patch.corners.push_back(entrance.from);
                }
            }
        }
    }
    std::sort(patch.corners.begin(), patch.corners.end());
    patch.corners.erase(std::unique(patch.corners.begin(), patch.corners.end()), patch.corners.end());
    patch.corners.shrink_to_fit();
    patch.in_view.shrink_to_fit();
}

}  // namespace

float toll_of(const Link& link) {
    const double apart_m = length(link.end - link.start);
    const double peril_m = link.perilous ? kPerilM : 0;
    switch (link.kind) {
        case Action::kTeleporter:
            return 4;
        case Action::kJumpPad:
            return static_cast<float>(4 + 0.6 * apart_m);
        case Action::kLadder:
        case Action::kLift:
            return static_cast<float>(8 + 2 * apart_m);
        case Action::kLeap:  // a long one needs a perfect run at it
            return static_cast<float>(8 + 1.5 * apart_m +
                                      30 * std::max(level_m(link.start, link.end) - kSureLeapM, 0.0) + peril_m);
        default:
            return static_cast<float>(8 + 1.5 * apart_m + peril_m);
    }
}

void sort_links(std::vector<Link>& links) {
    const auto key = [](const Link& link) {
        return std::tie(link.from, link.onto, link.kind, link.start.x, link.start.y);
    };
    std::sort(links.begin(), links.end(), [&](const Link& one, const Link& other) { return key(one) < key(other); });
}

void index_ground(Ground& ground, const std::vector<Link>& unplaced) {
    index_cells(ground);
    for (const Link& link : unplaced) {
        // A Quake map may have a bot walk off a ledge for a floor that is, where it ends up, the higher.
        const bool rises = link.kind == Action::kDrop && link.end.z - link.start.z > ground.step_m;
        if (const auto placed = make_link(ground, rises ? Action::kLeap : link.kind, link.start, link.end)) {
            ground.links.push_back(*placed);
            ground.links.back().perilous = is_perilous(ground, *placed);
        }
    }
    sort_links(ground.links);
    price_cells(ground);
    price_drops(ground);
    find_entrances(ground);
    find_exits(ground);
    for (Patch& patch : ground.patches) {
        find_corners(ground, patch);
    }
}

}  // namespace sparring
