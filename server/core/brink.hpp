// A body that runs flat out cannot turn at once, and must not be carried over an edge.
#pragma once

#include <optional>

#include "navigator.hpp"

namespace sparring {

// The velocity nearest to `wanted` that keeps it on the floor, given how it is moving now.
Vector keep_from_brink(const Navigator& bot, const Footing& from, Vector wanted);

// If it has fallen on the way to a link, its match avoids that link.
void mind_falls(Navigator& bot, Roaming& roaming);

// How fast it may now go, so as to land from the next drop where its way does, or to turn into the next long jump.
double speed_at_edge_m_s(const Navigator& bot);

// On a long jump, whether to press the button now: it uses all the run-up that there is.
std::optional<bool> takes_off(const Navigator& bot);

}  // namespace sparring
