#include "clock.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "values.hpp"

namespace sparring {
namespace {

// A longer gap counts as this one, which is far past any window. Times near tick 2^53 would not be exact.
constexpr std::int64_t kMaxGapTicks = 1U << 20U;

void check_order(const GameClock& clock, const Header& header) {
    if (header.replay && clock.replays_left == 0) {
        refuse("type", "at most " + std::to_string(kMaxReplayTicks) +
                           " ticks are replayed, all before the connection's first live one");
    }
    if (header.tick <= clock.last_tick) {
        throw StaleTick("tick: " + std::to_string(header.tick) + " is not after " + std::to_string(clock.last_tick) +
                        "; a game that restarts its count opens a new connection");
    }
    if (header.time_s && *header.time_s < clock.last_time_s) {
        refuse("time", describe(*header.time_s) + " is before the last tick's " + describe(clock.last_time_s));
    }
}

std::optional<std::int64_t> oldest_answer_after(const GameClock& clock, std::int64_t tick) {
    std::optional<std::int64_t> oldest;
    for (std::size_t age = 1; age <= std::min(clock.answers, clock.answered.size()); ++age) {
        const std::int64_t answered = clock.answered[(clock.answers - age) % clock.answered.size()];
        if (answered <= tick) {
            break;
        }
        oldest = answered;
    }
    return oldest;
}

}  // namespace

GameClock make_clock(double tick_s, int plan_ticks) {
    if (std::isnan(tick_s) || tick_s < kShortestTickS || tick_s > kLongestTickS || plan_ticks < 0 ||
        plan_ticks > kMaxPlanTicks) {
        throw std::invalid_argument("the tick's length or the plan's is out of range");
    }
    GameClock clock;
    clock.tick_s = tick_s;
    clock.plan_ticks = plan_ticks;
    return clock;
}

std::int64_t advance(GameClock& clock, Tick& tick) {
    const Header& header = tick.header;
    check_order(clock, header);
    const std::int64_t missing = header.tick - clock.last_tick - 1;
    const std::int64_t gap = clock.last_tick < 0 ? 0 : std::min(missing, kMaxGapTicks);
    clock.origin += missing - gap;
    clock.last_tick = header.tick;
    clock.last_time_s = header.time_s.value_or(clock.last_time_s);
    clock.replays_left = header.replay ? clock.replays_left - 1 : 0;

    Timing& timing = tick.timing;
    timing.tick = header.tick - clock.origin;
    timing.time_s = header.time_s.value_or(static_cast<double>(timing.tick) * clock.tick_s);
    timing.tick_s = clock.tick_s;
    timing.free_running = header.time_s.has_value();
    timing.plan_ticks = clock.plan_ticks;
    return gap;
}

bool starts_frame(const GameClock& clock, const Tick& tick) {
    return tick.timing.free_running || !clock.replayed_frame_tick ||
           tick.header.tick - *clock.replayed_frame_tick >= frame_stride(clock.tick_s);
}

// The oldest reply that the game has not seen sets a floor, and the one it follows a ceiling. They differ when ticks
// were dropped, and then the last estimate stands.
void estimate_lag(const GameClock& clock, Tick& tick) {
    const std::int64_t now = tick.header.tick;
    const std::int64_t applied = tick.header.applied_tick.value_or(now - 1);
    tick.timing.applied_tick = tick.timing.tick - (now - applied);
    tick.timing.lag = 0;
    if (const auto unseen = oldest_answer_after(clock, applied)) {
        const std::int64_t at_least = std::max<std::int64_t>(clock.lag, now - *unseen);
        tick.timing.lag = static_cast<int>(std::min<std::int64_t>({at_least, now - 1 - applied, clock.plan_ticks}));
    }
}

void answer(GameClock& clock, Tick& tick) {
    estimate_lag(clock, tick);
    clock.lag = tick.timing.lag;
    if (!tick.header.replay) {
        clock.answered[clock.answers++ % clock.answered.size()] = tick.header.tick;
    } else if (starts_frame(clock, tick)) {
        clock.replayed_frame_tick = tick.header.tick;
    }
}

}  // namespace sparring
