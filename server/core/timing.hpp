// A game's ticks and the model's frames.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace sparring {

// The model steps about this often. Turns are measured in degrees a frame at this rate, whatever a frame really lasts.
constexpr int kFrameRate = 30;
constexpr int kMaxPlanTicks = 32;
constexpr std::int64_t kMaxTick = std::uint64_t{1} << 53U;
constexpr double kShortestTickS = 1e-3;
constexpr double kLongestTickS = 0.1;
constexpr double kNever = -std::numeric_limits<double>::infinity();  // the time of what has not happened

// The whole number of ticks from one frame to the next.
inline std::int64_t frame_stride(double tick_s) {
    return static_cast<std::int64_t>(std::max(std::nearbyint(1 / (tick_s * kFrameRate)), 1.0));
}

// A tick's place in its game's time.
struct Timing {
    std::int64_t tick = 0;
    double time_s = 0;
    double tick_s = 1.0 / kFrameRate;
    bool free_running = false;      // the game has no fixed tick, so `tick_s` is only a first guess
    int lag = 0;                    // how many of the coming ticks' views are already in flight; at most `plan_ticks`
    std::int64_t applied_tick = 0;  // the reply that the game was following; it matters only with a lag
    int plan_ticks = 0;             // views in a reply beyond the next one
};

}  // namespace sparring
