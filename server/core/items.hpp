// Things that lie about a map for bots to pick up, and what each is worth to one of them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "arsenal.hpp"
#include "ground.hpp"

namespace sparring {

// In the protocol's order.
enum class ItemKind : std::uint8_t { kWeapon, kAmmo, kHealth, kBonus };

struct Item {
    ItemKind kind = ItemKind::kBonus;
    Footing footing;
    Index patch = 0;
    int weapon = kNoWeapon;
    double worth = 1;
};

// There is none for a place that a walker cannot reach, such as high in the air.
std::optional<Item> make_item(const Ground& ground, ItemKind kind, Vector position, int weapon, double worth);

// By id, for the weapons that have been among a match's items.
using WeaponWorths = std::map<int, double>;

// The worth of the best weapon that a bot can fire, or 0 if it has picked up none.
double armament(const std::vector<Carried>& weapons, const WeaponWorths& worths);

// `health` is from 0 to 1.
double value_of(const Item& item, const std::vector<Carried>& weapons, double armament, double health);

}  // namespace sparring
