#include "trigger.hpp"

#include <algorithm>
#include <cmath>

#include "noise.hpp"

namespace sparring {
namespace {

constexpr double kPressS = 0.075;
constexpr double kFastestTapsS = 0.18;  // from one press to the next
constexpr double kAfterRefireS = 0.04;  // a person cannot press on the instant that the weapon is ready
constexpr double kUnevenness = 0.22;    // the spread of those times' logarithms

// An aimed shot waits for the view to be this near, in target heights, and grows less particular as it waits.
constexpr double kAimedHeights = 0.2;
constexpr double kAimedHeightsASecond = 0.3;
constexpr double kLeastAimedDeg = 0.4;

constexpr double kFarOffDeg = 15;
constexpr double kJoiningDeg = 28;
constexpr double kSettlingS = 1;  // in which an overshoot is still part of the turn

double uneven(double time_s, Die die, double spread = kUnevenness) {
    return time_s * std::exp(spread * bounded_normal(die));
}

bool is_aimed(const Chance& chance, double waited_s) {
    const double heights = kAimedHeights + kAimedHeightsASecond * std::clamp(waited_s, 0.0, 2.0);
    return chance.error_deg < std::max(heights * chance.height_deg, kLeastAimedDeg);
}

bool tap(Trigger& trigger, const Weapon& weapon, const Chance& chance, double time_s, const Dice& dice) {
    if (trigger.down) {
        return chance.allowed && time_s < trigger.release_s;
    }
    if (!chance.allowed || time_s < trigger.press_s) {
        trigger.waiting_since_s = time_s;
        return false;
    }
    if (!chance.wanted || (weapon.refire_s > kSlowWeaponS && !is_aimed(chance, time_s - trigger.waiting_since_s))) {
        return false;
    }
    const double ready_s = weapon.refire_s + uneven(kAfterRefireS, dice[1], 3 * kUnevenness);
    trigger.release_s = time_s + uneven(kPressS, dice[0]);
    trigger.press_s = time_s + std::max(ready_s, uneven(kFastestTapsS, dice[2]));
    return true;
}

// To let go is to fire, so a charge is held for as long as no shot is allowed.
bool charge(Trigger& trigger, const Weapon& weapon, const Chance& chance, double time_s, const Dice& dice) {
    if (!trigger.down) {
        trigger.release_s = time_s + weapon.charge_s + uneven(kPressS, dice[0]);
        return chance.wanted && chance.allowed && time_s >= trigger.press_s;
    }
    if (!chance.allowed || time_s < trigger.release_s) {
        trigger.waiting_since_s = time_s;
        return true;
    }
    trigger.press_s = time_s + weapon.refire_s + uneven(kFastestTapsS, dice[2]);
    return !is_aimed(chance, time_s - trigger.waiting_since_s);
}

}  // namespace

bool work_trigger(Trigger& trigger, const Weapon& weapon, const Chance& chance, const Timing& timing,
                  std::uint64_t seed) {
    bool down = chance.wanted && chance.allowed;
    if (weapon.trigger != TriggerKind::kHold) {
        const Dice dice = roll_for(Purpose::kTrigger, seed, static_cast<std::uint64_t>(timing.tick));
        down = (weapon.trigger == TriggerKind::kTap ? tap : charge)(trigger, weapon, chance, timing.time_s, dice);
    }
    trigger.overruled_s = down == chance.wanted ? trigger.overruled_s : timing.time_s;
    return trigger.down = down;
}

bool is_turning_to_target(Approach& approach, const Sight& sight, double time_s) {
    const double far_off_deg = std::max(kFarOffDeg, 0.75 * sight.height_deg);
    const bool far_off = length(sight.error) > far_off_deg;
    if (!sight.same_target || length(wrap(sight.bearing - approach.bearing)) > far_off_deg) {
        // People do fire from well off in the thick of a fight, which a new bot may be joining.
        const bool turn_due = length(sight.error) > (sight.fresh ? kJoiningDeg : far_off_deg);
        approach = {{}, turn_due ? time_s : kNever, !turn_due};
    }
    approach.bearing = sight.bearing;
    approach.arrived = approach.arrived || !far_off;
    return far_off && (!approach.arrived || time_s - approach.begun_s < kSettlingS);
}

}  // namespace sparring
