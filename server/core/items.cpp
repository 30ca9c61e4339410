#include "items.hpp"

#include <algorithm>
#include <cmath>

#include "floor.hpp"

namespace sparring {
namespace {

constexpr double kReachAsideM = 1;
constexpr double kReachUpM = 2;
constexpr double kEnoughAmmo = 0.5;

constexpr double kBetterWeapon = 6;  // what one adds, as its worth passes that of the best that the bot has
constexpr double kOtherWeapon = 1;   // one that it has already is then not there for an enemy
constexpr double kLastHealth = 14;

}  // namespace

std::optional<Item> make_item(const Ground& ground, ItemKind kind, Vector position, int weapon, double worth) {
    const auto footing = locate(ground, position);
    if (!footing || level_m(footing->point, position) > kReachAsideM ||
        std::abs(position.z - footing->point.z) > kReachUpM) {
        return std::nullopt;
    }
    return Item{kind, *footing, patch_at(ground, *footing), weapon, worth};
}

double armament(const std::vector<Carried>& weapons, const WeaponWorths& worths) {
    double best = 0;
    for (const Carried& carried : weapons) {
        if (const auto known = worths.find(carried.id); known != worths.end()) {
            best =
                std::max(best, known->second * std::min(kEnoughAmmo + carried.ammo, 1.0) * (carried.ammo > 0 ? 1 : 0));
        }
    }
    return best;
}

double value_of(const Item& item, const std::vector<Carried>& weapons, double armament, double health) {
    if (item.kind == ItemKind::kBonus) {
        return item.worth;
    }
    if (item.kind == ItemKind::kHealth) {
        return item.worth * kLastHealth * std::pow(1 - health, 1.5);
    }
    const auto own =
        std::find_if(weapons.begin(), weapons.end(), [&](const Carried& carried) { return carried.id == item.weapon; });
    const double lack = own == weapons.end() ? 1 : 1 - own->ammo;
    if (item.kind == ItemKind::kAmmo) {
        return own == weapons.end() ? 0 : item.worth * lack;
    }
    return item.worth * (kOtherWeapon + lack / 2) + kBetterWeapon * std::max(item.worth - armament, 0.0);
}

}  // namespace sparring
