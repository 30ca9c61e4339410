#include "plan.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sparring {
namespace {

// A view this close to the promised one is that view, as the game's number format holds it.
constexpr double kFollowedDeg = 0.05;
// A game that keeps its view to a tenth of a degree would otherwise round away every slow turn of a fine mouse.
constexpr double kRoundedDeg = 0.0501;

Angles limit_pitch(Angles view) { return {view.yaw, std::clamp(view.pitch, -kMaxPitchDeg, kMaxPitchDeg)}; }

Angles view_on(const Course& course, std::int64_t tick) {
    const double frames =
        static_cast<double>(std::max<std::int64_t>(tick - course.start_tick, 0)) / static_cast<double>(course.stride);
    return limit_pitch(course.start_view + turned_after(course.stroke, frames));
}

// Which of the ring's replies is the one to that tick.
std::size_t place_of(std::int64_t tick, const Timing& timing) {
    const std::int64_t places = timing.plan_ticks + kSpareReplies;
    return static_cast<std::size_t>((tick % places + places) % places);
}

std::size_t first_view(std::int64_t tick, const Timing& timing) {
    return place_of(tick, timing) * static_cast<std::size_t>(timing.plan_ticks + 1);
}

// Which view of the reply to `reply_tick` is for `tick`. Its last one holds for ever after.
std::size_t ahead_of(std::int64_t reply_tick, std::int64_t tick, const Timing& timing) {
    return static_cast<std::size_t>(std::clamp<std::int64_t>(tick - reply_tick - 1, 0, timing.plan_ticks));
}

void keep_last_reply(Plan& plan, const Timing& timing) {
    Promise* kept = &plan.earlier[first_view(plan.last_tick, timing)];
    for (int ahead = 0; ahead <= timing.plan_ticks; ++ahead) {
        const Angles view = plan.reply[static_cast<std::size_t>(ahead)];
        kept[ahead] = {static_cast<float>(view.yaw), static_cast<float>(view.pitch)};
    }
}

bool follows_late_reply(const Plan& plan, Angles view, const Timing& timing) {
    const std::int64_t applied = timing.applied_tick;
    if (timing.lag == 0 || plan.reply_ticks[place_of(applied, timing)] != applied) {
        return false;
    }
    const Promise promise = plan.earlier[first_view(applied, timing) + ahead_of(applied, timing.tick, timing)];
    return within(wrap(view - Angles{promise.yaw, promise.pitch}), kFollowedDeg);
}

Angles planned(const Plan& plan, std::int64_t tick, const Timing& timing) {
    return tick < plan.course.start_tick ? plan.reply[ahead_of(plan.last_tick, tick, timing)]
                                         : view_on(plan.course, tick);
}

}  // namespace

void make_room(Plan& plan, int plan_ticks) {
    plan.reply.resize(static_cast<std::size_t>(plan_ticks) + 1);
    plan.earlier.resize(plan.reply.size() * static_cast<std::size_t>(plan_ticks + kSpareReplies));
}

void restart(Plan& plan, Angles view, std::int64_t tick) {
    plan.course = {tick, 1, view, {}};
    plan.reply_ticks.fill(std::numeric_limits<std::int64_t>::min());
}

Anchoring anchor(Plan& plan, Angles view, const Timing& timing) {
    keep_last_reply(plan, timing);
    const Angles expected = planned(plan, timing.tick, timing);
    const Angles off = wrap(view - expected);
    const bool rounded = plan.course.stroke.count_deg.yaw > 0 && within(off, kRoundedDeg);
    const Angles moved = rounded || follows_late_reply(plan, view, timing) ? Angles{} : off;
    // The last reply is overwritten in order, each view from a later one of its own.
    Angles* reply = plan.reply.data();
    for (int ahead = 0; ahead <= timing.plan_ticks; ++ahead) {
        reply[ahead] = wrap(limit_pitch(planned(plan, timing.tick + 1 + ahead, timing) + moved));
    }
    plan.course.start_view = plan.course.start_view + moved;
    plan.reply_ticks[place_of(timing.tick, timing)] = plan.last_tick = timing.tick;
    return {moved, timing.lag > 0 ? reply[timing.lag - 1] : wrap(limit_pitch(expected + moved))};
}

void set_course(Plan& plan, const Course& course, const Timing& timing) {
    plan.course = course;
    Angles* reply = plan.reply.data();
    for (int ahead = timing.lag; ahead <= timing.plan_ticks; ++ahead) {
        reply[ahead] = wrap(view_on(course, timing.tick + 1 + ahead));
    }
}

}  // namespace sparring
