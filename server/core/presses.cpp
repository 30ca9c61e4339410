#include "presses.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "noise.hpp"

namespace sparring {
namespace {

constexpr double kSightFadeS = 0.7;
constexpr double kShotFadeS = 0.7;
constexpr double kNearM = 3;
constexpr double kFarM = 30;
constexpr double kHalfSpentS = 2;
constexpr std::size_t kFiringCue = 5;
constexpr std::size_t kSpentCue = 7;
static_assert(kCueNames[kFiringCue] == "firing" && kCueNames[kSpentCue] == "spent");

double flag(bool value) { return value ? 1 : 0; }

// The urge at which a finger's next change comes: exponential, from two dice so that its tail is whole.
double patience(const Finger& finger, std::size_t button, std::uint64_t seed) {
    const Dice dice = roll_for(Purpose::kPressing, seed, std::uint64_t{finger.changes} * kAllButtons + button);
    return -std::log(uniform(dice[0]) + (uniform(dice[1]) - 0.5) * 2 * uniform(0));
}

double age_term(const Rate& rate, double place) {
    const std::size_t before = std::min(static_cast<std::size_t>(place), kAgeTerms - 2);
    const double share = place - static_cast<double>(before);
    return rate.by_age[before] * (1 - share) + rate.by_age[before + 1] * share;
}

}  // namespace

void notice(Situation& situation, const State& state, double elapsed_s) {
    const Inputs& inputs = state.inputs;
    const bool visible = state.target_id != kNoTarget && state.visible > 0;
    const bool firing = inputs.buttons[kFire] > 0;
    situation.just_changed =
        visible != situation.visible ? 1 : situation.just_changed * std::exp(-elapsed_s / kSightFadeS);
    situation.just_fired = firing ? 1 : situation.just_fired * std::exp(-elapsed_s / kShotFadeS);
    situation.visible = visible;
    const double distance_m = visible ? length(state.target - state.eye) : 0;
    situation.cues = {flag(visible),
                      visible ? situation.just_changed : 0,
                      visible ? 0 : situation.just_changed,
                      visible ? 1 / (1 + distance_m * distance_m / (kNearM * kNearM)) : 0,
                      std::min(distance_m / kFarM, 1.0),
                      flag(firing),
                      firing ? 0 : situation.just_fired,
                      0,
                      flag(inputs.forward > 0),
                      flag(inputs.forward < 0),
                      flag(std::abs(inputs.right) > 0),
                      flag(inputs.buttons[kAimDownSights] > 0),
                      flag(inputs.buttons[kCrouch] > 0),
                      flag(inputs.buttons[kSprint] > 0)};
}

double age_place(const Finger& finger, double elapsed_s) {
    if (finger.changes == 0) {
        return 0;
    }
    const double age_s = std::clamp(finger.age_s + elapsed_s / 2, kAgesS.front(), kAgesS.back());
    std::size_t after = 1;
    while (kAgesS[after] < age_s) {
        ++after;
    }
    return static_cast<double>(after) + (age_s - kAgesS[after - 1]) / (kAgesS[after] - kAgesS[after - 1]);
}

// Firing since a button last changed stands for the ammunition spent since a reload.
Cues cues_of(const Finger& finger, const Situation& situation) {
    Cues cues = situation.cues;
    cues[kSpentCue] = finger.firing_s / (finger.firing_s + kHalfSpentS);
    return cues;
}

void move_finger(Finger& finger, const Situation& situation, double elapsed_s, bool held) {
    finger.age_s += elapsed_s;
    finger.firing_s += elapsed_s * situation.cues[kFiringCue];
    if (held != finger.held) {
        finger = {held, finger.changes + 1};
    }
}

void play_finger(Finger& finger, const ButtonHabit& habit, const Situation& situation, double elapsed_s,
                 double threshold, std::uint64_t seed) {
    bool held = threshold <= 0;
    if (threshold > 0 && threshold < 1) {
        const Rate& rate = finger.held ? habit.release : habit.press;
        const Cues cues = cues_of(finger, situation);
        const double log_rate = std::inner_product(cues.begin(), cues.end(), rate.by_cue.begin(),
                                                   age_term(rate, age_place(finger, elapsed_s)));
        const double odds = finger.held ? threshold / (1 - threshold) : (1 - threshold) / threshold;
        finger.urge += std::exp(log_rate) * odds * elapsed_s;
        held = finger.held != (finger.urge > patience(finger, habit.button, seed));
    }
    move_finger(finger, situation, elapsed_s, held);
}

}  // namespace sparring
