#include "sampling.hpp"

#include <algorithm>
#include <cmath>

namespace sparring {
namespace {

constexpr double kMaxStepDeg = 70;  // a frame
constexpr double kMaxRawTurnSpread = 5;
constexpr double kMaxRawStepSpread = 7;
constexpr double kMaxIntentDeg = 60;
constexpr double kGuideNoiseDeg = 0.06;
constexpr double kGuideNoiseShare = 0.12;

// What each of a frame's dice decides. Seeded play depends on these numbers.
constexpr std::size_t kComponentDie = 0;
constexpr std::size_t kStillDice = 1;
constexpr std::size_t kSpreadDice = 3;
constexpr std::size_t kMoveDice = 5;
constexpr std::size_t kButtonDice = 7;
constexpr std::size_t kLapseDie = 12;
constexpr std::size_t kWobbleDice = 13;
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

// The values on each side of a skill, and how far it is from the first to the second.
std::array<double, 3> around(const BySkill& values, double skill) {
    const double place = std::clamp(skill, 0.0, 1.0) * static_cast<double>(values.size() - 1);
    const std::size_t below = std::min(static_cast<std::size_t>(place), values.size() - 2);
    return {values.at(below), values.at(below + 1), place - static_cast<double>(below)};
}

double between(const BySkill& values, double skill) {
    const auto [below, above, share] = around(values, skill);
    return below + (above - below) * share;
}

// What the dice chose for yaw or for pitch, on the squashed scale.
struct Draw {
    bool still = false;
    double mean = 0;
    double deviation = 0;
};

double spread_of(const float* component, std::size_t axis, double temperature, double max_raw_spread) {
    const double raw_spread = std::min<double>(component[5 + axis], max_raw_spread);
    return (1 + std::exp(raw_spread)) * std::exp(kMinLogSpread) * temperature;
}

Draw draw_axis(const float* component, std::size_t axis, double temperature, double max_raw_spread, const Dice& dice) {
    if (component[1 + axis] >= logistic(dice[kStillDice + axis])) {
        return Draw{true};
    }
    const double spread = spread_of(component, axis, temperature, max_raw_spread);
    return Draw{false, component[3 + axis], spread * bounded_normal(dice[kSpreadDice + axis])};
}

std::array<Draw, 2> draw_turn(const float* outputs, double temperature, double max_raw_spread, const Dice& dice) {
    const float* component =
        outputs + kComponentWidth * pick<kComponents>(outputs, kComponentWidth, dice[kComponentDie]);
    return {draw_axis(component, 0, temperature, max_raw_spread, dice),
            draw_axis(component, 1, temperature, max_raw_spread, dice)};
}

double limited_turn(double squashed) {
    return unsquash_turn(std::clamp(squashed, -kMaxSquashedTurn, kMaxSquashedTurn));
}

// Degrees for a unit of the squashed scale, at this turn.
double slope_at(double turn_deg) { return 3 * std::sqrt(turn_deg * turn_deg + kTurnKneeDeg * kTurnKneeDeg); }

double step_deg(const Draw& draw, double squashed_before) {
    if (draw.still) {
        return 0.0;
    }
    const double mean_deg = limited_turn(squashed_before + draw.mean);
    return std::clamp(mean_deg + slope_at(mean_deg) * draw.deviation, -kMaxStepDeg, kMaxStepDeg);
}

// Bayes' rule, with the wanted yaw as a noisy sight of the step's. Each component offers a turn, and staying still.
Angles guided_step(const TurnOutputs& outputs, Angles squashed_before, double temperature, double wanted_deg,
                   const Dice& dice) {
    const double noise = std::pow(kGuideNoiseDeg + kGuideNoiseShare * std::abs(wanted_deg), 2);
    std::array<float, 2 * kComponents> logits{};
    std::array<double, kComponents> means_deg{};
    std::array<double, kComponents> variances{};
    const auto log_likelihood = [&](double mean_deg, double variance) {
        return -0.5 * ((wanted_deg - mean_deg) * (wanted_deg - mean_deg) / variance + std::log(variance));
    };
    const double if_still = log_likelihood(0, noise);
    for (std::size_t each = 0; each < kComponents; ++each) {
        const float* component = &outputs[each * kComponentWidth];
        means_deg[each] = limited_turn(squashed_before.yaw + component[3]);
        const double spread_deg = slope_at(means_deg[each]) * spread_of(component, 0, 1, kMaxRawStepSpread);
        variances[each] = spread_deg * spread_deg;
        const float turning = component[0] - std::log1p(std::exp(std::min(component[1], 30.0F)));
        logits[2 * each] = turning + static_cast<float>(log_likelihood(means_deg[each], variances[each] + noise));
        logits[2 * each + 1] = turning + component[1] + static_cast<float>(if_still);
    }
    const std::size_t picked = pick<2 * kComponents>(logits.data(), 1, dice[kComponentDie]);
    const std::size_t each = picked / 2;
    const double trust = variances[each] / (variances[each] + noise);
    const double yaw_deg = means_deg[each] + trust * (wanted_deg - means_deg[each]) +
                           temperature * std::sqrt(trust * noise) * bounded_normal(dice[kSpreadDice]);
    const Draw pitch = draw_axis(&outputs[each * kComponentWidth], 1, temperature, kMaxRawStepSpread, dice);
    return {picked % 2 == 1 ? 0 : std::clamp(yaw_deg, -kMaxStepDeg, kMaxStepDeg),
            step_deg(pitch, squashed_before.pitch)};
}

}  // namespace

double drift_lapse(const Sampling& sampling, double lapse, double elapsed_s, bool first, const Dice& dice) {
    const double kept = first ? 0 : std::exp(-elapsed_s / sampling.lapse_s);
    return kept * lapse + std::sqrt(1 - kept * kept) * bounded_normal(dice[kLapseDie]);
}

Angles intend(const Sampling& sampling, const Sight& sight, const Style& style, double skill, double lapse) {
    if (!sight.has_target) {
        return {};
    }
    const bool keen = sight.visible || sight.urgent;
    const double situation = sight.height_deg / 8 * (keen ? 1 : sampling.hidden_factor) *
                             (sight.projectile ? sampling.projectile_factor : 1) * std::exp(sampling.lapse * lapse);
    const auto intent = [&](const BySkill& by_skill, double looseness, double error_deg, double patience) {
        const auto [worse_deg, better_deg, share] = around(by_skill, skill);
        const double goal_deg = worse_deg * std::pow(better_deg / worse_deg, share) * looseness * situation;
        const double times_goal = std::abs(error_deg) / goal_deg;
        return encode_intent(std::min(goal_deg * (times_goal > 1 ? std::pow(times_goal, patience) : 1), kMaxIntentDeg));
    };
    const double patience = keen ? between(sampling.patience, skill) * std::exp(-sight.sight_s / sampling.patience_s)
                                 : between(sampling.hidden_patience, skill);
    const double pitch_looseness = style.looseness.pitch * (sight.projectile ? sampling.projectile_pitch_share : 1);
    // Nobody who can see their enemy goes on looking at the sky.
    return {intent(sampling.yaw_deg, style.looseness.yaw, sight.error.yaw, patience),
            intent(sampling.pitch_deg, pitch_looseness, sight.error.pitch, keen ? 0 : patience)};
}

Angles sample_turn(const float* outputs, const Sampling& sampling, double skill, const Dice& dice) {
    const auto turn = [](const Draw& draw) { return draw.still ? 0 : limited_turn(draw.mean + draw.deviation); };
    const auto [yaw, pitch] = draw_turn(outputs, between(sampling.temperature, skill), kMaxRawTurnSpread, dice);
    return {turn(yaw), turn(pitch)};
}

Angles sample_step(const TurnOutputs& outputs, Angles squashed_before, const Sampling& sampling, double skill,
                   const Dice& dice, std::optional<double> wanted_yaw_deg) {
    const double temperature = between(sampling.temperature, skill);
    if (wanted_yaw_deg) {
        return guided_step(outputs, squashed_before, temperature, *wanted_yaw_deg, dice);
    }
    const auto [yaw, pitch] = draw_turn(outputs.data(), temperature, kMaxRawStepSpread, dice);
    return {step_deg(yaw, squashed_before.yaw), step_deg(pitch, squashed_before.pitch)};
}

Angles sample_wobble(const Dice& dice) {
    return {bounded_normal(dice[kWobbleDice]), bounded_normal(dice[kWobbleDice + 1])};
}

Keys sample_keys(const float* outputs, const Style& style, const Dice& dice) {
    constexpr std::size_t kLevels = kMoveLevels.size();
    Keys keys;
    keys.forward = kMoveLevels[pick<kLevels>(outputs, 1, dice[kMoveDice])];
    keys.right = kMoveLevels[pick<kLevels>(outputs + kLevels, 1, dice[kMoveDice + 1])];
    // A score is the button's probability blurred by logistic noise, so a threshold of one half presses it as often as
    // the model predicts. The bare probability would only ever repeat the last frame's button.
    for (std::size_t button = 0; button < kButtons; ++button) {
        const double logit = outputs[2 * kLevels + button] + style.button_bias[button];
        keys.scores[button] = 1 / (1 + std::exp(-(logit + logistic(dice[kButtonDice + button]))));
    }
    return keys;
}

void sample_moves(Keys& keys, const float* logits, const Leaning& leaning, const Dice& dice) {
    constexpr std::size_t kLevels = kMoveLevels.size();
    const auto own = [&](std::size_t axis, std::size_t level, double regressed) {
        return logits != nullptr ? logits[axis * kLevels + level] : -8 * std::abs(kMoveLevels[level] - regressed);
    };
    std::array<float, kLevels * kLevels> both{};
    for (std::size_t move = 0; move < both.size(); ++move) {
        const std::size_t forward = move / kLevels;
        const std::size_t right = move % kLevels;
        both[move] = static_cast<float>(own(0, forward, keys.forward) + own(1, right, keys.right) +
                                        leaning.moves[forward][right]);
    }
    const std::size_t move = pick<kLevels * kLevels>(both.data(), 1, dice[kMoveDice]);
    keys.forward = kMoveLevels[move / kLevels];
    keys.right = kMoveLevels[move % kLevels];
}

Angles regress_turn(const float* outputs) { return Angles{outputs[0], outputs[1]} * kRegressedTurnDeg; }

Keys regress_keys(const float* outputs) {
    Keys keys;
    keys.forward = std::clamp<double>(outputs[2], -1, 1);
    keys.right = std::clamp<double>(outputs[3], -1, 1);
    for (std::size_t button = 0; button < kButtons; ++button) {
        keys.scores[button] = std::clamp<double>(outputs[4 + button], 0, 1);
    }
    return keys;
}

}  // namespace sparring
