#include "brink.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "momentum.hpp"

namespace sparring {
namespace {

constexpr double kStrollMS = 2.5;  // from which a body stops at once
constexpr double kSluggishS = 0.14;
constexpr double kDownhillS = 0.35;  // on stairs, where a runner's feet seldom touch
constexpr double kDownhill = 0.3;
constexpr double kAheadS = 0.12;
constexpr double kSpareM = 0.25;
constexpr double kMeantM = 2.5;  // an edge that its way crosses this soon is no danger
constexpr std::array kBendsDeg{0.0, 12.0, 25.0, 40.0, 60.0, 85.0};

constexpr double kGravityMS2 = 20;  // games' is about twice the world's
constexpr double kLongDropM = 1.5;
constexpr double kBrakingMS2 = 14;
constexpr double kSeeDropM = 4;

// The first waypoint within reach that is left by more than walking.
const Waypoint* next_feat(const Navigator& bot, double reach_m) {
    const std::vector<Waypoint>& points = bot.way.points;
    for (std::size_t point = bot.way.nearest; point + 1 < points.size(); ++point) {
        if (points[point].along_m - points[bot.way.nearest].along_m > reach_m) {
            break;
        }
        if (points[point].action != Action::kWalk) {
            return &points[point];
        }
    }
    return nullptr;
}

}  // namespace

Vector keep_from_brink(const Navigator& bot, const Footing& from, Vector wanted) {
    const Vector velocity = bot.legs.velocity;
    if (length(velocity) < kStrollMS || next_feat(bot, kMeantM) != nullptr) {
        return wanted;
    }
    const Ground& ground = ground_of(bot);
    const Vector coasted = trace(ground, from, from.point + velocity * kDownhillS).end.point - from.point;
    const bool flying = coasted.z < -kDownhill * length(level(coasted)) || bot.feet.z - from.point.z > ground.step_m;
    const double sluggish_s = flying ? kDownhillS : kSluggishS;
    const auto is_safe = [&](Vector asked) {
        const Motion motion = after({{}, velocity}, asked, kAheadS, sluggish_s);
        const Vector way = motion.travelled + motion.velocity * (0.7 * sluggish_s);
        const Vector aside = turned(heading_to({}, way), 90) * kSpareM;
        const Trace walked = trace(ground, from, from.point + way);
        // Where there is room, it leaves some.
        const auto has_room = [&](const Footing& at, Vector side) {
            return trace(ground, at, at.point + side).share == 1;
        };
        return walked.share == 1 && has_room(walked.end, aside) == has_room(walked.end, aside * -1);
    };
    const double toward_way = cross(wanted, bot.way.onward) < 0 ? -1 : 1;
    for (const double share : {1.0, 0.5}) {
        for (const double bend_deg : kBendsDeg) {
            for (const double side : {toward_way, -toward_way}) {
                if (const Vector asked = turned(wanted, side * bend_deg) * share; is_safe(asked)) {
                    return asked;
                }
            }
        }
    }
    return heading_to(velocity, {}) * bot.order.top_m_s;
}

double speed_for_drop_m_s(const Navigator& bot) {
    const Waypoint* edge = bot.crossing ? &bot.way.points[bot.crossing->start] : next_feat(bot, kSeeDropM);
    if (edge == nullptr || edge->action != Action::kDrop) {
        return bot.order.top_m_s;
    }
    const Vector start = edge->footing.point;
    const Footing& landing = (edge + 1)->footing;
    const double fall_s = std::sqrt(2 * std::max(start.z - landing.point.z, 0.0) / kGravityMS2);
    if (start.z - landing.point.z < kLongDropM) {
        return bot.order.top_m_s;
    }
    const Vector heading = heading_to(bot.crossing ? start : bot.feet, landing.point);
    const Vector furthest =
        trace(ground_of(bot), landing, landing.point + heading * (bot.order.top_m_s * fall_s)).end.point;
    const double leaving_m_s =
        std::max((level_m(start, landing.point) + level_m(landing.point, furthest) / 2) / fall_s, kStrollMS);
    const double before_m = bot.crossing ? 0 : std::max(level_m(bot.feet, start) - 0.5, 0.0);
    return std::min(std::sqrt(leaving_m_s * leaving_m_s + 2 * kBrakingMS2 * before_m), bot.order.top_m_s);
}

}  // namespace sparring
