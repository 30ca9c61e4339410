#include "crossing.hpp"

#include <algorithm>
#include <cmath>

#include "progress.hpp"

namespace sparring {
namespace {

constexpr double kAtStartM = 0.45;
constexpr double kAboardM = 0.25;  // a ladder is narrow, and a lift may be
constexpr double kAtPadM = 1.6;    // its trigger may reach that far
constexpr double kAtEndM = 0.9;
constexpr double kLevelWithM = 0.6;
constexpr double kCarriedM = 2.5;
constexpr double kPadReachM = 3.5;
constexpr double kThrown = 1.6;  // times its top speed, which no jump at a run reaches
constexpr double kStillMS = 1;
constexpr double kHeldS = 0.8;
constexpr double kLadderPitchDeg = 50;
constexpr double kLiftWaitS = 20;

bool carries(Action kind) { return kind == Action::kJumpPad || kind == Action::kTeleporter; }

double begins_within_m(Action kind) {
    if (kind == Action::kLadder || kind == Action::kLift) {
        return kAboardM;
    }
    return carries(kind) ? kAtPadM : kAtStartM;
}

double allowed_s(const Navigator& bot, Action kind, Vector start, Vector end) {
    if (kind == Action::kLadder || kind == Action::kLift) {
        return (kind == Action::kLift ? kLiftWaitS : 4) + 2 * length(end - start);
    }
    return 3 + (kind == Action::kTeleporter ? 0 : length(end - start) / std::min(bot.order.top_m_s, 5.0));
}

void begin_crossing(Navigator& bot) {
    const Way& way = bot.way;
    for (std::size_t point = way.nearest; point < std::min(way.nearest + 6, way.points.size()); ++point) {
        const Waypoint& start = way.points[point];
        if (start.is_link) {
            const double within_m = begins_within_m(start.action);
            // The start may be off the floor, further than a body can go.
            const bool at_edge = point <= way.nearest + 1 && bot.time_s - bot.progress.made_s > 0.3 &&
                                 length(bot.legs.velocity) < 0.5 * length(bot.wanted);
            if (at_edge || (level_m(bot.feet, start.footing.point) < within_m &&
                            std::abs(bot.feet.z - start.footing.point.z) < 2)) {
                bot.crossing = Crossing{point, bot.time_s, way.onward};
            }
            return;
        }
    }
}

Vector toward(const Navigator& bot, Vector point, double most_m_s) {
    return heading_to(bot.feet, point) * std::min(most_m_s, level_m(bot.feet, point) / std::max(bot.tick_s, 0.1));
}

// A ladder stands between its ends, on the side of the higher.
Vector across_ladder(const Crossing& crossing, Vector start, Vector end) {
    return level_m(start, end) > 0.1 ? heading_to(start, end) : crossing.heading;
}

// A roaming bot does not wait out a link that has plainly failed. Returns whether the crossing is over.
bool ends_early(Navigator& bot, Crossing& crossing) {
    const Action kind = bot.way.points[crossing.start].action;
    const Vector start = bot.way.points[crossing.start].footing.point;
    const Vector end = bot.way.points[crossing.start + 1].footing.point;
    const bool flies_off = dot(bot.legs.velocity, heading_to(bot.feet, end)) < -bot.order.top_m_s;
    crossing.astray = crossing.astray || (kind == Action::kJumpPad && crossing.carried && flies_off);
    const bool may_wait = kind == Action::kLadder || kind == Action::kLift || crossing.carried;
    crossing.moved_s = may_wait || length(bot.legs.velocity) > kStillMS ? bot.time_s : crossing.moved_s;

    const bool on_floor = bot.footing && std::abs(bot.feet.z - bot.footing->point.z) < kLevelWithM;
    const bool fell = !crossing.astray && bot.feet.z < std::min(start.z, end.z) - kMissedM;
    const bool missed = fell || (on_floor && bot.time_s - crossing.moved_s > kHeldS);
    if (!missed && !(crossing.astray && on_floor)) {
        return false;
    }
    give_up_crossing(bot, missed);
    return true;
}

}  // namespace

void mind_crossing(Navigator& bot) {
    if (!bot.crossing) {
        if (is_going(bot) && bot.way.tight_m < 2 * kAtPadM && !bot.needs_way && !bot.progress.suspect &&
            !(bot.engaged && bot.roaming)) {
            begin_crossing(bot);
        }
        return;
    }
    Crossing& crossing = *bot.crossing;
    const Action kind = bot.way.points[crossing.start].action;
    const Vector start = bot.way.points[crossing.start].footing.point;
    const Vector end = bot.way.points[crossing.start + 1].footing.point;
    const bool flung = kind == Action::kJumpPad && bot.feet.z > start.z + 1;
    crossing.carried = crossing.carried || flung || length(bot.feet - start) > kCarriedM;
    const bool there = level_m(bot.feet, end) < kAtEndM && std::abs(bot.feet.z - end.z) < kLevelWithM &&
                       length(bot.feet - end) < length(bot.feet - start);
    if (bot.roaming && ends_early(bot, crossing)) {
        return;
    }
    if (there || (kind == Action::kTeleporter && crossing.carried)) {
        bot.way.nearest = bot.way.aim = crossing.start + 1;
    } else if (bot.time_s - crossing.began_s > allowed_s(bot, kind, start, end)) {
        bot.needs_way = true;
        if (length(bot.feet - end) > 2 * kCarriedM || length(bot.feet - start) < length(bot.feet - end)) {
            add_bump(bot, start);
        }
    } else {
        return;
    }
    bot.trip.deadline_s += bot.time_s - crossing.began_s;
    bot.progress.made_s = bot.time_s;
    bot.followed_s = kNever;
    bot.crossing.reset();
}

void notice_pad(Navigator& bot, Vector velocity) {
    if (length(velocity) < kThrown * bot.order.top_m_s || length(velocity) > kTeleportMS || velocity.z <= 0) {
        return;
    }
    const Ground& ground = ground_of(bot);
    const Link* pad = nullptr;
    double least_m = kPadReachM;
    for (const Link& link : ground.links) {
        if (link.kind == Action::kJumpPad && length(link.start - bot.feet) < least_m) {
            pad = &link;
            least_m = length(link.start - bot.feet);
        }
    }
    if (pad != nullptr) {
        bot.way = make_way(ground, changes_of(bot), {}, {{pad->from, {}}, {pad->onto, *pad}});
        bot.crossing = Crossing{1, bot.time_s, heading_to(pad->start, pad->end), true};
        bot.trip.arrived = false;
        bot.trip.order = 0;
        bot.needs_way = true;
    }
}

void give_up_crossing(Navigator& bot, bool missed) {
    const std::size_t start = bot.crossing.value_or(Crossing{}).start;
    if (missed) {
        spurn(bot.team->site->changes, bot.way.points[start].footing.point, bot.way.points[start + 1].footing.point);
    }
    bot.needs_way = true;
    bot.followed_s = kNever;
    bot.crossing.reset();
}

Vector crossing_velocity(const Navigator& bot, const Crossing& crossing) {
    const Action kind = bot.way.points[crossing.start].action;
    const Vector start = bot.way.points[crossing.start].footing.point;
    const Vector end = bot.way.points[crossing.start + 1].footing.point;
    const double top_m_s = bot.order.top_m_s;
    const bool level_with_end = std::abs(bot.feet.z - end.z) < kLevelWithM;
    if (crossing.astray) {
        return {};
    }
    if (carries(kind) && !crossing.carried) {
        return level_m(bot.feet, start) > 0.25 ? toward(bot, start, top_m_s) : crossing.heading * top_m_s;
    }
    if (kind == Action::kDrop && bot.feet.z > start.z - 0.1 && level_m(bot.feet, end) < kAboardM) {  // still on the lip
        return heading_to(ground_of(bot).areas[bot.way.points[crossing.start].footing.area].centre, end) *
               (top_m_s / 2);
    }
    if (kind == Action::kLift && !level_with_end) {
        return level_m(bot.feet, start) > 0.25 ? toward(bot, start, top_m_s / 2) : Vector{};
    }
    if (kind == Action::kLadder && !level_with_end) {
        return across_ladder(crossing, start, end) * top_m_s;
    }
    return toward(bot, end, top_m_s);
}

std::optional<Angles> ladder_view(const Navigator& bot) {
    if (!bot.crossing || bot.way.points[bot.crossing->start].action != Action::kLadder) {
        return std::nullopt;
    }
    const Vector start = bot.way.points[bot.crossing->start].footing.point;
    const Vector end = bot.way.points[bot.crossing->start + 1].footing.point;
    return Angles{bearing_of(across_ladder(*bot.crossing, start, end)).yaw,
                  std::copysign(kLadderPitchDeg, end.z - start.z)};
}

}  // namespace sparring
