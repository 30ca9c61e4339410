// A bot's entry in a reply's `routes`.
#pragma once

#include <string>

#include "convention.hpp"
#include "navigator.hpp"

namespace sparring {

constexpr double kRouteStepS = 0.1;

// Add it, as msgpack and in the game's units.
void pack_route(std::string& buffer, const Navigator& bot, const Convention& convention);

}  // namespace sparring
