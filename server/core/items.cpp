#include "items.hpp"

#include <algorithm>

#include "floor.hpp"

namespace sparring {
namespace {

constexpr double kReachAsideM = 1;
constexpr double kReachUpM = 2;

constexpr double kSecondWeapon = 6;  // the value of one, to a bot with one; the third has a quarter of that
constexpr double kSpareWeapon = 0.5;
constexpr double kLastHealth = 5;

}  // namespace

std::optional<Item> make_item(const Ground& ground, ItemKind kind, Vector position, int weapon, double worth) {
    const auto footing = locate(ground, position);
    if (!footing || level_m(footing->point, position) > kReachAsideM ||
        std::abs(position.z - footing->point.z) > kReachUpM) {
        return std::nullopt;
    }
    return Item{kind, *footing, ground.cells[cell_at(ground, *footing)].patch, weapon, worth};
}

int count_usable(const std::vector<Carried>& weapons) {
    const auto is_usable = [](const Carried& carried) { return expected_damage(carried, kUsualRangeM, 1) > 0; };
    return static_cast<int>(std::count_if(weapons.begin(), weapons.end(), is_usable));
}

double value_of(const Item& item, const std::vector<Carried>& weapons, double health) {
    if (item.kind == ItemKind::kBonus) {
        return item.worth;
    }
    if (item.kind == ItemKind::kHealth) {
        return item.worth * kLastHealth * (1 - health) * (1 - health);
    }
    const auto own =
        std::find_if(weapons.begin(), weapons.end(), [&](const Carried& carried) { return carried.id == item.weapon; });
    if (own == weapons.end() && item.kind == ItemKind::kAmmo) {
        return 0;
    }
    if (own != weapons.end() && own->ammo > 0) {
        return item.worth * (1 - own->ammo) * (item.kind == ItemKind::kWeapon ? kSpareWeapon : 1);
    }
    const double usable = std::max(count_usable(weapons), 1);
    return item.worth * kSecondWeapon / (usable * usable);
}

}  // namespace sparring
