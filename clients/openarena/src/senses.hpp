// From the game's players to what a tick says of them.
#pragma once

#include <sparring.h>

#include <vector>

#include "engine.hpp"

namespace openarena {

// A player who is alive, or who has died since the last frame.
struct Body {
    int client = 0;
    Player now{};
    Player before{};
};

inline bool is_alive(const Player& player) { return player.movement == 0 && player.health > 0; }

// What a state's lists point to.
struct Sensed {
    std::vector<sparring_id> sees;
    std::vector<sparring_id> hears;
};

sparring_actor actor_of(const Engine& engine, const Body& body);
sparring_state state_of(const Engine& engine, const Body& body, const std::vector<Body>& everyone, Sensed& sensed);

// For a server that does not have the map.
void add_walls(sparring_state& state, const Engine& engine, const Body& body);

}  // namespace openarena
