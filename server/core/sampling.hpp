// The two ends of the model's head: the intent that goes in, and the actions drawn from what comes out.
#pragma once

#include <array>
#include <cstddef>

#include "controls.hpp"
#include "features.hpp"
#include "noise.hpp"

namespace sparring {

// A mixture model's outputs are its turn's components, each movement axis's logits, and each button's logit. A
// component is its weight's logit, then for yaw and pitch the logit of staying still, the mean and the spread, whose
// log is kMinLogSpread plus the output's softplus.
constexpr std::size_t kComponents = 8;
constexpr std::size_t kComponentWidth = 7;
constexpr double kMinLogSpread = -4;
constexpr std::array<double, 5> kMoveLevels{-1, -0.5, 0, 0.5, 1};
constexpr std::size_t kMixtureOutputs = kComponents * kComponentWidth + 2 * kMoveLevels.size() + kButtons;

// A regression model's outputs are its turn, in this unit, and its inputs.
constexpr double kRegressedTurnDeg = 5;
constexpr std::size_t kRegressionOutputs = 4 + kButtons;

// The manifest's `sampling`, which explains each. A pair is the value at skill 0 and at skill 1.
struct Sampling {
    std::array<double, 2> yaw_deg{};
    std::array<double, 2> pitch_deg{};
    double hidden_factor = 1;
    double projectile_factor = 1;
    double lapse = 0;
    double lapse_s = 1;
    std::array<double, 2> temperature{};
};

struct Choice {
    Angles turn;  // in degrees a frame at kFrameRate
    double forward = 0;
    double right = 0;
    ButtonValues scores{};  // from 0 to 1, to be thresholded
};

// Advance the slow, unit-variance drift in a bot's attention. On its first frame there is nothing to keep.
double drift_lapse(const Sampling& sampling, double lapse, double elapsed_s, bool first, const Dice& dice);

// The model's intent input, for a bot with this skill in what it now sees.
Angles intend(const Sampling& sampling, const Sight& sight, double skill, double lapse);

// From kMixtureOutputs and from kRegressionOutputs values.
Choice sample(const Sampling& sampling, const float* outputs, double skill, const Dice& dice);
Choice regress(const float* outputs);

}  // namespace sparring
