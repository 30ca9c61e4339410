// Between the game's commands and Sparring's inputs.
#pragma once

#include <sparring.h>

#include "abi.hpp"

namespace openarena {

void add_inputs(sparring_state& state, const Command& applied);

// Rewrite the command that the game's AI gave. It keeps its say on when to use a medkit or the like.
void obey(Command& command, const sparring_action& action, const Player& player);

// The game's AI has gone on with a view of its own. On taking over, it must turn to that, and not snap.
void ease_turn(Command& command, const Player& player, int frame_ms);

}  // namespace openarena
