// Where a fighting bot wishes to go: to its range, back to its post, or into cover.
#pragma once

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

// The controls that bear on a bot's feet.
struct Tactics {
    std::optional<Stance> stance;
    std::optional<double> preferred_range_m;
    std::optional<Movement> movement;
    std::optional<double> urgency;
    std::shared_ptr<const Ground> ground;
};

// A bot's body, and its enemy, as of the last frame.
struct Body {
    Vector feet{kUnsent, kUnsent, kUnsent};
    Vector velocity;
    double top_speed_m_s = 6;
    double health = kUnsent;
    double hidden_s = 0;  // out of its enemies' sight since it last lost health
    bool hurt = false;
    std::optional<WallDistances> walls;
    double yaw_deg = 0;           // from which those were measured
    std::optional<Vector> enemy;  // where its target is, or is thought to be
    bool in_sight = false;
};

Vector feet_of(const State& state);
void feel_body(Body& body, const Frame& frame, const Senses& senses);
bool is_retreating(const Tactics& tactics, const Body& body);

struct Intentions {
    std::optional<Vector> post;  // where it was told to hold
    Escape way;
    double planned_s = kNever;
};

// In log odds, among which a held key outweighs the others by about 4.
struct Wish {
    Vector way;  // for a step in this direction
    double stillness = 0;
    bool direct = false;  // whether it must go just that way, or may dodge as it goes
};

// The walls must reach kEscapeReachM.
Wish wish_to_retreat(Intentions& intentions, const Tactics& tactics, const Body& body,
                     const std::optional<Footing>& footing, const Walls& walls, double time_s);
Wish wish_to_fight(Intentions& intentions, const Tactics& tactics, const std::optional<Weapon>& weapon,
                   const Body& body);

}  // namespace sparring
