// A fighting bot's movement keys. Its tactics and the walls weigh on the model's own odds for them, so it still holds
// and changes them much as a person does.
#pragma once

#include <array>
#include <optional>

#include "momentum.hpp"
#include "tactics.hpp"

namespace sparring {

struct Footwork {
    Body body;
    Intentions intentions;
    Momentum momentum;
    bool faces_wall = false;  // so near that its own splash would reach it
};

// Whether anything has a say in the keys but the model.
bool needs_footwork(const Tactics& tactics, const std::optional<Weapon>& weapon, const State& state,
                    const Senses& senses);

// The frame for which keys are being chosen.
struct Stride {
    double time_s = 0;
    double yaw_deg = 0;  // at which they will be held
    Cadence cadence;
    Inputs held;
    double held_s = 0;  // since the movement keys last changed
    bool would_jump = false;
};

constexpr std::array<double, 5> kMoveLevels{-1, -0.5, 0, 0.5, 1};

struct Leaning {
    // What is added to the log odds of each level of the forward axis, with each of the right.
    std::array<std::array<double, kMoveLevels.size()>, kMoveLevels.size()> moves{};
    bool may_jump = true;      // with the keys that are held
    bool may_jump_any = true;  // with others too
};

Leaning lean(Footwork& footwork, const Tactics& tactics, const std::optional<Weapon>& weapon, const Stride& stride);

// Note the keys that were then chosen.
void take_keys(Footwork& footwork, const Stride& stride, double forward, double right);

// The model's levels as the game is to get them, and back.
Inputs to_axes(const Tactics& tactics, Inputs inputs);
Inputs to_levels(const Tactics& tactics, Inputs inputs);

}  // namespace sparring
