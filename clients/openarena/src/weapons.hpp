// OpenArena's weapons, as Sparring's `weapons` control describes them.
#pragma once

#include <array>
#include <cstdint>

#include "abi.hpp"
#include "settings.hpp"

namespace openarena {

// The game's numbers.
enum class Weapon : std::uint8_t {
    kNone = 0,
    kGauntlet = 1,
    kMachineGun = 2,
    kShotgun = 3,
    kGrenades = 4,
    kRockets = 5,
    kLightning = 6,
    kRailgun = 7,
    kPlasma = 8,
    kBfg = 9,
    kNailgun = 11,
    kChaingun = 13,
};

// For each weapon's number: -1 if it is not carried, or else its ammunition in quarters of a good supply. It is that
// coarse so that it seldom changes.
using Inventory = std::array<int, 16>;

// Throws std::runtime_error in a game whose players are laid out otherwise.
Inventory inventory_of(const Player& player);
bool holds_projectile(const Player& player);
void describe_weapons(Controls& controls, const Inventory& inventory);

}  // namespace openarena
