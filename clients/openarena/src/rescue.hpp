// Sparring's bots do not swim or press buttons, and the game's do. So it lends a hand to one that gets nowhere.
#pragma once

#include "engine.hpp"

namespace openarena {

class Rescue {
public:
    // Whether the game's AI should move this player now. Call it on every frame of their life.
    bool is_needed(const Engine& engine, const Player& player, bool in_fight, int time_ms);

private:
    Point place_{};
    int since_ms_ = 0;
    int until_ms_ = 0;
};

}  // namespace openarena
