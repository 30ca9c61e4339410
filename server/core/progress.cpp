#include "progress.hpp"

#include <algorithm>

#include "formation.hpp"
#include "steering.hpp"

namespace sparring {
namespace {

constexpr double kProgressM = 0.2;
// The walker may stand, or step about, for so long. Then the way is kept to.
constexpr double kLongestPauseS = 9;
constexpr double kLongestStrayM = 14;
constexpr double kLateShare = 0.3;  // of both, once it cannot be on time
constexpr double kBlockedM = 1.2;   // asked for, and not walked
constexpr double kCarefulS = 2.5;
constexpr double kLongestWaitS = 12;  // for a teammate

constexpr double kPressS = 0.8;
constexpr double kBackOffS = 0.35;
constexpr double kBackedM = 0.1;
constexpr double kPushyS = 3;

constexpr double kBumpAheadM = 0.4;
constexpr double kSmallestBumpM = 0.7;
constexpr double kLargestBumpM = 1.7;
constexpr double kBumpMemoryS = 60;
constexpr double kLastingMemoryS = 300;
constexpr std::size_t kMostBumps = 32;

constexpr double kStuckS = 8;
constexpr int kSetbacks = 3;
constexpr int kHopelessSetbacks = 20;

void note_setback(Navigator& bot) {
    Progress& progress = bot.progress;
    progress.troubled_s = progress.setbacks++ == 0 ? bot.time_s : progress.troubled_s;
    progress.made_s = bot.time_s;
    progress.careful_until_s = bot.time_s + kCarefulS;
    progress.stuck = progress.stuck || progress.setbacks >= kHopelessSetbacks;
}

bool is_out_of_hope(const Navigator& bot) {
    return bot.progress.setbacks >= kSetbacks && bot.time_s - bot.progress.troubled_s >= kStuckS;
}

// A body that cannot back away either is held by the game, and has met nothing.
void end_backing_off(Navigator& bot, const Bump& suspect) {
    if (level_m(bot.feet, bot.progress.backed_from) > kBackedM) {
        add_bump(bot, suspect.centre);
    } else {
        note_setback(bot);
        bot.progress.stuck = bot.progress.stuck || is_out_of_hope(bot);
    }
    bot.progress.suspect.reset();
}

void meet_obstacle(Navigator& bot) {
    Progress& progress = bot.progress;
    Navigator* mate = mate_in_the_way(bot);
    if (mate != nullptr && bot.time_s > progress.pushy_until_s) {
        note_setback(bot);
        progress.pushy_until_s = make_room(bot, *mate) ? kNever : bot.time_s + kPushyS;
    } else {
        progress.suspect = Bump{bot.feet + bot.way.onward * kBumpAheadM, 0, bot.time_s};
        progress.backed_from = bot.feet;
    }
}

void note_progress(Navigator& bot) {
    Progress& progress = bot.progress;
    progress.least_left_m = bot.way.left_m;
    progress.made_s = progress.waiting_since_s = bot.time_s;
    progress.asked_m = 0;
    const double along_m = bot.way.points[bot.way.nearest].along_m;
    if (along_m > bot.way.bumps_end_m + 1 && level_m(bot.feet, progress.backed_from) > 3 && !bot.yielding) {
        progress.stuck = false;
        progress.setbacks = along_m > bot.way.bumps_end_m + 15 ? 0 : progress.setbacks;
    }
}

}  // namespace

void mind_progress(Navigator& bot, double elapsed_s) {
    Progress& progress = bot.progress;
    if (const auto suspect = progress.suspect) {
        if (bot.time_s - suspect->time_s > kBackOffS) {
            end_backing_off(bot, *suspect);
        }
        return;
    }
    if (bot.way.left_m < progress.least_left_m - kProgressM) {
        note_progress(bot);
        return;
    }
    const Traffic traffic = traffic_for(bot);
    const bool has_yielded = bot.yielding && length(bot.wanted) == 0 && bot.way.left_m < 1;
    if (bot.engaged || has_yielded || (traffic.waits && bot.time_s - progress.waiting_since_s < kLongestWaitS)) {
        progress.made_s = bot.time_s;
        progress.stuck = progress.stuck || (traffic.waits && traffic.leader->progress.stuck);
        return;
    }
    if (traffic.waits) {
        progress.pushy_until_s = bot.time_s + kPushyS;
    }
    const double paused_s = bot.time_s - progress.made_s;
    if (keeps_to_way(bot, traffic)) {
        if (paused_s > kPressS + 0.5 / bot.order.top_m_s) {
            meet_obstacle(bot);
        }
        return;
    }
    const double lost_m = std::max(length(bot.wanted) - length(bot.legs.velocity), 0.0) * elapsed_s;
    const bool blocked = length(bot.legs.velocity) < 0.3 * length(bot.wanted);
    progress.asked_m += length(bot.wanted) * elapsed_s + (blocked ? lost_m * kLongestStrayM / kBlockedM : 0);
    const double patience = bot.time_s + bot.way.left_m / bot.order.top_m_s > bot.trip.deadline_s + 1 ? kLateShare : 1;
    if (paused_s > patience * kLongestPauseS || progress.asked_m > patience * kLongestStrayM) {
        progress.least_left_m = bot.way.left_m;
        progress.made_s = bot.time_s;
        progress.asked_m = 0;
        progress.careful_until_s = bot.time_s + kCarefulS;
    }
}

void mind_hope(Navigator& bot) {
    bot.progress.stuck = bot.progress.stuck || (is_out_of_hope(bot) && bot.way.bumps_end_m > 0);
}

void add_bump(Navigator& bot, Vector centre) {
    std::vector<Bump>& bumps = bot.team->bumps;
    const auto is_beside = [&](const Bump& bump) { return length(bump.centre - centre) < bump.radius_m + 1.5; };
    const auto beside = static_cast<double>(std::count_if(bumps.begin(), bumps.end(), is_beside));
    if (bumps.size() == kMostBumps) {
        bumps.erase(bumps.begin());
    }
    bumps.push_back(
        {centre, std::min(kSmallestBumpM + 0.4 * beside, kLargestBumpM), bot.time_s, bot.roaming && beside > 0});
    note_setback(bot);
    bot.needs_way = true;
    const auto is_bumped = [&](const Waypoint& point) { return depth_m({bumps.back()}, point.footing.point, 0.5) > 0; };
    for (Navigator* mate : bot.team->members) {
        const auto& points = mate->way.points;
        mate->needs_way = mate->needs_way || (is_going(*mate) && std::any_of(points.begin(), points.end(), is_bumped));
    }
}

void forget_bumps(Navigator& bot) {
    std::vector<Bump>& bumps = bot.team->bumps;
    const auto is_troubled = [](const Navigator* mate) { return mate->progress.setbacks > 0; };
    const bool needed = std::any_of(bot.team->members.begin(), bot.team->members.end(), is_troubled);
    const auto is_over = [&](const Bump& bump) {
        return !needed && bot.time_s - bump.time_s > (bump.lasting ? kLastingMemoryS : kBumpMemoryS);
    };
    bumps.erase(std::remove_if(bumps.begin(), bumps.end(), is_over), bumps.end());
}

}  // namespace sparring
