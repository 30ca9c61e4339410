// Where a fighting bot's feet go. Its tactics and the walls weigh on the model's own odds for the movement keys, so it
// still holds and changes them as a person does.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "cover.hpp"
#include "features.hpp"
#include "ground.hpp"
#include "timing.hpp"
#include "weapon.hpp"
#include "world.hpp"

namespace sparring {

enum class Stance : std::uint8_t { kPush, kHold, kRetreat };
enum class Movement : std::uint8_t { kAnalog, kKeys };

// The controls that bear on it.
struct Tactics {
    std::optional<Stance> stance;
    std::optional<double> preferred_range_m;
    std::optional<Movement> movement;
    std::shared_ptr<const Ground> ground;
};

// The body, as of the last frame.
struct Body {
    Vector feet{kUnsent, kUnsent, kUnsent};
    Vector velocity;
    double top_speed_m_s = 6;
    bool hurt = false;
    std::optional<WallDistances> walls;
    double yaw_deg = 0;           // from which those were measured
    std::optional<Vector> enemy;  // where its target is, or is thought to be
    bool in_sight = false;
};

struct Footwork {
    Body body;
    std::optional<Vector> post;  // where it was told to hold
    Way way;
    double planned_s = kNever;
};

// Whether anything has a say in the keys but the model.
bool needs_footwork(const Tactics& tactics, const std::optional<Weapon>& weapon, const State& state,
                    const Senses& senses);

Vector feet_of(const State& state);
void feel_body(Body& body, const Frame& frame, const Senses& senses);

bool is_retreating(const Tactics& tactics, const Body& body);

constexpr std::array<double, 5> kMoveLevels{-1, -0.5, 0, 0.5, 1};

// What is added to the log odds of each level of the forward axis with each of the right.
struct Leaning {
    std::array<std::array<double, kMoveLevels.size()>, kMoveLevels.size()> moves{};
    bool may_jump = true;
};

// For keys that will be held at this yaw, and that cannot be changed again for `committed_s`.
Leaning lean(Footwork& footwork, const Tactics& tactics, const std::optional<Weapon>& weapon, double yaw_deg,
             double committed_s, double time_s, bool would_jump);

// The model's levels as the game is to get them, and back.
Inputs to_axes(const Tactics& tactics, Inputs inputs);
Inputs to_levels(const Tactics& tactics, Inputs inputs);

}  // namespace sparring
