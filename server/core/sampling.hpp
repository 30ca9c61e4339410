// The two ends of the model's head: the intent that goes in, and the actions drawn from what comes out.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "controls.hpp"
#include "features.hpp"
#include "hand.hpp"
#include "noise.hpp"

namespace sparring {

// A mixture model's outputs are its frame's turn, as hand.hpp describes one, and a stroke model's are its hand's
// context. Both go on with each movement axis's logits, and each button's logit.
constexpr std::size_t kKeyOutputs = 2 * kMoveLevels.size() + kButtons;
constexpr std::size_t kMixtureOutputs = kTurnOutputs + kKeyOutputs;
constexpr std::size_t kStrokeOutputs = kHandWidth + kKeyOutputs;

// No turn is drawn, and no step's mean is learned, past this on the squashed scale.
constexpr double kMaxSquashedTurn = 2.1;

// A regression model's outputs are its turn, in this unit, and its inputs.
constexpr double kRegressedTurnDeg = 5;
constexpr std::size_t kRegressionOutputs = 4 + kButtons;

// Two or more values, at evenly spaced skills from 0 to 1.
using BySkill = std::vector<double>;

// The manifest's `sampling`, which explains each.
struct Sampling {
    BySkill yaw_deg{1, 1};
    BySkill pitch_deg{1, 1};
    double hidden_factor = 1;
    double projectile_factor = 1;
    double lapse = 0;
    double lapse_s = 1;
    BySkill temperature{1, 1};
    BySkill patience{0, 0};
    BySkill hidden_patience{0, 0};
    double patience_s = 1;
    double seed_fire_s = 0;
    double projectile_pitch_share = 1;
};

struct Keys {
    double forward = 0;
    double right = 0;
    ButtonValues scores{};  // from 0 to 1, to be thresholded
};

// Advance the slow, unit-variance drift in a bot's attention. On its first frame there is nothing to keep.
double drift_lapse(const Sampling& sampling, double lapse, double elapsed_s, bool first, const Dice& dice);

// The model's intent input, for a bot with this skill in what it now sees.
Angles intend(const Sampling& sampling, const Sight& sight, const Style& style, double skill, double lapse);

// A frame's turn in degrees a frame at kFrameRate, from kTurnOutputs values. Its components are normal once squashed.
Angles sample_turn(const float* outputs, const Sampling& sampling, double skill, const Dice& dice);

// The same for a step. Its squashed means are changes from the step before, and its components are normal in degrees,
// with a spread that grows as the squashed scale does. A wide component would otherwise end in wild jerks.
// With `wanted_yaw_deg`, it is drawn from the mixture given that its yaw comes out near that.
Angles sample_step(const TurnOutputs& outputs, Angles squashed_before, const Sampling& sampling, double skill,
                   const Dice& dice, std::optional<double> wanted_yaw_deg = std::nullopt);

// Unit normal noise for the bend of a step whose dice these are.
Angles sample_wobble(const Dice& dice);

// From kKeyOutputs values.
Keys sample_keys(const float* outputs, const Style& style, const Dice& dice);

// The movement axes again, with a leaning. `logits` are each axis's, or null to go by the keys' own axes.
void sample_moves(Keys& keys, const float* logits, const Leaning& leaning, const Dice& dice);

// From kRegressionOutputs values.
Angles regress_turn(const float* outputs);
Keys regress_keys(const float* outputs);

}  // namespace sparring
