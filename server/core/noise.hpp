// Each bot's own randomness: a hash of its seed and its frame count, so that nothing else can change it.
#pragma once

#include <array>
#include <cstdint>

namespace sparring {

// One of 4,096 equally likely levels.
using Die = std::uint16_t;
using Dice = std::array<Die, 16>;

std::uint64_t split_mix_64(std::uint64_t counter);

// A frame's independent dice. It has four throws.
Dice roll(std::uint64_t seed, std::uint64_t frame, std::uint64_t throw_number = 0);

// Dice that have nothing to do with the model's, for one of the rules around it.
enum class Purpose : std::uint8_t { kPerception = 1, kLead, kTrigger, kIdling, kWalking, kRoaming, kPressing };
Dice roll_for(Purpose purpose, std::uint64_t seed, std::uint64_t count);

double uniform(Die die);
double logistic(Die die);

// Within 2.5 of zero: turns are drawn on a logarithmic scale, where a far tail would be a wild spin.
double bounded_normal(Die die);

}  // namespace sparring
