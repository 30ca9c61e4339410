#include "search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "noise.hpp"
#include "scene.hpp"

namespace sparring {
namespace {

constexpr float kFar = std::numeric_limits<float>::infinity();
constexpr double kBumpCost = 600;  // for a metre walked a metre deep
constexpr float kSpurnedCost = 100;

struct Ripple {
    double east_m;
    double north_m;
    double height;  // of the logarithm of a cost
};
// Lanes along each axis, and then districts.
constexpr std::array kRipples{Ripple{3, 30, 1.3}, Ripple{30, 3, 1.3}, Ripple{25, 25, 0.6}};

double ripple_at(Ripple ripple, std::uint64_t seed, Vector point) {
    const Vector place{point.x / ripple.east_m, point.y / ripple.north_m, 0};
    const double x = std::floor(place.x);
    const double y = std::floor(place.y);
    const auto corner = [&](double right, double up) {
        const auto key = static_cast<std::int64_t>(x + right) * 1000003 + static_cast<std::int64_t>(y + up);
        return static_cast<double>(split_mix_64(seed + static_cast<std::uint64_t>(key)) >> 48U) / 32768 - 1;
    };
    const auto row = [&](double up) { return corner(0, up) * (x + 1 - place.x) + corner(1, up) * (place.x - x); };
    return ripple.height * (row(0) * (y + 1 - place.y) + row(1) * (place.y - y));
}

constexpr auto kLater = [](const auto& one, const auto& other) { return one > other; };

void push(Queue& queue, float cost, Index index) {
    queue.emplace_back(cost, index);
    std::push_heap(queue.begin(), queue.end(), kLater);
}

std::pair<float, Index> pop(Queue& queue) {
    std::pop_heap(queue.begin(), queue.end(), kLater);
    const auto first = queue.back();
    queue.pop_back();
    return first;
}

float cost_from(const Signpost& post, double x, double y, float cost_a_metre) {
    const float east = post.x - static_cast<float>(x);
    const float north = post.y - static_cast<float>(y);
    return post.beyond + std::sqrt(east * east + north * north) * cost_a_metre;
}

void offer(Search& search, const Ground& ground, Index patch, Vector aim, float beyond) {
    Signpost post{0, static_cast<float>(aim.x), static_cast<float>(aim.y), beyond};
    const Patch& from = ground.patches[patch];
    post.cost = cost_from(post, from.point.x, from.point.y, search.query.costs[patch] * from.cost);
    if (post.cost < search.signposts[patch].cost) {
        search.signposts[patch] = post;
        push(search.open, post.cost, patch);
    }
}

// Returns whether the start was reached. It stops soon after that, and leaves the further patches that cost.
bool put_up_signposts(Search& search, const Ground& ground, const Changes& changes, int& budget) {
    const Query& query = search.query;
    search.signposts.assign(ground.patches.size(), {kFar, 0, 0, 0});
    search.open.clear();
    if (query.end) {
        offer(search, ground, ground.cells[*query.end].patch, point_of(ground.cells[*query.end]), 0);
    } else {
        for (const Index patch : query.region->patches) {
            offer(search, ground, patch, ground.patches[patch].point, 0);
        }
    }
    const Signpost& start = search.signposts[ground.cells[query.start].patch];
    while (!search.open.empty() && search.open.front().first < start.cost + 10) {
        const auto [cost, patch] = pop(search.open);
        if (cost > search.signposts[patch].cost) {
            continue;
        }
        --budget;
        for (const Entrance& entrance : ground.patches[patch].entrances) {
            offer(search, ground, entrance.from, entrance.aim, cost + entrance.toll_m);
        }
        for (const Link& link : changes.sorted_links) {
            if (ground.cells[link.onto].patch == patch) {
                offer(search, ground, ground.cells[link.from].patch, link.start, cost + toll_of(link));
            }
        }
    }
    return start.cost < kFar;
}

void reach(Search& search, const Ground& ground, Index index, Index from, float cost) {
    Visit& visit = search.visits[index];
    if (visit.stamp > search.stamp || (visit.stamp == search.stamp && visit.cost <= cost)) {
        return;
    }
    visit = {cost, from, search.stamp};
    const Cell& cell = ground.cells[index];
    const Signpost& post = search.signposts[cell.patch];
    const float to_go = post.cost < kFar ? cost_from(post, cell.x, cell.y,
                                                     search.query.costs[cell.patch] * ground.patches[cell.patch].cost)
                                         : search.signposts[ground.cells[search.query.start].patch].cost + 10;
    push(search.open, cost + to_go, index);
}

template <class Take>
void each_link(const Ground& ground, const Changes& changes, Index cell, Take take) {
    for (const std::vector<Link>* links : {&ground.links, &changes.sorted_links}) {
        auto link = std::lower_bound(links->begin(), links->end(), cell,
                                     [](const Link& each, Index from) { return each.from < from; });
        for (; link != links->end() && link->from == cell; ++link) {
            take(*link);
        }
    }
}

// A teleporter passes over whatever lies between its ends.
bool is_shut(const Ground& ground, const Changes& changes, const Link& link) {
    const Cell& from = ground.cells[link.from];
    const Cell& onto = ground.cells[link.onto];
    const Footing passed{from.area, link.kind == Action::kTeleporter ? link.start : link.end};
    return is_barred(changes, from.patch, footing_of(from), passed) ||
           is_blocked(changes, onto.patch, footing_of(onto));
}

void expand(Search& search, const Ground& ground, const Changes& changes, Index index) {
    const Query& query = search.query;
    const Cell& cell = ground.cells[index];
    const float so_far = search.visits[index].cost;
    const bool near_block = is_near_block(changes, cell.patch);
    const float a_metre = query.costs[cell.patch] * cell.cost;
    for (Index move = ground.first_move[index]; move < ground.first_move[index + 1]; ++move) {
        const auto [onto, length_m, toll_m] = ground.moves[move];
        if (!near_block || !is_barred(changes, cell.patch, footing_of(cell), footing_of(ground.cells[onto]))) {
            const Vector middle = (point_of(cell) + point_of(ground.cells[onto])) / 2;
            const auto bumped = query.bumps.empty() ? 0 : static_cast<float>(depth_m(query.bumps, middle) * kBumpCost);
            reach(search, ground, onto, index, so_far + length_m * (a_metre + bumped) + toll_m);
        }
    }
    each_link(ground, changes, index, [&](const Link& link) {
        if (!is_shut(ground, changes, link)) {
            const auto bumped = static_cast<float>(depth_m(query.bumps, link.start) * kBumpCost);
            reach(search, ground, link.onto, index,
                  so_far + toll_of(link) + bumped + (is_spurned(changes, link.start, link.end) ? kSpurnedCost : 0));
        }
    });
}

// The cheapest link between two cells, unless a move is cheaper.
std::optional<Link> link_between(const Ground& ground, const Changes& changes, Index from, Index onto) {
    float least = kFar;
    for (Index move = ground.first_move[from]; move < ground.first_move[from + 1]; ++move) {
        least = ground.moves[move].onto == onto ? ground.moves[move].length_m + ground.moves[move].toll_m : least;
    }
    std::optional<Link> best;
    each_link(ground, changes, from, [&](const Link& link) {
        if (link.onto == onto && toll_of(link) < least) {
            best = link;
            least = toll_of(link);
        }
    });
    return best;
}

void retrace(Search& search, const Ground& ground, const Changes& changes, Index end) {
    for (Index cell = end; cell != search.query.start; cell = search.visits[cell].from) {
        search.found.push_back({cell, link_between(ground, changes, search.visits[cell].from, cell)});
    }
    search.found.push_back({search.query.start, {}});
    std::reverse(search.found.begin(), search.found.end());
}

}  // namespace

std::vector<float> patch_costs(const Ground& ground, const Habits* habits, std::uint64_t seed, double roaming) {
    std::vector<float> costs(ground.patches.size());
    std::array<std::uint64_t, kRipples.size()> seeds{};
    std::generate(seeds.begin(), seeds.end(), [&] { return seed = split_mix_64(seed + 1); });
    std::transform(ground.patches.begin(), ground.patches.end(), costs.begin(), [&](const Patch& patch) {
        double sum = 0;
        for (std::size_t ripple = 0; ripple < kRipples.size(); ++ripple) {
            sum += ripple_at(kRipples[ripple], seeds[ripple], patch.point);
        }
        return std::exp(static_cast<float>(roaming * sum));
    });
    if (habits != nullptr) {
        std::transform(costs.begin(), costs.end(), habits->costs.begin(), costs.begin(), std::multiplies{});
    }
    return costs;
}

void begin(Search& search, const Ground& ground, const Changes& changes, Query query, int& budget) {
    search.query = std::move(query);
    search.found.clear();
    if (search.stamp > std::numeric_limits<std::uint32_t>::max() - 4) {
        search.visits.clear();
        search.stamp = 0;
    }
    search.visits.resize(std::max(search.visits.size(), ground.cells.size()));
    search.stamp += 2;
    budget -= static_cast<int>(ground.patches.size() / 4);
    const bool reached = put_up_signposts(search, ground, changes, budget);
    search.open.clear();
    if (reached) {
        reach(search, ground, search.query.start, search.query.start, 0);
    }
}

bool go_on(Search& search, const Ground& ground, const Changes& changes, int& budget) {
    const Query& query = search.query;
    while (!search.open.empty()) {
        if (budget <= 0) {
            return false;
        }
        const Index cell = pop(search.open).second;
        if (search.visits[cell].stamp != search.stamp) {
            continue;
        }
        ++search.visits[cell].stamp;
        if (query.end ? cell == *query.end : query.region->areas[ground.cells[cell].area]) {
            retrace(search, ground, changes, cell);
            break;
        }
        budget -= 1 + static_cast<int>(query.bumps.size() / 2);
        expand(search, ground, changes, cell);
    }
    return true;
}

std::vector<Hop> search_nearby(const Ground& ground, const Changes& changes, Index start, int most_cells,
                               const std::function<bool(const Cell&)>& open,
                               const std::function<double(const Cell&, double)>& cost) {
    std::unordered_map<Index, Visit> visits{{start, {0, start, 0}}};
    Queue queue{{0.0F, start}};
    Index best = start;
    double least = std::numeric_limits<double>::infinity();
    while (!queue.empty() && most_cells > 0) {
        const auto [distance_m, index] = pop(queue);
        if (distance_m > visits[index].cost) {
            continue;
        }
        --most_cells;
        const Cell& cell = ground.cells[index];
        if (const double here = cost(cell, distance_m); here < least) {
            best = index;
            least = here;
        }
        for (Index move = ground.first_move[index]; move < ground.first_move[index + 1]; ++move) {
            const auto [onto, length_m, toll_m] = ground.moves[move];
            const auto known = visits.find(onto);
            if (toll_m == 0 && (known == visits.end() || distance_m + length_m < known->second.cost) &&
                open(ground.cells[onto]) &&
                !is_barred(changes, cell.patch, footing_of(cell), footing_of(ground.cells[onto]))) {
                visits[onto] = {distance_m + length_m, index, 0};
                push(queue, distance_m + length_m, onto);
            }
        }
    }
    std::vector<Hop> hops{{best, {}}};
    while (hops.back().cell != start) {
        hops.push_back({visits[hops.back().cell].from, {}});
    }
    std::reverse(hops.begin(), hops.end());
    return hops;
}

}  // namespace sparring
