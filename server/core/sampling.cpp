#include "sampling.hpp"

#include <algorithm>
#include <cmath>

namespace sparring {
namespace {

constexpr double kMaxSquashedTurn = 2.1;
constexpr double kMaxIntentDeg = 60;

// What each of a frame's dice decides. Seeded play depends on these numbers.
constexpr std::size_t kComponentDie = 0;
constexpr std::size_t kStillDice = 1;
constexpr std::size_t kSpreadDice = 3;
constexpr std::size_t kMoveDice = 5;
constexpr std::size_t kButtonDice = 7;
constexpr std::size_t kLapseDie = 12;
static_assert(kButtonDice + kButtons <= kLapseDie, "further buttons need dice of their own");

// Draw one of `Count` options, whose logits are `stride` apart.
template <std::size_t Count>
std::size_t pick(const float* logits, std::size_t stride, Die die) {
    double largest = logits[0];
    for (std::size_t option = 1; option < Count; ++option) {
        largest = std::max<double>(largest, logits[option * stride]);
    }
    std::array<double, Count> odds{};
    double total = 0;
    for (std::size_t option = 0; option < Count; ++option) {
        total += std::exp(logits[option * stride] - largest);
        odds[option] = total;
    }
    std::size_t picked = 0;
    while (picked + 1 < Count && odds[picked] <= total * uniform(die)) {
        ++picked;
    }
    return picked;
}

double sample_turn(const float* component, std::size_t axis, double temperature, const Dice& dice) {
    const double still_logit = component[1 + axis];
    const double mean = component[3 + axis];
    const double raw_spread = component[5 + axis];
    if (still_logit >= logistic(dice[kStillDice + axis])) {
        return 0;
    }
    const double spread = (1 + std::exp(std::min(raw_spread, 5.0))) * std::exp(kMinLogSpread) * temperature;
    const double squashed = mean + spread * bounded_normal(dice[kSpreadDice + axis]);
    return unsquash_turn(std::clamp(squashed, -kMaxSquashedTurn, kMaxSquashedTurn));
}

}  // namespace

double drift_lapse(const Sampling& sampling, double lapse, double elapsed_s, bool first, const Dice& dice) {
    const double kept = first ? 0 : std::exp(-elapsed_s / sampling.lapse_s);
    return kept * lapse + std::sqrt(1 - kept * kept) * bounded_normal(dice[kLapseDie]);
}

Angles intend(const Sampling& sampling, const Sight& sight, double skill, double lapse) {
    if (!sight.has_target) {
        return {};
    }
    const double situation = sight.height_deg / 8 * (sight.visible ? 1 : sampling.hidden_factor) *
                             (sight.projectile ? sampling.projectile_factor : 1) * std::exp(sampling.lapse * lapse);
    const auto intent = [&](const std::array<double, 2>& by_skill) {
        const auto [worst_deg, best_deg] = by_skill;
        return encode_intent(std::min(worst_deg * std::pow(best_deg / worst_deg, skill) * situation, kMaxIntentDeg));
    };
    return {intent(sampling.yaw_deg), intent(sampling.pitch_deg)};
}

Choice sample(const Sampling& sampling, const float* outputs, double skill, const Dice& dice) {
    constexpr std::size_t kLevels = kMoveLevels.size();
    const float* component =
        outputs + kComponentWidth * pick<kComponents>(outputs, kComponentWidth, dice[kComponentDie]);
    const float* moves = outputs + kComponents * kComponentWidth;
    const float* buttons = moves + 2 * kLevels;
    const double temperature = sampling.temperature[0] + (sampling.temperature[1] - sampling.temperature[0]) * skill;

    Choice choice;
    choice.turn = {sample_turn(component, 0, temperature, dice), sample_turn(component, 1, temperature, dice)};
    choice.forward = kMoveLevels[pick<kLevels>(moves, 1, dice[kMoveDice])];
    choice.right = kMoveLevels[pick<kLevels>(moves + kLevels, 1, dice[kMoveDice + 1])];
    // A score is the button's probability blurred by logistic noise, so a threshold of one half presses it as often as
    // the model predicts. The bare probability would only ever repeat the last frame's button.
    for (std::size_t button = 0; button < kButtons; ++button) {
        choice.scores[button] = 1 / (1 + std::exp(-(buttons[button] + logistic(dice[kButtonDice + button]))));
    }
    return choice;
}

Choice regress(const float* outputs) {
    Choice choice;
    choice.turn = Angles{outputs[0], outputs[1]} * kRegressedTurnDeg;
    choice.forward = std::clamp<double>(outputs[2], -1, 1);
    choice.right = std::clamp<double>(outputs[3], -1, 1);
    for (std::size_t button = 0; button < kButtons; ++button) {
        choice.scores[button] = std::clamp<double>(outputs[4 + button], 0, 1);
    }
    return choice;
}

}  // namespace sparring
