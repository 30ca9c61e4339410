// A game's axes, angles and units, to the canonical ones and back.
#pragma once

#include <array>
#include <cstddef>

#include "state.hpp"

namespace sparring {

struct Convention {
    std::array<std::size_t, 3> axes{0, 1, 2};  // which of the game's lie along forward, left and up
    std::array<double, 3> axis_signs{1, 1, 1};
    Angles degrees{1, 1};  // canonical degrees in one of the game's units of yaw and of pitch
    double metres = 1;     // in one of its units of length
};

Vector to_canonical(const Convention& convention, Vector vector);

// Whole turns are dropped, and a pitch past vertical becomes vertical.
void make_canonical(const Convention& convention, Readings& state);

Vector to_game(const Convention& convention, Vector vector);

inline Angles to_game(const Convention& convention, Angles view) {
    return {view.yaw / convention.degrees.yaw, view.pitch / convention.degrees.pitch};
}

}  // namespace sparring
