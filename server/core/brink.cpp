#include "brink.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "momentum.hpp"

namespace sparring {
namespace {

constexpr double kCreepMS = 1.5;  // from which a body stops at once
constexpr double kStrollMS = 2.5;
constexpr double kSluggishS = 0.14;
constexpr double kDownhillS = 0.6;  // on stairs, where a runner's feet seldom touch
constexpr double kSlopeAheadS = 0.3;
constexpr double kDownhill = 0.3;
constexpr double kAheadS = 0.12;
constexpr double kSpareM = 0.25;
constexpr double kMeantM = 2.5;  // an edge that its way crosses this soon is no danger
constexpr double kMeantDeg = 25;
constexpr std::array kBendsDeg{0.0, 12.0, 25.0, 40.0, 60.0, 85.0};

constexpr double kGravityMS2 = 20;  // games' is about twice the world's
constexpr double kLongDropM = 1.5;
constexpr double kBrakingMS2 = 14;
constexpr double kSeeEdgeM = 4;
constexpr double kEarlyM = 0.5;  // by which it has slowed before the edge

constexpr double kJumpMS = 6.8;
constexpr double kToBeSure = 1.2;
constexpr double kLongLeapM = 1.2;
constexpr double kLinedUpDeg = 10;
constexpr double kRunUpM = 1.5;
constexpr double kLastStepS = 0.03;
constexpr double kFallS = 1.5;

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

// Whether it is running at an edge that its way crosses, and in the way's direction.
bool means_to_cross(const Navigator& bot) {
    const Waypoint* edge = next_feat(bot, kMeantM);
    if (edge == nullptr) {
        return false;
    }
    const Vector beyond = (edge + 1)->footing.point;
    const bool is_walked_to = edge->action != Action::kLeap && edge->action != Action::kDrop;
    const auto is_ahead = [&](Vector point) {
        return degrees_between(bot.legs.velocity, heading_to(bot.feet, point)) < kMeantDeg;
    };
    return is_ahead(edge->footing.point) && (is_walked_to || is_ahead(beyond));
}

bool is_long_leap(const Waypoint& start) {
    return start.action == Action::kLeap && start.is_link &&
           level_m(start.footing.point, (&start + 1)->footing.point) > kLongLeapM;
}

// It may land beyond where the map has it, by half of the floor that there is.
double speed_to_land_m_s(const Navigator& bot, const Waypoint& edge) {
    const Vector start = edge.footing.point;
    const Footing& landing = (&edge + 1)->footing;
    const double up_m_s = edge.action == Action::kLeap ? kJumpMS : 0;
    const double down_m_s = std::sqrt(std::max(up_m_s * up_m_s + 2 * kGravityMS2 * (start.z - landing.point.z), 1.0));
    const double flight_s = (up_m_s + down_m_s) / kGravityMS2;
    const Vector heading = heading_to(bot.crossing || up_m_s > 0 ? start : bot.feet, landing.point);
    const Trace beyond = trace(ground_of(bot), landing, landing.point + heading * (bot.order.top_m_s * flight_s));
    const double flight_m = kToBeSure * level_m(start, landing.point) + level_m(landing.point, beyond.end.point) / 2;
    return std::max(flight_m / flight_s, kStrollMS);
}

}  // namespace

Vector keep_from_brink(const Navigator& bot, const Footing& from, Vector wanted) {
    const Vector velocity = bot.legs.velocity;
    if (length(velocity) < kCreepMS || means_to_cross(bot)) {
        return wanted;
    }
    const Ground& ground = ground_of(bot);
    const Vector coasted = trace(ground, from, from.point + velocity * kSlopeAheadS).end.point - from.point;
    const bool flying = coasted.z < -kDownhill * length(level(coasted)) || bot.feet.z - from.point.z > ground.step_m;
    const double sluggish_s = flying ? kDownhillS : kSluggishS;
    const auto is_safe = [&](Vector asked) {
        const Motion motion = after({{}, velocity}, asked, kAheadS, sluggish_s);
        const Vector way = motion.travelled + motion.velocity * (0.7 * sluggish_s);
        const Vector aside = turned(heading_to({}, way), 90) * kSpareM;
        const Trace walked = trace(ground, from, from.point + way + heading_to({}, way) * (kSpareM / 2));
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

void mind_falls(Navigator& bot, Roaming& roaming) {
    const Waypoint* edge = bot.crossing ? &bot.way.points[bot.crossing->start] : next_feat(bot, kMeantM);
    if (roaming.feat && bot.time_s - roaming.feat->time_s < kFallS &&
        bot.feet.z < std::min(roaming.feat->start.z, roaming.feat->end.z) - kMissedM) {
        spurn(bot.team->site->changes, roaming.feat->start, roaming.feat->end);
        roaming.feat.reset();
    } else if (edge != nullptr && edge->is_link && std::abs(bot.feet.z - edge->footing.point.z) < kMissedM) {
        roaming.feat = Feat{edge->footing.point, (edge + 1)->footing.point, bot.time_s};
    }
}

double speed_at_edge_m_s(const Navigator& bot) {
    const Waypoint* edge = bot.crossing ? &bot.way.points[bot.crossing->start] : next_feat(bot, kSeeEdgeM);
    const bool is_long_drop = edge != nullptr && edge->action == Action::kDrop &&
                              edge->footing.point.z - (edge + 1)->footing.point.z > kLongDropM;
    if (edge == nullptr || !(is_long_drop || is_long_leap(*edge))) {
        return bot.order.top_m_s;
    }
    const Vector start = edge->footing.point;
    if (bot.crossing) {
        return std::abs(bot.feet.z - start.z) < 0.1 ? speed_to_land_m_s(bot, *edge) : bot.order.top_m_s;
    }
    const Vector across = heading_to(start, (edge + 1)->footing.point);
    const bool must_turn = !is_long_drop && degrees_between(heading_to(bot.feet, start), across) > kLinedUpDeg;
    const double leaving_m_s = must_turn ? kStrollMS : speed_to_land_m_s(bot, *edge);
    return std::sqrt(leaving_m_s * leaving_m_s + 2 * kBrakingMS2 * std::max(level_m(bot.feet, start) - kEarlyM, 0.0));
}

std::optional<bool> takes_off(const Navigator& bot) {
    if (!bot.crossing || !bot.footing || !is_long_leap(bot.way.points[bot.crossing->start])) {
        return std::nullopt;
    }
    const Footing& from = *bot.footing;
    const bool on_start = level_m(bot.feet, bot.way.points[bot.crossing->start].footing.point) < kRunUpM;
    return on_start && trace(ground_of(bot), from, bot.feet + bot.legs.velocity * (kLastStepS + bot.tick_s)).share < 1;
}

}  // namespace sparring
