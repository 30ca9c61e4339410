// The parts of a `tick` message that describe the world: `actors`, `sees` and `hears`.
#pragma once

#include <string_view>

#include "convention.hpp"
#include "tick.hpp"

namespace sparring {

// Each is a packed value, or empty if it was not sent.
struct WorldFields {
    std::string_view actors;
    std::string_view sees;
    std::string_view hears;
};

// For a tick whose rows are still the message's. The actors become canonical, and any fault throws BadMessage.
void read_world(Tick& tick, const WorldFields& fields, const Convention& convention);

}  // namespace sparring
