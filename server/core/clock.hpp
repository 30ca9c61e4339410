// A match's time, which is the game's and never the server's, and how late its replies are.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <stdexcept>

#include "tick.hpp"
#include "timing.hpp"

namespace sparring {

// The longest window, 2 s, at 128 Hz.
constexpr int kMaxReplayTicks = 256;

struct StaleTick : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct GameClock {
    double tick_s = 1.0 / kFrameRate;
    int plan_ticks = 0;
    std::int64_t origin = 0;  // the game's number for tick 0 of a Timing
    std::int64_t last_tick = -1;
    double last_time_s = -std::numeric_limits<double>::infinity();
    int replays_left = kMaxReplayTicks;
    std::optional<std::int64_t> replayed_frame_tick;
    std::array<std::int64_t, kMaxPlanTicks + 1> answered{};  // a ring of the newest live ticks that were answered
    std::size_t answers = 0;
    int lag = 0;
};

GameClock make_clock(double tick_s, int plan_ticks);

// Accept a tick as the newest and give it its Timing but for the lag, or throw. Returns how many were left out before
// it.
std::int64_t advance(GameClock& clock, Tick& tick);

// Whether the model would step on this replayed tick. Those between frames need no batch of their own.
bool starts_frame(const GameClock& clock, const Tick& tick);

// Work out how many views would be in flight if the tick were answered now.
void estimate_lag(const GameClock& clock, Tick& tick);

// The tick is being answered now: settle its lag.
void answer(GameClock& clock, Tick& tick);

}  // namespace sparring
