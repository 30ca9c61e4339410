#include "doors.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace openarena {
namespace {

constexpr float kLookAhead = 40;
constexpr int kTryAgainMs = 300000;  // some open from only one side

}  // namespace

void Doors::look_ahead(const Engine& engine, int player, sparring_client* client, const std::string& map, int time_ms) {
    const Command command = engine.last_command(player);
    if (command.forward == 0 && command.right == 0) {
        return;
    }
    const double way = engine.player(player).view[kYaw] * M_PI / 180 - std::atan2(command.right, command.forward);
    const Point from = raised(engine.player(player).origin, kStepHeight);
    const Trace met = engine.sweep(player, from, ahead(from, way, kLookAhead), kSolid | kPlayerClip);
    if (met.share == 1 || met.entity >= engine.entity_count()) {
        return;
    }
    const Entity& door = engine.entity(met.entity);
    if (door.type == kMoverType && door.motion == 0 && blocked_ms_.emplace(met.entity, time_ms).second) {
        std::array<std::array<double, 3>, 2> box{};
        std::copy(door.bounds[0].begin(), door.bounds[0].end(), box[0].begin());
        std::copy(door.bounds[1].begin(), door.bounds[1].end(), box[1].begin());
        sparring_block_box(client, met.entity, box[0].data(), box[1].data(), map.c_str());
    }
}

void Doors::review(const Engine& engine, sparring_client* client, int time_ms) {
    for (auto door = blocked_ms_.begin(); door != blocked_ms_.end();) {
        if (engine.entity(door->first).motion != 0 || time_ms - door->second > kTryAgainMs) {
            sparring_free_change(client, door->first);
            door = blocked_ms_.erase(door);
        } else {
            ++door;
        }
    }
}

}  // namespace openarena
