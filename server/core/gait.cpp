#include "gait.hpp"

#include <algorithm>
#include <cmath>

namespace sparring {
namespace {

constexpr double kKneeDeg = 8;
constexpr std::int64_t kStraightBin = kBins / 2;
constexpr double kBinsToFullSpeed = 50;
constexpr std::array kMemories{0.125, 0.03};  // the share of each running mean that a footstep replaces

std::int64_t angle_bin(double angle_deg) {
    const std::int64_t bin = std::llround(kKneeDeg * std::asinh(angle_deg / kKneeDeg));
    return kStraightBin + std::clamp(bin, -kStraightBin, kStraightBin);
}

std::int64_t speed_bin(double speed) {
    return std::min<std::int64_t>(std::llround(speed * kBinsToFullSpeed), kBins - 1);
}

double angle_in(std::int64_t bin, double place) {
    return kKneeDeg * std::sinh((static_cast<double>(bin - kStraightBin) + place) / kKneeDeg);
}

}  // namespace

Bins bins_of(const Footstep& step) {
    return {angle_bin(step.turn_deg), speed_bin(step.speed), angle_bin(step.swerve_deg)};
}

Footstep footstep_in(const Bins& bins, const Footstep& before, const Dice& dice) {
    const auto place = [&](std::size_t die) { return 0.7 * (uniform(dice[die]) - 0.5); };
    const auto [turn, speed, swerve] = bins;
    Footstep step{turn == kStraightBin ? 0 : angle_in(turn, place(3))};
    if (speed > 0) {
        step.speed =
            (static_cast<double>(speed) + (speed == speed_bin(before.speed) ? 0 : place(4) / 2)) / kBinsToFullSpeed;
        step.swerve_deg = angle_in(swerve, place(5));
    }
    return step;
}

void take(Gait& gait, const Footstep& step) {
    const auto lasted = [](bool holds, double so_far_s) { return holds ? so_far_s + kFootstepS : 0; };
    gait.standing_s = lasted(speed_bin(step.speed) == 0, gait.standing_s);
    gait.staring_s = lasted(std::abs(step.turn_deg) < 0.5, gait.staring_s);
    gait.even_s = lasted(std::abs(step.speed - gait.last[0].speed) < 0.035, gait.even_s);
    gait.fastest = std::max(step.speed, 0.995 * gait.fastest);
    gait.yaw_deg = wrap(gait.yaw_deg + step.turn_deg);
    gait.heading_deg = wrap(gait.heading_deg + step.swerve_deg);
    std::copy_backward(gait.last.begin(), gait.last.end() - 1, gait.last.end());
    gait.last[0] = step;
    ++gait.steps;
    const Vector velocity = turned({step.speed, 0, 0}, gait.heading_deg);
    const Vector look = turned({1, 0, 0}, gait.yaw_deg);
    for (std::size_t memory = 0; memory < kMemories.size(); ++memory) {
        const double share = std::max(kMemories[memory], 1 / static_cast<double>(gait.steps));
        const auto update = [&](auto& mean, auto latest) { mean = mean + (latest - mean) * share; };
        update(gait.speeds[memory], step.speed);
        update(gait.turning_deg[memory], std::abs(step.turn_deg));
        update(gait.velocities[memory], velocity);
        update(gait.looks[memory], look);
    }
}

Footstep footstep_to(const Gait& gait, Vector velocity, double turn_deg) {
    const double speed = length(level(velocity));
    if (speed_bin(speed) == 0) {
        return {turn_deg, 0, 0};
    }
    return {turn_deg, speed, wrap(bearing_of(velocity).yaw - gait.heading_deg)};
}

}  // namespace sparring
