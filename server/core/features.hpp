// What the model sees. Training runs this same code over recorded play, so each feature has one definition.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "state.hpp"
#include "timing.hpp"

namespace sparring {

constexpr double kStillDeg = 0.02;     // a smaller turn is a hand at rest
constexpr double kTurnKneeDeg = 0.25;  // turns are linear below this and logarithmic above it

// The movement axes, the trigger and jump.
constexpr std::size_t kTimedInputs = 4;

// The steps that a stroke model's bot has lately taken. hand.cpp keeps it.
struct Hand {
    double step_s = 1.0 / kFrameRate;
    Angles count_deg{0.1, 0.1};
    Angles speed;                      // of the last step, in degrees a frame at kFrameRate
    std::array<Angles, 3> squashed{};  // the last speeds, newest first
    Angles squashed_change;            // between the last two
    Angles still_s;
};

// What a bot carries from one frame to the next. All zeros is a fresh bot.
struct Memory {
    Angles view;
    Angles turn;
    Vector eye;
    Vector target;
    TargetId target_id;
    double slowest_m_s = 0;  // the target, over roughly the last second
    double fastest_m_s = 0;
    double sight_s = 0;  // since the target came into sight, or left it
    Angles recoil;
    std::array<double, kTimedInputs> inputs{};
    std::array<double, kTimedInputs> held_s{};  // since each of those changed
    double unfired_s = 0;
    bool visible = false;
    bool started = false;
};

struct Frame {
    State state;           // with the inputs that were applied filled in
    Angles view;           // the view that the model acts from: the real one, plus the turns in flight
    double elapsed_s = 0;  // since the last frame's state
    double turning_s = 0;  // since the last frame's view; it differs from `elapsed_s` when the lag changes
    double lead_s = 0;     // how far `view` is ahead of the state
    double lift = 0;       // the aim point, in target heights above the target's centre
};

// The plain geometry behind the features.
struct Sight {
    Angles turn;  // the last one, in degrees a frame at kFrameRate
    Angles turn_change;
    Angles bearing;  // of the aim point
    Angles error;    // the turn that would put the weapon on the aim point
    Angles drift;    // of the target's bearing, in degrees a frame
    Angles recoil_change;
    double distance_m = 0;
    double height_deg = 0;
    double sight_s = 0;  // as in Memory
    Vector velocity;     // away, left and up along the line of sight: the map's own axes never reach the model
    Vector target_velocity;
    bool fresh = false;
    bool has_target = false;
    bool same_target = false;
    bool visible = false;
    bool projectile = false;
    bool urgent = false;  // a hidden target is to be faced as promptly as one in sight
};

// Advance `memory` to the frame.
Sight observe(Memory& memory, const Frame& frame);

// A model takes the first so many.
constexpr std::size_t kFeatures = 59;
using Features = std::array<double, kFeatures>;

// For the memory and the sight that `observe` left.
Features features_of(const Frame& frame, const Memory& memory, const Sight& sight, const Hand& hand);
std::vector<std::string> feature_names();

double squash_turn(double turn_deg);
double unsquash_turn(double squashed);

// The model's intent input, for the mean yaw or pitch error of the moments to come.
double encode_intent(double error_deg);

}  // namespace sparring
