// The map's navigation file shows every door as open. This tells the server of those that stay shut.
#pragma once

#include <sparring.h>

#include <map>
#include <string>

#include "engine.hpp"

namespace openarena {

class Doors {
public:
    // A door that opens by itself has begun to do so by the time that a player is this near.
    void look_ahead(const Engine& engine, int player, sparring_client* client, const std::string& map, int time_ms);
    // Frees those that have moved, and those that are due another try.
    void review(const Engine& engine, sparring_client* client, int time_ms);

private:
    std::map<int, int> blocked_ms_;  // by entity
};

}  // namespace openarena
