#include "arsenal.hpp"

#include <algorithm>
#include <cmath>

namespace sparring {
namespace {

constexpr double kBodyM = 0.55;       // the radius of a disc as large as a body
constexpr double kAimErrorDeg = 3.5;  // at skill 1, and twice that at skill 0
constexpr double kDodgeMS = 3;        // how fast an enemy leaves the place that a shot was sent to
constexpr double kSplashShare = 0.3;  // of its radius, that counts as body
constexpr double kAimingS = 0.6;
constexpr double kFastestRefireS = 0.02;

constexpr double kNearer = 0.6;  // a share of the range that a fight may soon close to
constexpr double kJudgeRangeS = 0.3;
constexpr double kFightS = 2.5;  // in which another weapon must make up for the time to draw it
constexpr double kBetterBy = 1.15;
constexpr double kLeastHeldS = 1.2;

}  // namespace

double expected_damage(const Carried& carried, double distance_m, double skill) {
    const Weapon& weapon = carried.weapon;
    const double speed_m_s = weapon.speed_m_s.value_or(-kNever);
    const bool in_range =
        distance_m <= weapon.range_m.value_or(distance_m) && distance_m * weapon.gravity_m_s2 <= speed_m_s * speed_m_s;
    if (carried.ammo <= 0 || !in_range || distance_m < splash_reach_m(weapon)) {
        return 0;
    }
    const double aside_m =
        distance_m * std::hypot(kAimErrorDeg * (2 - skill), carried.spread_deg / 2) / kDegreesPerRadian;
    const double miss_m = std::hypot(aside_m, kDodgeMS * distance_m / speed_m_s, 0.01);
    const double size_m = kBodyM + kSplashShare * weapon.splash_m;
    const double hits = 1 - std::exp(-size_m * size_m / (2 * miss_m * miss_m));
    const double aiming_s = weapon.refire_s > kSlowWeaponS ? kAimingS : 0;
    return hits * carried.damage / std::max(weapon.refire_s + weapon.charge_s + aiming_s, kFastestRefireS);
}

const Carried& choose_weapon(Holding& holding, const std::vector<Carried>& weapons, const Engagement& engagement) {
    const double range_m = engagement.distance_m.value_or(kUsualRangeM);
    holding.range_m +=
        (range_m - holding.range_m) * (1 - std::exp((holding.time_s - engagement.time_s) / kJudgeRangeS));
    holding.time_s = engagement.time_s;

    // Round a corner, an enemy may be met at any distance.
    const double meeting_m = engagement.in_sight ? holding.range_m : kUsualRangeM;
    const auto merit = [&](const Carried& carried) {
        if (carried.ammo <= 0) {
            return carried.id == holding.id ? -1.0 : -2.0;
        }
        const double now = expected_damage(carried, meeting_m, engagement.skill);
        const double soon = now > 0 ? expected_damage(carried, kNearer * meeting_m, engagement.skill) : 0;
        const double damage = (now + soon) / 2 + 1e-9;
        if (carried.id != holding.id) {
            return damage * (engagement.in_sight ? kFightS / (kFightS + carried.draw_s) : 1);
        }
        return engagement.time_s - holding.drawn_s < kLeastHeldS ? -kNever : damage * kBetterBy;
    };
    const Carried& best =
        *std::max_element(weapons.begin(), weapons.end(),
                          [&](const Carried& one, const Carried& other) { return merit(one) < merit(other); });
    if (best.id != holding.id) {
        holding.drawn_s = holding.id == kNoWeapon ? kNever : engagement.time_s;
        holding.id = best.id;
    }
    return best;
}

}  // namespace sparring
