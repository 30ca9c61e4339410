// A frame's turn, as up to three steps of equal length. At up to 105 Hz each is one of the game's ticks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "geometry.hpp"

namespace sparring {

constexpr std::size_t kMaxSteps = 3;

// No recording shows a hand at over 77 Hz, so a faster game's ticks follow a curve through two steps a frame.
inline std::size_t steps_in(std::int64_t stride) {
    return stride <= static_cast<std::int64_t>(kMaxSteps) ? static_cast<std::size_t>(stride) : 2;
}

struct Stroke {
    std::size_t steps = 1;
    std::array<Angles, kMaxSteps> turns{};  // in degrees
    std::array<Angles, kMaxSteps> bends{};  // how much each one's speed grows from its start to its end
    Angles count_deg;                       // unless this is zero, the view moves in whole counts of it
};

// The nearest whole number of counts, or the turn as it is if a count is zero.
Angles in_counts(Angles turn, Angles count_deg);

// Make the speed change within each step, and not only between them. `before` is the turn of the step before.
// A smooth curve would leave all of a hand's unsteadiness between the steps, so each bend has some unit `wobbles`.
void bend(Stroke& stroke, Angles before, const std::array<Angles, kMaxSteps>& wobbles);

// How far the view has turned after so many frames. Past the first, the last step's speed fades.
Angles turned_after(const Stroke& stroke, double frames);

}  // namespace sparring
