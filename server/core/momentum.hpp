// How a game's bodies answer their keys, which it does not say. A bot takes its own to approach the keys' velocity
// exponentially, and learns how quickly as it moves.
#pragma once

#include <array>

#include "geometry.hpp"

namespace sparring {

struct Momentum {
    std::array<Vector, 8> asked{};  // the velocities that its last frames' keys were for, newest first
    Vector velocity;                // at the last frame
    double gained = 0;              // running sums, whose ratio is the share of the gap that a frame closes
    double gaps = 0;
};

// A frame of `frame_s`, whose keys reach the game `late_frames` later.
struct Cadence {
    double frame_s = 0;
    double late_frames = 0;
};

void learn_from(Momentum& momentum, Vector velocity, Cadence cadence);
void note_keys(Momentum& momentum, Vector asked, Vector velocity);

// The body's time constant.
double sluggishness_s(const Momentum& momentum, Cadence cadence);

struct Motion {
    Vector travelled;
    Vector velocity;
};

Motion after(Motion motion, Vector asked, double time_s, double sluggishness_s);

// By the time that keys chosen now take effect. Without this, late replies would make them oscillate.
Motion after_keys_in_flight(const Momentum& momentum, Vector velocity, Cadence cadence);

}  // namespace sparring
