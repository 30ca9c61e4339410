#include "items.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include "weapons.hpp"

namespace openarena {
namespace {

constexpr std::size_t kMostItems = 512;  // the server's limit
constexpr float kWaistAbove = 10;

struct Facts {
    int model;  // its place in the game's own list of items
    const char* kind;
    double worth;
    Weapon weapon = Weapon::kNone;
};

constexpr std::array kItems{
    Facts{1, "bonus", 0.25},  // armour: 5, 50 and 100 points
    Facts{2, "bonus", 1.5},
    Facts{3, "bonus", 3},
    Facts{4, "bonus", 0.2},  // health: 5, 25, 50 and 100 points, of which the first and last go past full
    Facts{5, "health", 1},
    Facts{6, "health", 1.7},
    Facts{7, "bonus", 3},
    Facts{9, "weapon", 0.9, Weapon::kShotgun},
    Facts{10, "weapon", 0.3, Weapon::kMachineGun},
    Facts{11, "weapon", 0.3, Weapon::kGrenades},
    Facts{12, "weapon", 0.9, Weapon::kRockets},
    Facts{13, "weapon", 1.6, Weapon::kLightning},
    Facts{14, "weapon", 0.8, Weapon::kRailgun},
    Facts{15, "weapon", 1.2, Weapon::kPlasma},
    Facts{16, "weapon", 2, Weapon::kBfg},
    Facts{18, "ammo", 0.4, Weapon::kShotgun},
    Facts{19, "ammo", 0.2, Weapon::kMachineGun},
    Facts{20, "ammo", 0.1, Weapon::kGrenades},
    Facts{21, "ammo", 0.6, Weapon::kPlasma},
    Facts{22, "ammo", 0.6, Weapon::kLightning},
    Facts{23, "ammo", 0.6, Weapon::kRockets},
    Facts{24, "ammo", 0.4, Weapon::kRailgun},
    Facts{25, "ammo", 1, Weapon::kBfg},
    Facts{27, "bonus", 1},  // a medkit
    Facts{28, "bonus", 4},  // quad damage, a battle suit, haste, invisibility and regeneration
    Facts{29, "bonus", 3},
    Facts{30, "bonus", 2},
    Facts{31, "bonus", 2},
    Facts{32, "bonus", 3},
    Facts{39, "ammo", 0.4, Weapon::kNailgun},
    Facts{41, "ammo", 0.4, Weapon::kChaingun},
    Facts{49, "weapon", 1, Weapon::kNailgun},
    Facts{51, "weapon", 1.2, Weapon::kChaingun},
};

// One that has been taken has no contents until it comes back. One under water is left to those who can swim.
const Facts* item_to_take(const Engine& engine, const Entity& entity) {
    if (entity.type != kItemType || entity.in_world == 0 || entity.contents == 0 || entity.motion != 0 ||
        (engine.contents(raised(entity.origin, kWaistAbove)) & kWater) != 0) {
        return nullptr;
    }
    const auto* found =
        std::find_if(kItems.begin(), kItems.end(), [&](const Facts& facts) { return facts.model == entity.model; });
    return found == kItems.end() ? nullptr : found;
}

}  // namespace

void report_items(KnownItems& known, const Engine& engine, sparring_client* client, const std::string& map) {
    for (int number = kMaxClients; number < engine.entity_count(); ++number) {
        const Entity& entity = engine.entity(number);
        const Facts* facts = item_to_take(engine, entity);
        const std::pair now{entity.model, entity.origin};
        if (known.count(number) != 0 && (facts == nullptr || known[number] != now)) {
            known.erase(number);
            sparring_free_change(client, number);
        }
        if (facts != nullptr && known.size() < kMostItems && known.emplace(number, now).second) {
            sparring_item item = sparring_item_init(facts->kind);
            std::copy(entity.origin.begin(), entity.origin.end(), item.position);
            item.worth = facts->worth;
            item.weapon = facts->weapon == Weapon::kNone ? SPARRING_NO_WEAPON : static_cast<int>(facts->weapon);
            item.map = map.c_str();
            sparring_place_item(client, number, &item);
        }
    }
}

}  // namespace openarena
