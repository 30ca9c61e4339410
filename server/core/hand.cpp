#include "hand.hpp"

#include <algorithm>
#include <cmath>

#include "timing.hpp"

namespace sparring {
namespace {

constexpr double kUsualStepS = 1.0 / 70;
constexpr double kRestS = 0.1;

// Add the product of a layer. After a ReLU most inputs are zero, and their rows are skipped with no branch to
// mispredict.
template <std::size_t Inputs, std::size_t Outputs>
std::array<float, Outputs> add_product(std::array<float, Outputs> sums, const std::array<float, Inputs>& inputs,
                                       const std::array<std::array<float, Outputs>, Inputs>& rows) {
    std::array<std::size_t, Inputs + 1> used{};
    std::size_t count = 0;
    for (std::size_t input = 0; input < Inputs; ++input) {
        used[count] = input;
        count += inputs[input] != 0 ? 1U : 0U;
    }
    for (std::size_t each = 0; each < count; ++each) {
        const float value = inputs[used[each]];
        const std::array<float, Outputs>& row = rows[used[each]];
        for (std::size_t output = 0; output < Outputs; ++output) {
            sums[output] += value * row[output];
        }
    }
    return sums;
}

std::array<float, kHandWidth> relu(std::array<float, kHandWidth> values) {
    for (float& value : values) {
        value = std::max(value, 0.0F);
    }
    return values;
}

Angles squash(Angles turn) { return {squash_turn(turn.yaw), squash_turn(turn.pitch)}; }

}  // namespace

HandInputs hand_inputs(const Hand& hand, const Sight& sight, Angles turned, std::size_t step) {
    const double frames = static_cast<double>(step) * hand.step_s * kFrameRate;
    const Angles error = sight.has_target ? sight.error - turned + sight.drift * frames : Angles{};
    const auto still = [](Angles turn) { return Angles{turn.yaw == 0 ? 1.0 : 0.0, turn.pitch == 0 ? 1.0 : 0.0}; };
    const std::array pairs{
        hand.squashed[0],
        hand.squashed[1],
        hand.squashed[2],
        hand.squashed_change,
        still(hand.squashed[0]),
        still(hand.squashed[1]),
        Angles{hand.still_s.yaw / (hand.still_s.yaw + kRestS), hand.still_s.pitch / (hand.still_s.pitch + kRestS)},
        squash(error),
        Angles{frames, step == 0 ? 0.0 : 1.0},
    };
    HandInputs inputs{};
    for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
        inputs[2 * pair] = static_cast<float>(pairs[pair].yaw);
        inputs[2 * pair + 1] = static_cast<float>(pairs[pair].pitch);
    }
    inputs.back() = static_cast<float>(1 - kUsualStepS / hand.step_s);
    return inputs;
}

TurnOutputs run_hand(const HandWeights& weights, const float* context, const HandInputs& inputs) {
    std::array<float, kHandWidth> hidden{};
    std::copy_n(context, kHandWidth, hidden.begin());
    hidden = relu(add_product(hidden, inputs, weights.in));
    const std::array<float, kHandWidth> more = relu(add_product(weights.mid_bias, hidden, weights.mid));
    std::transform(hidden.begin(), hidden.end(), more.begin(), hidden.begin(), [](float a, float b) { return a + b; });
    return add_product(weights.out_bias, hidden, weights.out);
}

void take_step(Hand& hand, Angles turn) {
    const Angles speed = turn * (1 / (hand.step_s * kFrameRate));
    hand.squashed = {squash(speed), hand.squashed[0], hand.squashed[1]};
    hand.squashed_change = squash(speed - hand.speed);
    hand.speed = speed;
    hand.still_s.yaw = turn.yaw == 0 ? hand.still_s.yaw + hand.step_s : 0;
    hand.still_s.pitch = turn.pitch == 0 ? hand.still_s.pitch + hand.step_s : 0;
}

}  // namespace sparring
