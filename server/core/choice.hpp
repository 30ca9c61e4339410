// Whom to fight, among the enemies that a bot is aware of.
#pragma once

#include "perception.hpp"

namespace sparring {

// For a perception that has just taken in a tick. It is null if there is nobody.
const Contact* choose_target(const Perception& perception, Vector eye, Vector forward, double reaction_s);

}  // namespace sparring
