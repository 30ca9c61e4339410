// All the bots of one model, by slot.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "batch.hpp"
#include "bot.hpp"
#include "reply.hpp"
#include "tick.hpp"
#include "windows.hpp"

namespace sparring {

struct Pool {
    Model model;
    Windows* windows = nullptr;
    Batch* batch = nullptr;
    std::vector<Bot> bots;                // as far as the highest slot that has been spawned
    std::vector<Perception> perceptions;  // as far as the highest that has been sent actors
    Actions actions;                      // of the tick that was last ended
};

// Throws unless the model, the windows and the batch were made for one another.
Pool make_pool(const Model& model, Windows& windows, Batch& batch);

// The bot's ticks may ask for plans of up to `plan_ticks`.
void spawn(Pool& pool, std::size_t slot, std::uint64_t seed, int plan_ticks);
void configure(Pool& pool, std::size_t slot, const Controls& controls);

// Whether beginning this tick would add a frame to the batch.
bool needs_model(const Pool& pool, const Tick& tick);

// Have each bot of a tick with actors take them in, and choose its target. This comes before the tick begins.
void perceive(Pool& pool, Tick& tick);

// Begin a tick for one bot, which joins the batch if its frame is due.
void begin_tick(Pool& pool, const Row& row, const Timing& timing);

constexpr std::size_t kAllFrames = std::numeric_limits<std::size_t>::max();

// The same for a match's bots, until so many have joined. If that leaves some, it returns false, and the next call
// goes on with them.
bool begin_tick(Pool& pool, Tick& tick, std::size_t max_frames = kAllFrames);

// Once the model has run: give each bot in the batch its outputs, and empty it.
void end_frames(Pool& pool);

// End one bot's tick, and add its row to `pool.actions`; or end a match's, whose rows replace them.
void end_tick(Pool& pool, std::size_t slot, Id id, bool friend_in_danger = false);
void end_tick(Pool& pool, const Tick& tick);

}  // namespace sparring
