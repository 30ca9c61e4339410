// The finger on the trigger. The model says when it wants to be firing, and this works the weapon accordingly.
#pragma once

#include <cstdint>

#include "features.hpp"
#include "timing.hpp"
#include "weapon.hpp"

namespace sparring {

struct Trigger {
    bool down = false;
    double release_s = kNever;  // the soonest
    double press_s = kNever;    // the same
    double waiting_since_s = kNever;
    double overruled_s = kNever;  // when it last differed from the model's
};

// One tick's chance to fire.
struct Chance {
    bool wanted = false;
    bool allowed = false;
    double error_deg = 0;
    double height_deg = 0;
};

// Whether the trigger is to be down on the next tick.
bool work_trigger(Trigger& trigger, const Weapon& weapon, const Chance& chance, const Timing& timing,
                  std::uint64_t seed);

// How a bot's turn to its target stands.
struct Approach {
    Angles bearing;
    double begun_s = kNever;
    bool arrived = false;
};

// Whether the view is still far from a target that is new or has jumped.
bool is_turning_to_target(Approach& approach, const Sight& sight, double time_s);

}  // namespace sparring
