// A short way to somewhere that an enemy cannot see.
#pragma once

#include <array>
#include <cstddef>

#include "ground.hpp"

namespace sparring {

struct Escape {
    std::array<Vector, 16> points{};  // the first so many of a longer way
    std::size_t count = 0;
    std::size_t next = 0;
    bool to_cover = false;  // or only away from the enemy
};

// To the nearest cover that does not take the bot past its enemy; or, with none within about 12 m, away from them.
Escape find_cover(const Ground& ground, const Footing& footing, Vector enemy);

constexpr double kEscapeReachM = 4;

// Where to head now, relative to the footing. There is nowhere once the way's end is reached.
std::optional<Vector> follow(Escape& way, const Footing& footing, const Walls& walls);

}  // namespace sparring
