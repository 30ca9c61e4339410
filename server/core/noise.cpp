#include "noise.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "geometry.hpp"

namespace sparring {
namespace {

constexpr Die kLevels = 4096;

std::array<double, kLevels> normal_levels() noexcept {
    std::array<double, kLevels> levels{};
    for (Die die = 0; die < kLevels; ++die) {
        double x = 0;
        for (int step = 0; step < 16; ++step) {  // Newton's method on the distribution function
            x -= (std::erfc(-x / std::sqrt(2.0)) / 2 - uniform(die)) * std::sqrt(2 * kPi) * std::exp(x * x / 2);
        }
        levels[die] = std::clamp(x, -2.5, 2.5);
    }
    return levels;
}

const std::array<double, kLevels> kNormalLevels = normal_levels();

}  // namespace

std::uint64_t split_mix_64(std::uint64_t counter) {
    std::uint64_t bits = counter * 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
}

Dice roll(std::uint64_t seed, std::uint64_t frame, std::uint64_t throw_number) {
    Dice dice{};
    for (std::size_t die = 0; die < dice.size(); ++die) {
        const std::uint64_t word = split_mix_64((seed << 33U) + (throw_number << 31U) + (frame << 2U) + 1 + die / 4);
        dice[die] = static_cast<Die>((word >> (16 * (die % 4) + 4)) % kLevels);
    }
    return dice;
}

Dice roll_for(Purpose purpose, std::uint64_t seed, std::uint64_t count) {
    return roll(split_mix_64((seed << 8U) + static_cast<std::uint64_t>(purpose)), count);
}

double uniform(Die die) { return (die + 0.5) / kLevels; }

double logistic(Die die) { return std::log(uniform(die) / (1 - uniform(die))); }

double bounded_normal(Die die) { return kNormalLevels[die % kLevels]; }

}  // namespace sparring
