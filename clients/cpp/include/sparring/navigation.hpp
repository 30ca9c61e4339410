// Orders to go somewhere, and the routes and maps that the server describes. Lengths are in the game's units.
#pragma once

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

// Where a navigating bot means to go.
struct Route {
    std::vector<Vector> points;   // on the floor, 100 ms apart, for up to 5 s
    std::optional<Vector> watch;  // the danger that this bot is to keep an eye on
    bool arrived = false;
};

struct MapInfo {
    std::string name;
    std::vector<std::string> regions;
};

namespace wire {

inline Map write_order(const Goal& goal, const NavigationOptions& options) {
    Map order;
    std::visit([&](const auto& place) { order.set("goal", place); }, goal);
    if (options.map) order.set("map", *options.map);
    if (options.team) order.set("team", *options.team);
    if (!options.enemy_spawns.empty()) order.set("enemy_spawns", options.enemy_spawns);
    if (options.speed) order.set("speed", *options.speed);
    return order;
}

inline Route read_route(const msgpack::object& entry) {
    return {get<std::vector<Vector>>(entry, "points"), get<std::optional<Vector>>(entry, "watch"),
            get<bool>(entry, "arrived")};
}

inline std::vector<MapInfo> read_maps(const msgpack::object& welcome) {
    std::vector<MapInfo> maps;
    for (const auto& map : entries(welcome, "maps")) {
        maps.push_back({get<std::string>(map, "name"), get<std::vector<std::string>>(map, "regions")});
    }
    return maps;
}

}  // namespace wire
}  // namespace sparring
