// The walker's footsteps: what it chooses eight times a second, and what it remembers of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "geometry.hpp"
#include "noise.hpp"

namespace sparring {

constexpr double kFootstepS = 0.125;

struct Footstep {
    double turn_deg = 0;    // of the view
    double speed = 0;       // as a share of the highest that the walker learned
    double swerve_deg = 0;  // of the direction in which it moves
};

// Each of those is drawn from bins. Angles' are a degree wide near zero, and wider far from it.
constexpr std::int64_t kBins = 61;
constexpr std::int64_t kNoBin = kBins;
using Bins = std::array<std::int64_t, 3>;

Bins bins_of(const Footstep& step);

// Somewhere in those bins. A speed that stays in its bin stays as it was.
Footstep footstep_in(const Bins& bins, const Footstep& before, const Dice& dice);

struct Gait {
    std::uint64_t steps = 0;
    double yaw_deg = 0;
    double heading_deg = 0;
    std::array<Footstep, 4> last{};  // newest first
    // Running means, over about one second and about four.
    std::array<double, 2> speeds{};
    std::array<double, 2> turning_deg{};
    std::array<Vector, 2> velocities{};
    std::array<Vector, 2> looks{};
    double fastest = 0;  // lately
    double standing_s = 0;
    double staring_s = 0;
    double even_s = 0;  // at one speed
};

inline Gait fresh_gait(double yaw_deg) { return {0, yaw_deg, yaw_deg}; }

void take(Gait& gait, const Footstep& step);

// The footstep that would give this velocity, in shares of the highest speed.
Footstep footstep_to(const Gait& gait, Vector velocity, double turn_deg);

}  // namespace sparring
