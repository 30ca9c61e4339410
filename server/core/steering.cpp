#include "steering.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace sparring {
namespace {

constexpr double kTightM = 1.2;
constexpr double kLineUpM = 4;  // before a link, of which the walker knows nothing
constexpr double kLastStepsM = 1.5;
constexpr double kSlowest = 0.45;  // of its top speed: friction holds some games' bodies still at much less
constexpr double kTightMS = 6;
constexpr double kBrakingS = 0.22;

constexpr double kClearS = 0.15;
constexpr std::array kBendsDeg{0.0, 5.0, 11.0, 18.0, 27.0, 38.0, 50.0, 65.0, 82.0, 100.0};
constexpr double kUnfitCost = 5;  // of a cell too near a wall or a pad

constexpr double kTakeOffM = 0.7;
constexpr double kJumpEveryS = 0.6;  // most games need the button let go between jumps
constexpr double kDuckM = 1.2;

// The first waypoint within reach that passes the test.
template <class Test>
const Waypoint* next_where(const Navigator& bot, double reach_m, Test test) {
    const std::vector<Waypoint>& points = bot.way.points;
    for (std::size_t point = bot.way.nearest; point < points.size(); ++point) {
        if (level_m(points[point].footing.point, bot.feet) > reach_m) {
            break;
        }
        if (test(points[point])) {
            return &points[point];
        }
    }
    return nullptr;
}

bool is_leap(const Waypoint& point) { return point.action == Action::kLeap; }

bool nears_link(const Navigator& bot) {
    const auto is_link = [](const Waypoint& point) { return point.is_link; };
    return bot.way.tight_m < kLineUpM && next_where(bot, kLineUpM, is_link) != nullptr;
}

bool is_open(const Navigator& bot, const Footing& from, Vector velocity) {
    const Ground& ground = ground_of(bot);
    const Trace walked = trace(ground, from, from.point + velocity * kClearS);
    if (walked.share < 1) {
        return false;
    }
    if (ground.margin_m == 0 && ground.links.empty() && changes_of(bot).blocks.empty()) {
        return true;
    }
    const Cell& here = ground.cells[cell_at(ground, from)];
    const Cell& there = ground.cells[cell_at(ground, walked.end)];
    const bool unfit = there.cost > kUnfitCost && (there.near_pad || ground.margin_m > 0);
    return (!unfit || here.cost > kUnfitCost) && !is_barred(changes_of(bot), here.patch, from, walked.end);
}

}  // namespace

bool keeps_to_way(const Navigator& bot, const Traffic& traffic) {
    const Way& way = bot.way;
    const double braking_m = length(bot.legs.velocity) * kBrakingS;
    return !bot.under_way || bot.steps.gait.steps == 0 || bot.yielding || bot.progress.suspect || traffic.must_close ||
           bot.time_s < bot.progress.careful_until_s || way.tight_m < kTightM + braking_m / 2 ||
           way.left_m < std::max(kLastStepsM, 1.5 * braking_m) || nears_link(bot);
}

Vector along_way(const Navigator& bot, const Traffic& traffic) {
    const Way& way = bot.way;
    const double top_m_s = bot.order.top_m_s;
    if (bot.progress.suspect) {
        return heading_to(bot.progress.suspect->centre, bot.progress.backed_from) * (0.6 * top_m_s);
    }
    if (!bot.footing || (bot.yielding && way.left_m < 0.25)) {
        return {};
    }
    const Vector aim = way.points[way.aim].footing.point;
    const double needed_m_s = way.left_m / std::max(bot.trip.deadline_s - bot.time_s, 0.1);
    double speed_m_s = std::clamp(std::max(needed_m_s, bot.steps.drawn_m_s), kSlowest * top_m_s, top_m_s);
    speed_m_s = std::min({traffic.lags || bot.yielding ? top_m_s : speed_m_s, traffic.most_m_s,
                          std::max(way.left_m / kBrakingS, std::min(kSlowest * top_m_s, 2.0)),
                          way.tight_m < kTightM ? kTightMS : top_m_s, level_m(aim, bot.feet) / bot.tick_s});
    if (next_where(bot, 2, is_leap) != nullptr && !traffic.waits) {
        speed_m_s = std::min(top_m_s, level_m(aim, bot.feet) / bot.tick_s);
    }
    const Vector velocity = heading_to(bot.feet, aim) * speed_m_s;
    return crowding_m(bot, velocity, level_m(aim, bot.feet)) > 0 ? keep_clear(bot, *bot.footing, velocity) : velocity;
}

Vector keep_clear(const Navigator& bot, const Footing& from, Vector velocity) {
    if (length(velocity) == 0) {
        return {};
    }
    const double toward_way = cross(velocity, bot.way.onward) < 0 ? -1 : 1;
    const double crowded_m = crowding_m(bot, {});
    for (const double share : {1.0, 0.5, 0.25}) {
        for (const double bend_deg : kBendsDeg) {
            for (const double side : {toward_way, -toward_way}) {
                const Vector bent = turned(velocity, side * bend_deg) * share;
                // It is not turned far aside, but toward its way.
                const bool sensible = bend_deg < 45 || dot(bent, bot.way.onward) > 0.2 * length(bent);
                if (sensible && crowding_m(bot, bent) <= 0.5 * crowded_m && is_open(bot, from, bent)) {
                    return bent;
                }
            }
        }
    }
    return {};
}

void press_buttons(const Navigator& bot, Steering& steering) {
    const Ground& ground = ground_of(bot);
    const auto is_low = [&](const Waypoint& point) { return ground.areas[point.footing.area].crouch; };
    steering.crouch = (bot.footing && ground.areas[bot.footing->area].crouch) ||
                      (is_going(bot) && next_where(bot, kDuckM, is_low) != nullptr);
    if (!is_going(bot) || length(bot.wanted) == 0 || bot.progress.suspect) {
        return;
    }
    if (bot.crossing) {
        steering.jump = is_leap(bot.way.points[bot.crossing->start]) && bot.time_s - bot.crossing->began_s < 0.25;
        return;
    }
    const double held_s = bot.time_s - bot.progress.made_s;
    const Waypoint* leap = next_where(bot, kTakeOffM, is_leap);
    // A step that the map counts as level may be too high for this game's.
    const bool stumbles = held_s > 0.3 && length(bot.legs.velocity) < 0.2 * length(bot.wanted) &&
                          point_ahead(bot.way, bot.feet, 1).z - bot.way.points[bot.way.nearest].footing.point.z > 0.3;
    steering.jump =
        ((leap != nullptr && !leap->is_link) || stumbles) && std::fmod(held_s, kJumpEveryS) < 0.75 * kJumpEveryS;
}

}  // namespace sparring
