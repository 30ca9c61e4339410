#include "route.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "msgpack.hpp"

namespace sparring {
namespace {

constexpr std::size_t kMostPoints = 51;
constexpr std::size_t kMostActions = 8;
constexpr std::size_t kCommittedPoints = 3;  // on the present velocity
constexpr std::size_t kRoomBytes = 4096;
constexpr std::array<std::string_view, 7> kActionNames{"ladder",     "jump", "drop",  "jump_pad",
                                                       "teleporter", "lift", "crouch"};

struct RouteAction {
    Action kind = Action::kWalk;
    std::size_t point = 0;  // the last before it
    Vector start;
    Vector end;
};

struct Route {
    std::array<Vector, kMostPoints> points;
    std::size_t count = 0;
    std::array<RouteAction, kMostActions> actions;
    std::size_t action_count = 0;
};

// Straight to the way's aim, on the floor. Returns how far short of a stride its last point is from there.
double add_straight(Route& route, const Navigator& bot, Footing at, double stride_m) {
    const Ground& ground = ground_of(bot);
    const Vector aim = bot.way.points[bot.way.aim].footing.point;
    const Vector step = bot.wanted * kRouteStepS;
    const Trace ahead = trace(ground, at, at.point + step * kCommittedPoints);
    if (ahead.share == 1 && level_m(at.point, aim) > length(step) * kCommittedPoints &&
        trace(ground, ahead.end, aim).share == 1) {
        while (route.count <= kCommittedPoints) {
            at = trace(ground, at, at.point + step).end;
            route.points[route.count++] = at.point;
        }
    }
    const Vector stride = heading_to(at.point, aim) * stride_m;
    double left_m = level_m(at.point, aim);
    while (left_m > stride_m && route.count < kMostPoints) {
        left_m -= stride_m;
        at = trace(ground, at, at.point + stride, Ledges::kCross).end;
        route.points[route.count++] = at.point;
    }
    return stride_m - left_m;
}

void note_action(Route& route, const Navigator& bot, std::size_t index) {
    const std::vector<Waypoint>& points = bot.way.points;
    const auto is_low = [&](std::size_t point) { return ground_of(bot).areas[points[point].footing.area].crouch; };
    std::size_t end = index + 1;
    Action kind = points[index].action;
    if (kind == Action::kWalk && is_low(end) && (!is_low(index) || index == bot.way.nearest)) {
        kind = Action::kDuck;
    }
    const auto goes_on = [&] {
        return kind == Action::kDuck ? is_low(end) : ground_of(bot).areas[points[end].footing.area].gap;
    };
    while (kind != Action::kWalk && end + 1 < points.size() && goes_on()) {
        ++end;
    }
    if (kind != Action::kWalk && route.action_count < kMostActions) {
        route.actions[route.action_count++] = {kind, route.count - 1, points[index].footing.point,
                                               points[end].footing.point};
    }
}

Route make_route(const Navigator& bot) {
    Route route;
    if (!has_way(bot)) {
        return route;
    }
    route.points[route.count++] = bot.footing && !bot.crossing ? bot.footing->point : bot.feet;
    if (bot.trip.arrived) {
        return route;
    }
    const std::vector<Waypoint>& points = bot.way.points;
    const double top_m_s = bot.order.top_m_s;
    const double pace_m_s = bot.way.left_m / std::max(bot.trip.deadline_s - bot.time_s, 0.1);
    const double stride_m = std::clamp(pace_m_s, 0.3 * top_m_s, top_m_s) * kRouteStepS;
    const std::size_t first = bot.crossing ? bot.crossing->start + 1 : bot.way.aim;
    for (std::size_t point = bot.crossing ? first - 1 : bot.way.nearest; point < first; ++point) {
        note_action(route, bot, point);
    }
    double along_m =
        points[first].along_m + (bot.footing && !bot.crossing ? add_straight(route, bot, *bot.footing, stride_m) : 0);
    for (std::size_t point = first; point + 1 < points.size() && route.count < kMostPoints; ++point) {
        const Waypoint& from = points[point];
        const Waypoint& to = points[point + 1];
        note_action(route, bot, point);
        while (along_m < to.along_m && route.count < kMostPoints) {
            along_m = from.action == Action::kTeleporter ? to.along_m : along_m;
            const double share = (along_m - from.along_m) / (to.along_m - from.along_m);
            route.points[route.count++] = from.footing.point + (to.footing.point - from.footing.point) * share;
            along_m += stride_m;
        }
    }
    if (route.count < kMostPoints) {
        route.points[route.count++] = points.back().footing.point;
    }
    return route;
}

std::string complaint(const Navigator& bot) {
    const std::string& map = bot.team->site->name;
    const std::string& goal = bot.order.goal.name;
    switch (bot.failure) {
        case Failure::kBotOffMap:
            return "the bot is not on " + map + ": no floor is within 4 m of it";
        case Failure::kGoalOffMap:
            return goal + " is not on " + map + ": no floor is within 4 m of it";
        case Failure::kNoWay:
            return goal + " is unreachable from where the bot is on " + map;
        default:
            return "the bot is making no progress toward " + goal + ", and has found no other way";
    }
}

// To a millimetre, which keeps JSON short.
struct PointWriter {
    msgpack::Writer& out;
    const Convention& convention;
    double places = std::pow(10.0, std::ceil(std::log10(1000 * convention.metres)));

    void operator()(Vector point) const {
        const auto in_game = bit_cast<Cells<Vector>>(to_game(convention, point));
        out.list_head(3);
        for (const double value : in_game) {
            out.number(std::nearbyint(value * places) / places + 0.0);
        }
    }
};

void write_actions(const PointWriter& write, const Route& route) {
    msgpack::Writer& out = write.out;
    out.string("actions");
    out.list_head(route.action_count);
    for (std::size_t number = 0; number < route.action_count; ++number) {
        const RouteAction& action = route.actions[number];
        out.map_head(4);
        out.string("kind");
        out.string(kActionNames.at(static_cast<std::size_t>(action.kind)));
        out.string("point");
        out.integer(static_cast<std::int64_t>(action.point));
        out.string("start");
        write(action.start);
        out.string("end");
        write(action.end);
    }
}

}  // namespace

void pack_route(std::string& buffer, const Navigator& bot, const Convention& convention) {
    const Route route = make_route(bot);
    const bool has_error = bot.failure != Failure::kNone || bot.progress.stuck;
    const std::string message = has_error ? complaint(bot) : "";
    const std::size_t used = buffer.size();
    buffer.resize(used + kRoomBytes + message.size());
    msgpack::Writer out{&buffer[used]};
    const PointWriter write{out, convention};
    out.map_head(4U + (has_error ? 1U : 0U) + (route.action_count > 0 ? 1U : 0U));
    out.string("id");
    out.integer(bot.id);
    out.string("points");
    out.list_head(route.count);
    std::for_each_n(route.points.begin(), route.count, write);
    out.string("watch");
    if (bot.watch && has_way(bot)) {
        write(*bot.watch);
    } else {
        out.raw("\xc0");
    }
    out.string("arrived");
    out.boolean(bot.trip.arrived);
    if (route.action_count > 0) {
        write_actions(write, route);
    }
    if (has_error) {
        out.string("error");
        out.map_head(2);
        out.string("code");
        out.string(bot.failure == Failure::kNone ? "stuck" : "unreachable");
        out.string("message");
        out.string(message);
    }
    buffer.resize(static_cast<std::size_t>(out.at - buffer.data()));
}

}  // namespace sparring
