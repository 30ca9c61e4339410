// What the model is shown in place of the bare target, where the recordings teach it too little: through a short loss
// of sight, with nobody to fight, and with a target near straight up or down. Every turn is still the model's.
#pragma once

#include <cstdint>

#include "features.hpp"
#include "timing.hpp"

namespace sparring {

// The last sight of a target, to tide the bot over a short loss of it.
struct Glimpse {
    TargetId id;
    double seen_s = kNever;
    Vector target;
};

// On every tick. Returns whom the bot takes to be in sight.
TargetId note_glimpse(Glimpse& glimpse, const State& state, double time_s);

// For a frame on which the bot takes the glimpse's target to be in sight.
void keep_in_sight(const Glimpse& glimpse, State& state);

struct Idling {
    double next_glance_s = kNever;  // it is never while there is a target
    std::uint64_t glances = 0;
    double heading_deg = 0;  // about which it looks
    Angles place;
    bool looking = false;
};

// Give a frame with no target a place to look at: level, and to one side or another.
void look_about(Idling& idling, Frame& frame, double pushed_deg, double time_s, std::uint64_t seed);

// Near straight up or down, a small step of the target is a large change of yaw. Hold a heading while it is good
// enough.
void steady_overhead(double& heading_deg, Sight& sight, Frame& frame);

}  // namespace sparring
