#include "stroke.hpp"

#include <algorithm>
#include <cmath>

namespace sparring {
namespace {

constexpr double kFadeFrames = 3;
constexpr double kCarriedOn = 0.5;  // how much of its change of speed the last step is expected to pass on
constexpr double kWobble = 1.5;     // which makes the speed change about as much within a step as between two

double bend_of(double before, double turn, double after, double wobble) {
    const double roughness = (std::abs(turn - before) + std::abs(after - turn)) / 2;
    const double most = 2 * std::abs(turn);  // any more, and the step would turn back
    return std::clamp((after - before) / 2 + kWobble * roughness * wobble, -most, most);
}

double nearest_count(double turn_deg, double count_deg) {
    // Not a half, so that a step of an odd number of counts parts the same way on every processor.
    return count_deg > 0 ? std::floor(turn_deg / count_deg + 0.499) * count_deg : turn_deg;
}

}  // namespace

Angles in_counts(Angles turn, Angles count_deg) {
    return {nearest_count(turn.yaw, count_deg.yaw), nearest_count(turn.pitch, count_deg.pitch)};
}

void bend(Stroke& stroke, Angles before, const std::array<Angles, kMaxSteps>& wobbles) {
    for (std::size_t step = 0; step < stroke.steps; ++step) {
        const Angles turn = stroke.turns[step];
        const Angles after = step + 1 < stroke.steps ? stroke.turns[step + 1] : turn + (turn - before) * kCarriedOn;
        stroke.bends[step] = {bend_of(before.yaw, turn.yaw, after.yaw, wobbles[step].yaw),
                              bend_of(before.pitch, turn.pitch, after.pitch, wobbles[step].pitch)};
        before = turn;
    }
}

Angles turned_after(const Stroke& stroke, double frames) {
    const auto steps = static_cast<double>(stroke.steps);
    Angles turned;
    for (std::size_t step = 0; step < stroke.steps; ++step) {
        const double share = std::clamp(frames * steps - static_cast<double>(step), 0.0, 1.0);
        turned = turned + stroke.turns[step] * share + stroke.bends[step] * (share * (share - 1) / 2);
    }
    if (frames > 1) {
        const double more_frames = kFadeFrames * (1 - std::exp((1 - frames) / kFadeFrames));
        turned = turned + stroke.turns[stroke.steps - 1] * (steps * more_frames);
    }
    return in_counts(turned, stroke.count_deg);
}

}  // namespace sparring
