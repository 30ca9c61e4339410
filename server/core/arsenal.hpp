// Which of the weapons that it carries a bot holds.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "timing.hpp"
#include "weapon.hpp"

namespace sparring {

constexpr int kNoWeapon = -1;
constexpr double kUsualRangeM = 10;

// An entry of the protocol's `weapons`.
struct Carried {
    int id = 0;
    Weapon weapon;
    double damage = 0;  // of a shot that hits in full
    double spread_deg = 0;
    double draw_s = 0;
    double ammo = 1;  // as a share of a good supply
};

struct Holding {
    int id = kNoWeapon;
    double drawn_s = kNever;
    double range_m = 0;  // at which it expects to fight
    double time_s = kNever;
};

struct Engagement {
    std::optional<double> distance_m;  // to its target, if it has one
    bool in_sight = false;
    double skill = 0;
    double time_s = 0;
};

// From 1 at skill 0 to 0 at the skill of a good player. No beginner was recorded, so the model aims worse at a low
// skill but is as quick as ever. With this, a bot that manages its own weapons and goals is also slow and aimless.
inline double clumsiness(double skill) { return std::max(1 - skill / 0.75, 0.0); }

// The damage a second that the bot can expect of a weapon at that distance.
double expected_damage(const Carried& carried, double distance_m, double skill);

// Returns the weapon to hold, of a list that is not empty.
const Carried& choose_weapon(Holding& holding, const std::vector<Carried>& weapons, const Engagement& engagement);

}  // namespace sparring
