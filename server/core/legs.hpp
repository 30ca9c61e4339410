// From the velocity that a walker wants to the movement axes that will give it, in a body that the game does not
// describe.
#pragma once

#include <array>

#include "geometry.hpp"
#include "timing.hpp"

namespace sparring {

struct Steering {
    double forward = 0;
    double right = 0;
    bool jump = false;
    bool crouch = false;
};

struct Legs {
    std::array<Vector, 8> asked{};  // on the last ticks, newest first
    Vector velocity;                // as measured
    Vector expected;                // by the model of the body, which no measurement disturbs
    double closed = 1;              // running sums, whose ratio is the share of a small gap that a tick closes
    double gaps = 1;
    // For a game that takes only keys.
    Steering keys;
    double changed_s = kNever;
    double behind_s = 0;
};

// Learn from the last tick's motion, which took `elapsed_s`.
void feel_legs(Legs& legs, Vector moved, double elapsed_s, const Timing& timing);

// Ask for more of a change than is wanted, by as much as the body is slow to make it.
Steering to_axes(Legs& legs, Vector wanted, double top_m_s, double yaw_deg, double tick_s);

// Keys that a keyboard could press. A slow walk is a few steps and a pause.
Steering to_keys(Legs& legs, Vector wanted, double top_m_s, double yaw_deg, double time_s, double tick_s);

}  // namespace sparring
