// The hand: a small network that draws a frame's steps one after another, each from the steps before it.
//
// The transformer runs once a frame, in ONNX, and leaves it a context. The steps cannot be drawn there without a second
// call, or a graph that is unrolled for the most steps whatever the game's rate.
#pragma once

#include <array>
#include <cstddef>

#include "features.hpp"

namespace sparring {

constexpr std::size_t kHandInputs = 19;
constexpr std::size_t kHandWidth = 64;

// A turn is drawn from a mixture. A component is its weight's logit, then for yaw and pitch the logit of staying still,
// the mean and the spread, whose log is kMinLogSpread plus the output's softplus.
constexpr std::size_t kComponents = 8;
constexpr std::size_t kComponentWidth = 7;
constexpr std::size_t kTurnOutputs = kComponents * kComponentWidth;
constexpr double kMinLogSpread = -4;

// As a bundle's hand.npy holds them: a row for each of a layer's inputs.
struct HandWeights {
    std::array<std::array<float, kHandWidth>, kHandInputs> in{};  // its bias is the context
    std::array<std::array<float, kHandWidth>, kHandWidth> mid{};
    std::array<float, kHandWidth> mid_bias{};
    std::array<std::array<float, kTurnOutputs>, kHandWidth> out{};
    std::array<float, kTurnOutputs> out_bias{};
};

// The first two are the last step's squashed yaw and pitch, to which the mixture's means are added.
using HandInputs = std::array<float, kHandInputs>;
using TurnOutputs = std::array<float, kTurnOutputs>;

// For one step of the frame whose sight this is, when its earlier steps have turned so far.
HandInputs hand_inputs(const Hand& hand, const Sight& sight, Angles turned, std::size_t step);

// The step's mixture, from the kHandWidth values of a context.
TurnOutputs run_hand(const HandWeights& weights, const float* context, const HandInputs& inputs);

// Remember a step that was taken, in degrees.
void take_step(Hand& hand, Angles turn);

}  // namespace sparring
