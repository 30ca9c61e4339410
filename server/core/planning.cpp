#include "planning.hpp"

#include <algorithm>
#include <cmath>

#include "formation.hpp"
#include "progress.hpp"

namespace sparring {
namespace {

// At middling urgency. People take about as long over a short trip as over a longer one, by walking and waiting.
constexpr double kUsualTripS = 13;
constexpr double kSlowestPace = 0.3;
constexpr double kFastestPace = 0.92;

constexpr double kLeastRoaming = 0.25;
constexpr double kNearTripM = 50;
constexpr double kFarTripM = 72;  // such a trip has other routes anyway, and its detours would be long

constexpr double kChoosePlaceM = 9;
constexpr double kElbowM = 1.25;
constexpr double kThereM = 0.35;
constexpr double kSettleS = 0.7;  // inside its goal with no progress

// Teammates who set out together take one route.
const Navigator& route_chooser(const Navigator& bot) {
    const auto together = [&](const Navigator* mate) {
        return mate == &bot ||
               (is_mate(bot, *mate) && shares_goal(bot, *mate) && length(mate->feet - bot.feet) < kGroupM);
    };
    return **std::find_if(bot.team->members.begin(), bot.team->members.end(), together);
}

// There are many ways to attack a region. Whoever is sent to one spot, or in a great hurry, goes more directly.
double roaming_of(const Navigator& bot) {
    const auto& region = bot.order.goal.region;
    if (!region) {
        return kLeastRoaming;
    }
    double away_m = kFarTripM;
    for (const Index patch : region->patches) {
        away_m = std::min(away_m, length(ground_of(bot).patches[patch].point - bot.feet));
    }
    const double nearness = (kFarTripM - away_m) / (kFarTripM - kNearTripM);
    return std::min(kLeastRoaming + std::min(nearness, 4 * (1 - bot.manner.urgency)), 1.0);
}

void begin_search(Planner& planner, Navigator& bot, const Footing& from, int& budget) {
    const Site& site = *bot.team->site;
    const Ground& ground = *site.ground;
    const Goal& goal = bot.order.goal;
    bot.needs_way = false;
    bot.searched_s = bot.time_s;
    bot.searched_from = bot.feet;
    bot.changes_seen = site.changes.version;
    if (!goal.region && !goal.point) {
        fail(bot, Failure::kGoalOffMap);
        return;
    }
    const Navigator& chooser = route_chooser(bot);
    Query query{cell_at(ground, from),
                {},
                goal.region,
                patch_costs(ground, site.habits.get(), chooser.order.seed, roaming_of(chooser)),
                bot.team->bumps};
    if (goal.point) {
        query.end = cell_at(ground, *goal.point);
    }
    planner.bot = bot.id;
    planner.serial = bot.serial;
    planner.end = goal.point;
    begin(planner.search, ground, site.changes, std::move(query), budget);
}

void take_way(const Planner& planner, Navigator& bot) {
    if (planner.search.found.empty()) {
        if (planner.serial == bot.serial) {
            fail(bot, Failure::kNoWay);
        }
        return;
    }
    const bool same_trip = has_way(bot) && bot.trip.order == planner.serial && !bot.trip.arrived && !bot.yielding;
    const double had_left_m = bot.way.left_m;
    const double deadline_s = bot.trip.deadline_s;
    bot.way = make_way(ground_of(bot), changes_of(bot), bot.team->bumps, planner.search.found, planner.end);
    const bool much_the_same = same_trip && std::abs(bot.way.left_m - had_left_m) < 5 + had_left_m / 4;
    bot.trip = {planner.serial, much_the_same ? deadline_s : bot.time_s + trip_time_s(bot)};
    bot.progress.least_left_m = bot.way.left_m + 1;
    bot.progress.made_s = bot.time_s;
    bot.failure = Failure::kNone;
    bot.crossing.reset();
    bot.yielding.reset();
    bot.followed_s = kNever;
    mind_hope(bot);
}

Navigator* longest_waiting(std::map<Id, Navigator>& bots) {
    Navigator* first = nullptr;
    for (auto& [id, bot] : bots) {
        const bool undecided = bot.roaming && !bot.roaming->errand.place;
        if (bot.needs_way && !undecided && bot.footing && !bot.crossing && bot.time_s > bot.searched_s &&
            (first == nullptr || bot.searched_s < first->searched_s)) {
            first = &bot;
        }
    }
    return first;
}

double crowding(const std::vector<Vector>& taken, Vector point) {
    double sum = 0;
    for (const Vector& other : taken) {
        sum += std::max(kElbowM - length(other - point), 0.0);
    }
    return sum;
}

// Those in front go further in.
void choose_place(Navigator& bot) {
    const Ground& ground = ground_of(bot);
    const Goal& goal = bot.order.goal;
    std::vector<Vector> taken;
    double behind = 0;
    for (const Navigator* mate : bot.team->members) {
        if (is_mate(bot, *mate) && has_way(*mate)) {
            if (mate->trip.has_place || mate->yielding) {
                taken.push_back(mate->trip.arrived ? mate->feet : mate->way.points.back().footing.point);
            } else if (shares_goal(bot, *mate) && to_goal_m(*mate) < 2 * kGroupM) {
                ++behind;
            }
        }
    }
    bot.trip.has_place = true;
    const Footing entry = bot.way.points.back().footing;
    if (goal.point && behind == 0 && crowding(taken, entry.point) == 0) {
        return;
    }
    const Vector onward = heading_to(point_ahead(bot.way, bot.feet, std::max(bot.way.left_m - 2, 0.0)), entry.point);
    const double depth_m = goal.point ? std::min(0.6 * behind - 0.3, 1.8) : 1.6 + 1.1 * behind;
    const auto inside = [&](const Cell& cell) {
        return goal.point ? length(point_of(cell) - entry.point) < kAroundPointM - kThereM
                          : goal.region->areas[cell.area];
    };
    const auto cost = [&](const Cell& cell, double away_m) {
        const Vector offset = point_of(cell) - entry.point;
        const double amiss_m = goal.point ? length(offset - onward * depth_m) : std::abs(away_m - depth_m);
        const bool fit = is_inside(ground, goal, footing_of(cell)) && !ground.areas[cell.area].gap;
        return amiss_m + 12 * crowding(taken, point_of(cell)) + 4 * cell.cost - 0.3 * dot(offset, onward) +
               (fit ? 0 : 1e3);
    };
    const double before_m = bot.way.points.back().along_m;
    extend(bot.way, ground, search_nearby(ground, changes_of(bot), cell_at(ground, entry), 400, inside, cost));
    bot.trip.beyond_goal_m = bot.way.points.back().along_m - before_m;
    bot.progress.least_left_m += bot.trip.beyond_goal_m;
}

}  // namespace

double trip_time_s(const Navigator& bot) {
    const double flat_out_s = bot.way.left_m / bot.order.top_m_s;
    const double usual = std::clamp(flat_out_s / kUsualTripS, kSlowestPace, kFastestPace);
    const double haste = 2 * bot.manner.urgency - 1;
    return flat_out_s / (usual + haste * (haste > 0 ? 1 - usual : usual / 2));
}

void plan(Planner& planner, std::map<Id, Navigator>& bots, int budget) {
    while (budget > 0) {
        if (planner.bot) {
            Navigator& bot = bots.at(*planner.bot);
            if (go_on(planner.search, ground_of(bot), changes_of(bot), budget)) {
                take_way(planner, bot);
                planner.bot.reset();
            }
        } else if (Navigator* bot = longest_waiting(bots); bot != nullptr && bot->footing) {
            begin_search(planner, *bot, *bot->footing, budget);
        } else {
            planner = {};
            return;
        }
    }
}

void fail(Navigator& bot, Failure failure) {
    // A roaming bot that has been on the map simply chooses again.
    const bool is_news = !bot.roaming || !bot.roaming->errand.place;
    bot.owes_route = is_news && (bot.owes_route || bot.failure == Failure::kNone);
    bot.failure = failure;
    bot.way = {};
    bot.trip = {bot.serial};
    bot.progress = {};
    bot.crossing.reset();
    bot.yielding.reset();
}

void mind_arrival(Navigator& bot) {
    Trip& trip = bot.trip;
    if (trip.order != bot.serial || bot.yielding || !bot.footing) {
        return;
    }
    if (!trip.has_place && bot.way.left_m < kChoosePlaceM) {
        choose_place(bot);
    }
    const bool inside = trip.has_place && is_inside(ground_of(bot), bot.order.goal, *bot.footing);
    if (trip.arrived && !inside) {
        trip.arrived = false;
        bot.needs_way = true;
    } else if (inside && !trip.arrived && (bot.way.left_m < kThereM || bot.time_s - bot.progress.made_s > kSettleS)) {
        trip.arrived = true;
        bot.progress = {};
    }
}

}  // namespace sparring
