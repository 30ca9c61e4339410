#include "weapons.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

namespace openarena {
namespace {

constexpr double kDrawMs = 450;
constexpr double kSlowestHeldMs = 1000;
constexpr int kMostFullHealth = 200;
constexpr int kQuarters = 4;

// Lengths are in the game's units, and 0 stands for the protocol's default.
struct Facts {
    Weapon weapon;
    int supply;  // rounds that are plenty
    double damage;
    double refire_ms;
    double spread_deg;
    double speed;
    double gravity;
    double splash_radius;
    double range;
};

constexpr std::array kWeapons{
    Facts{Weapon::kGauntlet, 1, 50, 400, 0, 0, 0, 0, 64},
    Facts{Weapon::kMachineGun, 100, 6, 100, 1.4, 0, 0, 0, 0},
    Facts{Weapon::kShotgun, 16, 110, 1000, 5.5, 0, 0, 0, 0},
    Facts{Weapon::kGrenades, 12, 50, 800, 0, 700, 800, 150, 0},  // half its damage, since most bounce away
    Facts{Weapon::kRockets, 16, 100, 800, 0, 900, 0, 120, 0},
    Facts{Weapon::kLightning, 140, 8, 50, 0, 0, 0, 0, 768},
    Facts{Weapon::kRailgun, 16, 100, 1500, 0, 0, 0, 0, 0},
    Facts{Weapon::kPlasma, 100, 20, 100, 0, 2000, 0, 0, 0},  // its splash is too small to aim for
    Facts{Weapon::kBfg, 20, 100, 200, 0, 2000, 0, 120, 0},
    Facts{Weapon::kNailgun, 16, 300, 1000, 3.5, 1450, 0, 0, 0},
    Facts{Weapon::kChaingun, 160, 7, 30, 4.2, 0, 0, 0, 0},
};

}  // namespace

Inventory inventory_of(const Player& player) {
    if (player.full_health <= 0 || player.full_health > kMostFullHealth) {
        throw std::runtime_error("this game keeps its players' state otherwise than OpenArena 0.8.8, so its AI plays");
    }
    Inventory inventory;
    inventory.fill(-1);
    for (const Facts& facts : kWeapons) {
        const auto number = static_cast<std::size_t>(facts.weapon);
        if ((player.weapons >> number & 1U) != 0) {
            const int rounds = player.ammo.at(number) < 0 ? facts.supply : player.ammo.at(number);
            inventory.at(number) = (kQuarters * std::min(rounds, facts.supply) + facts.supply - 1) / facts.supply;
        }
    }
    return inventory;
}

bool holds_projectile(const Player& player) {
    return std::any_of(kWeapons.begin(), kWeapons.end(), [&](const Facts& facts) {
        return static_cast<int>(facts.weapon) == player.weapon && facts.speed > 0;
    });
}

void describe_weapons(Controls& controls, const Inventory& inventory) {
    for (const Facts& facts : kWeapons) {
        const int quarters = inventory.at(static_cast<std::size_t>(facts.weapon));
        if (quarters < 0) {
            continue;
        }
        const std::string prefix = "weapons." + std::to_string(static_cast<int>(facts.weapon)) + ".";
        controls.text(prefix + "trigger", facts.refire_ms > kSlowestHeldMs ? "tap" : "hold");
        controls.number(prefix + "ammo", static_cast<double>(quarters) / kQuarters);
        for (const auto& [key, value] : {std::pair{"damage", facts.damage},
                                         {"refire_ms", facts.refire_ms},
                                         {"draw_ms", kDrawMs},
                                         {"spread_deg", facts.spread_deg},
                                         {"speed", facts.speed},
                                         {"gravity", facts.gravity},
                                         {"splash_radius", facts.splash_radius},
                                         {"range", facts.range}}) {
            if (value > 0) {
                controls.number(prefix + key, value);
            }
        }
    }
}

}  // namespace openarena
