#include "momentum.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace sparring {
namespace {

constexpr double kMemoryS = 4;
constexpr double kQuickestS = 0.03;
constexpr double kSlowestS = 0.4;
// What is assumed until a few changes of key have been felt, and its weight in (m/s) squared.
constexpr double kUsualS = 0.25;
constexpr double kUsualWeight = 20;

double late_frames(const Momentum& momentum, Cadence cadence) {
    return std::min(cadence.late_frames, static_cast<double>(momentum.asked.size() - 2));
}

}  // namespace

void learn_from(Momentum& momentum, Vector velocity, Cadence cadence) {
    const double late = late_frames(momentum, cadence);
    const auto newer = static_cast<std::size_t>(late);
    const Vector asked =
        momentum.asked[newer] + (momentum.asked[newer + 1] - momentum.asked[newer]) * (late - std::floor(late));
    const Vector gap = asked - momentum.velocity;
    const double kept = std::exp(-cadence.frame_s / kMemoryS);
    momentum.gained = kept * momentum.gained + dot(velocity - momentum.velocity, gap);
    momentum.gaps = kept * momentum.gaps + dot(gap, gap);
}

void note_keys(Momentum& momentum, Vector asked, Vector velocity) {
    std::copy_backward(momentum.asked.begin(), momentum.asked.end() - 1, momentum.asked.end());
    momentum.asked[0] = asked;
    momentum.velocity = velocity;
}

double sluggishness_s(const Momentum& momentum, Cadence cadence) {
    const double usual = kUsualWeight * (1 - std::exp(-cadence.frame_s / kUsualS));
    const double closed = std::clamp((momentum.gained + usual) / (momentum.gaps + kUsualWeight), 1e-3, 0.999);
    return std::clamp(-cadence.frame_s / std::log(1 - closed), kQuickestS, kSlowestS);
}

Motion after(Motion motion, Vector asked, double time_s, double sluggishness_s) {
    const Vector velocity = toward(motion.velocity, asked, time_s, sluggishness_s);
    return {motion.travelled + asked * time_s + (motion.velocity - velocity) * sluggishness_s, velocity};
}

Motion after_keys_in_flight(const Momentum& momentum, Vector velocity, Cadence cadence) {
    const double late = late_frames(momentum, cadence);
    Motion motion{{}, velocity};
    for (auto frame = static_cast<std::size_t>(std::ceil(late)); frame-- > 0;) {
        const double time_s = std::min(late - static_cast<double>(frame), 1.0) * cadence.frame_s;
        motion = after(motion, momentum.asked[frame], time_s, sluggishness_s(momentum, cadence));
    }
    return motion;
}

}  // namespace sparring
