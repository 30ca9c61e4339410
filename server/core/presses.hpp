// Buttons that are pressed and held as one player does it. A network that draws each frame's button afresh needs hours
// of play to learn how long to hold it. Here each change has a rate instead, which depends on the time since the last
// change and on a few cues, and can be fitted from minutes. Training runs this same code over recorded play.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "state.hpp"

namespace sparring {

// Bundles depend on these ages, which are times since a button's last change, and on the cues' meanings. A rate has a
// term for each age, and is interpolated between them. One more term, the first, holds until the button first changes,
// since nobody knows how long it had been so.
constexpr std::array kAgesS{0.02, 0.04, 0.07, 0.1, 0.14, 0.19, 0.25, 0.33, 0.43, 0.56, 0.73,
                            0.95, 1.25, 1.6,  2.1, 2.8,  3.7,  5.0,  7.0,  10.0, 15.0};
constexpr std::size_t kAgeTerms = 1 + kAgesS.size();
constexpr std::array<std::string_view, 14> kCueNames{"visible",  "just_seen",       "just_lost", "near",    "far",
                                                     "firing",   "just_fired",      "spent",     "forward", "backward",
                                                     "sideways", "aim_down_sights", "crouch",    "sprint"};
using Cues = std::array<double, kCueNames.size()>;  // each from 0 to 1

// The logarithm of changes a second is the age's term, plus each cue times its weight.
struct Rate {
    std::array<double, kAgeTerms> by_age{};
    Cues by_cue{};
};

struct ButtonHabit {
    std::size_t button = 0;
    Rate press;
    Rate release;
};

// What the cues carry from tick to tick.
struct Situation {
    bool visible = false;
    double just_changed = 0;  // these fade from 1: since `visible` changed, and since the last shot
    double just_fired = 0;
    Cues cues{};
};

// One button.
struct Finger {
    bool held = false;
    std::uint32_t changes = 0;
    double age_s = 0;     // since the last of them
    double firing_s = 0;  // of that time
    double urge = 0;      // the rate, summed over that time
};

// The state has the inputs that were applied.
void notice(Situation& situation, const State& state, double elapsed_s);

// What bears on a finger's next `elapsed_s`: its place among the ages' terms, which may be between two, and its cues.
double age_place(const Finger& finger, double elapsed_s);
Cues cues_of(const Finger& finger, const Situation& situation);

// Let that time pass, and end it with the button as given.
void move_finger(Finger& finger, const Situation& situation, double elapsed_s, bool held);

// The same, but the habit decides. A threshold above one half makes presses rarer and shorter; 0 always holds the
// button, and 1 never does.
void play_finger(Finger& finger, const ButtonHabit& habit, const Situation& situation, double elapsed_s,
                 double threshold, std::uint64_t seed);

// One bot's, with a finger for each button's number if its model has any habits.
struct Fingers {
    Situation situation;
    double elapsed_s = 0;  // since its last tick
    std::vector<Finger> by_button;
};

}  // namespace sparring
