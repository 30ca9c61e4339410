// A body that runs flat out cannot turn at once, and must not be carried over an edge.
#pragma once

#include "navigator.hpp"

namespace sparring {

// The velocity nearest to `wanted` that keeps it on the floor, given how it is moving now.
Vector keep_from_brink(const Navigator& bot, const Footing& from, Vector wanted);

// How fast it may now go, so as to land from the next long drop where its way does.
double speed_for_drop_m_s(const Navigator& bot);

}  // namespace sparring
