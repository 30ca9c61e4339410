#include "formation.hpp"

#include <algorithm>
#include <cmath>

namespace sparring {
namespace {

// After David Durst's blog post on behaviour generators: the gap is wide while the one ahead may need to retreat, and
// tight once it commits.
constexpr double kWaryGapM = 3.4;
constexpr double kClearGapM = 2.5;
constexpr double kCommittedGapM = 1.5;
constexpr double kExposedM = 8;
constexpr double kCommittedM = 10;
constexpr double kClosingS = 0.5;
constexpr double kSlowestPace = 0.35;

constexpr double kRoomM = 1.05;
constexpr double kForesightS = 0.45;
constexpr double kTouchingM = 1.3;
constexpr double kInTheWayM = 2.6;
constexpr double kPassingM = 1.15;
constexpr double kRoomyM = 1.7;
constexpr double kComingM = 40;
constexpr double kLongestYieldS = 30;
constexpr int kRefugeCells = 1200;

bool is_committed(const Navigator& bot) { return bot.engaged || to_goal_m(bot) <= kCommittedM; }

// It narrows before the last stretch, since closing it takes time.
double gap_behind_m(const Navigator& bot) {
    if (is_committed(bot)) {
        return kCommittedGapM;
    }
    const double usual_m = bot.steps.danger_m <= kExposedM ? kWaryGapM : kClearGapM;
    return std::min(usual_m, kCommittedGapM + 0.9 + 0.15 * (to_goal_m(bot) - kCommittedM));
}

bool goes_with(const Navigator& bot, const Navigator& other) {
    return is_mate(bot, other) && is_going(other) && !other.yielding && shares_goal(bot, other) &&
           length(other.feet - bot.feet) < kGroupM && std::abs(to_goal_m(other) - to_goal_m(bot)) < 1.5 * kGroupM;
}

// Two on the same stretch go by which is further along it, since their ways differ a little in length.
bool is_ahead(const Navigator& one, const Navigator& other) {
    const Vector onward = one.way.onward + other.way.onward;
    const Vector offset = one.feet - other.feet;
    const bool alongside = length(offset) < 4 && length(onward) > 1.6;
    const double lead_m = alongside ? dot(offset, onward) : to_goal_m(other) - to_goal_m(one);
    return lead_m == 0 ? one.id < other.id : lead_m > 0;
}

const Navigator* nearest_in_group(const Navigator& bot, bool ahead) {
    const Navigator* nearest = nullptr;
    for (const Navigator* mate : bot.team->members) {
        if (goes_with(bot, *mate) && is_ahead(*mate, bot) == ahead &&
            (nearest == nullptr || length(mate->feet - bot.feet) < length(nearest->feet - bot.feet))) {
            nearest = mate;
        }
    }
    return nearest;
}

// Groups give way as one, to the group with the lowest id in it. Whoever has arrived gives way to anyone.
std::pair<bool, Id> rank_of(const Navigator& bot) {
    Id rank = bot.id;
    for (const Navigator* mate : bot.team->members) {
        rank = shares_goal(bot, *mate) ? std::min(rank, mate->id) : rank;
    }
    return {bot.trip.arrived, rank};
}

// Where teammates who are not yielding are about to walk.
std::vector<Vector> coming_through(const Navigator& bot, bool from_own_group) {
    std::vector<Vector> points;
    for (const Navigator* mate : bot.team->members) {
        if (is_mate(bot, *mate) && is_going(*mate) && !mate->yielding && (from_own_group || !shares_goal(bot, *mate)) &&
            length(mate->feet - bot.feet) < kComingM) {
            for (double ahead_m = 0; ahead_m < std::min(mate->way.left_m + 0.6, kComingM);) {
                points.push_back(point_ahead(mate->way, mate->feet, ahead_m));
                ahead_m += 0.6;
            }
        }
    }
    return points;
}

bool is_near_any(const std::vector<Vector>& points, Vector point, double within_m) {
    return std::any_of(points.begin(), points.end(),
                       [&](Vector each) { return dot(each - point, each - point) < within_m * within_m; });
}

bool yield_to(Navigator& bot, const Navigator& mate) {
    if (!bot.footing || bot.engaged || bot.crossing || !has_way(bot)) {
        return false;
    }
    const Ground& ground = ground_of(bot);
    const bool had_arrived = bot.trip.arrived || (bot.yielding && bot.yielding->had_arrived);
    std::vector<Vector> taken = coming_through(bot, had_arrived);
    for (const Navigator* other : bot.team->members) {
        if (is_mate(bot, *other) && other->yielding) {
            taken.push_back(other->way.points.back().footing.point);
        }
    }
    const double apart_m = std::min(length(mate.feet - bot.feet), 1.0) - 0.25;
    const auto open = [&](const Cell& cell) { return length(point_of(cell) - mate.feet) > apart_m; };
    // The nearest place with room to spare, or else the nearest with just enough.
    double least = 1e9;
    const auto cost = [&](const Cell& cell, double away_m) {
        if (away_m >= least || cell.cost > 3 || is_near_any(taken, point_of(cell), kPassingM)) {
            return 1e9;
        }
        const double own = away_m + (is_near_any(taken, point_of(cell), kRoomyM) ? kComingM : 0);
        least = std::min(least, own);
        return own;
    };
    const auto hops = search_nearby(ground, changes_of(bot), cell_at(ground, *bot.footing), kRefugeCells, open, cost);
    if (least == 1e9 || hops.size() == 1) {
        return false;
    }
    bot.way = make_way(ground, changes_of(bot), {}, hops);
    bot.yielding = Yielding{bot.time_s, had_arrived};
    bot.trip.arrived = false;
    bot.progress.least_left_m = 1e9;
    bot.followed_s = kNever;
    return true;
}

// Those behind it in the file must go back too. Each takes a place beyond the one in front of it.
bool yield_with_file(Navigator& bot, const Navigator& mate) {
    std::vector<Navigator*> file;
    for (Navigator* other : bot.team->members) {
        if (is_going(bot) && goes_with(bot, *other) && is_ahead(bot, *other)) {
            file.push_back(other);
        }
    }
    if (!yield_to(bot, mate)) {
        return false;
    }
    std::sort(file.begin(), file.end(), [&](const Navigator* one, const Navigator* other) {
        return std::pair{length(one->feet - bot.feet), one->id} < std::pair{length(other->feet - bot.feet), other->id};
    });
    const Navigator* in_front = &bot;
    for (Navigator* other : file) {
        in_front = yield_to(*other, *in_front) ? other : in_front;
    }
    return true;
}

}  // namespace

Traffic traffic_for(const Navigator& bot) {
    const double top_m_s = bot.order.top_m_s;
    Traffic traffic{top_m_s};
    if (bot.yielding || bot.time_s < bot.progress.pushy_until_s || bot.team->members.size() == 1) {
        return traffic;
    }
    // Nobody goes in alone: the nearer the goal, the more a bot waits for those behind.
    double slack_m = 0;
    const Navigator* last = &bot;
    for (std::size_t place = 0; place < 4; ++place) {
        const Navigator* next = nearest_in_group(*last, false);
        if (next == nullptr || next->engaged) {
            break;
        }
        slack_m += std::max(length(next->feet - last->feet) - gap_behind_m(*last) - 0.4, 0.0);
        last = next;
    }
    const double before_m = std::max(to_goal_m(bot) - kCommittedM, 0.0);
    traffic.most_m_s *= std::max(1 - slack_m * (0.04 + 0.4 * std::exp(-before_m / 10)), kSlowestPace);

    if (const Navigator* leader = traffic.leader = nearest_in_group(bot, true)) {
        const double spare_m = length(leader->feet - bot.feet) - gap_behind_m(*leader);
        const double keeping_m_s = dot(leader->legs.velocity, leader->way.onward) + spare_m / kClosingS;
        traffic.most_m_s = std::clamp(keeping_m_s, 0.0, spare_m > 0.5 ? top_m_s : traffic.most_m_s);
        traffic.waits = keeping_m_s < 0.25 * top_m_s;
        traffic.lags = spare_m > 0.5;
        traffic.must_close = spare_m > 0.5 && (leader->engaged || to_goal_m(*leader) < 1.6 * kCommittedM);
    }
    return traffic;
}

double crowding_m(const Navigator& bot, Vector velocity, double reach_m) {
    const double foresight_s = std::min(kForesightS, reach_m / std::max(length(velocity), 1e-9));
    double sum_m = 0;
    for (const Navigator* mate : bot.team->members) {
        const Vector offset = mate->feet - bot.feet;
        if (is_mate(bot, *mate) && std::abs(offset.z) < 1.5 && dot(offset, offset) < 50) {
            // A teammate is counted on to keep coming, but only in part to keep going.
            const Vector theirs = mate->legs.velocity * (dot(mate->legs.velocity, offset) > 0 ? 0.7 : 1);
            const Vector closing = velocity - theirs;
            const double soonest_s = dot(level(offset), closing) / std::max(dot(closing, closing), 1e-9);
            const double nearest_m = level_m(offset, closing * std::clamp(soonest_s, 0.0, foresight_s));
            sum_m += std::max(std::min(kRoomM, level_m(offset, {})) - nearest_m, 0.0);
        }
    }
    return bot.time_s < bot.progress.pushy_until_s ? 0 : sum_m;
}

Navigator* mate_in_the_way(const Navigator& bot) {
    Navigator* nearest = nullptr;
    // One that it has stopped for may be further off than one that it has walked into.
    double least_m = length(bot.wanted) > 0 && crowding_m(bot, bot.way.onward * 2) == 0 ? kTouchingM : kInTheWayM;
    for (Navigator* mate : bot.team->members) {
        const Vector offset = mate->feet - bot.feet;
        if (is_mate(bot, *mate) && length(offset) < least_m && dot(offset, bot.way.onward) > 0) {
            nearest = mate;
            least_m = length(offset);
        }
    }
    return nearest;
}

bool make_room(Navigator& bot, Navigator& mate) {
    if (bot.yielding || mate.yielding) {
        // Whichever stands in the way looks for a place again. A bot whose own group is giving way joins it.
        const bool joins = !bot.yielding && shares_goal(bot, mate) && !mate.yielding->had_arrived;
        return yield_to(joins ? bot : mate, joins ? mate : bot);
    }
    if (shares_goal(bot, mate) && !mate.trip.arrived) {
        return false;
    }
    Navigator& first = rank_of(bot) < rank_of(mate) ? bot : mate;
    Navigator& second = &first == &bot ? mate : bot;
    return yield_with_file(second, first) || yield_with_file(first, second);
}

void mind_yielding(Navigator& bot) {
    if (!bot.yielding || bot.needs_way || bot.time_s - bot.yielding->began_s < 1) {
        return;
    }
    const std::vector<Vector> coming = coming_through(bot, bot.yielding->had_arrived);
    const auto is_wanted = [&](const Waypoint& point) { return is_near_any(coming, point.footing.point, kPassingM); };
    bot.needs_way = bot.time_s - bot.yielding->began_s > kLongestYieldS ||
                    std::none_of(bot.way.points.begin(), bot.way.points.end(), is_wanted);
}

}  // namespace sparring
