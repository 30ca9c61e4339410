// Orders, blocks, links and items, and the routes and maps that the server describes. Lengths are in the game's units.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "types.hpp"
#include "wire.hpp"

namespace sparring {

// A region's name, or a point.
using Goal = std::variant<std::string, Vector>;

struct NavigationOptions {
    std::optional<std::string> map;  // the server's first, if not given
    std::optional<Id> team;
    std::vector<std::string> enemy_spawns;
    std::optional<double> speed;  // a full run, in units a second
};

struct LinkOptions {
    bool both_ways = false;
    std::optional<std::string> map{};  // the server's first, if not given
};

struct ItemOptions {
    std::optional<int> weapon{};  // the id of the one that it is, or is ammunition for
    std::optional<double> worth{};
    std::optional<std::string> map{};  // the server's first, if not given
};

// A stretch of a route that takes more than walking.
struct RouteAction {
    std::string kind;       // a link's kind, or crouch
    std::size_t point = 0;  // the index of the last of the route's points before it
    Vector start{}, end{};
};

// Where a navigating bot means to go.
struct Route {
    std::vector<Vector> points;   // on the floor, 100 ms apart, for up to 5 s
    std::optional<Vector> watch;  // the danger that this bot is to keep an eye on
    bool arrived = false;
    std::vector<RouteAction> actions{};
    bool stuck = false;  // it is making no progress and has found no other way, but keeps trying
};

struct MapInfo {
    std::string name;
    std::vector<std::string> regions;
};

namespace wire {

// With no goal, the bot roams.
inline Map write_order(const std::optional<Goal>& goal, const NavigationOptions& options) {
    Map order;
    if (goal) {
        std::visit([&](const auto& place) { order.set("goal", place); }, *goal);
    } else {
        order.set("roam", true);
    }
    if (options.map) order.set("map", *options.map);
    if (options.team) order.set("team", *options.team);
    if (!options.enemy_spawns.empty()) order.set("enemy_spawns", options.enemy_spawns);
    if (options.speed) order.set("speed", *options.speed);
    return order;
}

// `place` has the region or the box.
inline Map write_block(Id change_id, Map place, const std::optional<std::string>& map) {
    if (map) place.set("map", *map);
    return message("block").set_list_of_one("blocks", place.set("id", change_id));
}

inline Map write_link(Id change_id, const std::string& kind, const Vector& start, const Vector& end,
                      const LinkOptions& options) {
    auto link = Map().set("id", change_id).set("kind", kind).set("start", start).set("end", end);
    if (options.both_ways) link.set("both_ways", true);
    if (options.map) link.set("map", *options.map);
    return message("link").set_list_of_one("links", link);
}

inline Map write_item(Id change_id, const std::string& kind, const Vector& position, const ItemOptions& options) {
    auto item = Map().set("id", change_id).set("kind", kind).set("position", position);
    if (options.weapon) item.set("weapon", *options.weapon);
    if (options.worth) item.set("worth", *options.worth);
    if (options.map) item.set("map", *options.map);
    return message("item").set_list_of_one("items", item);
}

inline Route read_route(const Reader& entry) {
    Route route{entry.get<std::vector<Vector>>("points"), entry.get<std::optional<Vector>>("watch"),
                entry.get<bool>("arrived")};
    for (const auto& action : entry.entries("actions")) {
        route.actions.push_back({action.get<std::string>("kind"), action.get<std::size_t>("point"),
                                 action.get<Vector>("start"), action.get<Vector>("end")});
    }
    route.stuck = entry.has("error") && entry.child("error").get<std::string>("code") == "stuck";
    return route;
}

inline std::vector<MapInfo> read_maps(const Reader& welcome) {
    std::vector<MapInfo> maps;
    for (const auto& map : welcome.entries("maps")) {
        maps.push_back({map.get<std::string>("name"), map.get<std::vector<std::string>>("regions")});
    }
    return maps;
}

}  // namespace wire
}  // namespace sparring
