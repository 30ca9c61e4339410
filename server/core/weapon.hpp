// What a bot's weapon asks of its aim, and when a shot from it would do harm or no good.
#pragma once

#include <cstdint>
#include <optional>

#include "features.hpp"
#include "noise.hpp"
#include "world.hpp"

namespace sparring {

enum class TriggerKind : std::uint8_t { kHold, kTap, kCharge };

// The protocol's `weapon`, in metres and seconds.
struct Weapon {
    TriggerKind trigger = TriggerKind::kHold;
    double refire_s = 0;
    double charge_s = 0;
    std::optional<double> speed_m_s;  // or else its shots arrive at once
    double gravity_m_s2 = 0;
    double splash_m = 0;
    std::optional<double> range_m;
};

// One with a longer refire is aimed shot by shot.
constexpr double kSlowWeaponS = 0.35;

// A `projectile` whose speed the game does not give is taken for a Quake rocket.
constexpr Weapon kAnyProjectile{TriggerKind::kHold, 0, 0, 31.0, 0, 0, std::nullopt};

// How far from the eye a splash must land, with room for the body and a step.
inline double splash_reach_m(const Weapon& weapon) { return weapon.splash_m > 0 ? weapon.splash_m + 0.75 : 0; }

// A bot's judgement of where to send a shot that takes time.
struct Lead {
    Vector velocity;      // the target's as the bot has taken it in: away, left and up
    Angles misjudgement;  // of the lead and of the lift; each drifts slowly, with unit variance
    double distance_m = 0;
    bool reachable = true;
};

// Move the sight's error from the target to where the shot must be sent. The weapon has a speed.
void lead_target(Lead& lead, Sight& sight, const Weapon& weapon, double skill, double elapsed_s, const Dice& dice);

// A shot that might be fired on the next tick.
struct Shot {
    Angles way;           // the view, with any recoil
    double target_m = 0;  // to the target's centre
    double impact_m = 0;  // to where the shot should meet it
    double floor_m = 0;   // how far the floor on that way is below the eye
};

// Whether it is out of range, or would catch the bot in its own splash.
bool is_ill_advised(const Weapon& weapon, const Shot& shot);

// Whether a friend stands in its way or in its splash. `own_id` may be among the actors.
bool endangers_friend(const Actors& actors, Id own_id, double team, Vector eye, const Shot& shot, double splash_m);

}  // namespace sparring
