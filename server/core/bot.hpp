// One bot, through one tick: begin_tick; if a frame is due, begin_frame, the model, and end_frame; then end_tick.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "controls.hpp"
#include "features.hpp"
#include "footwork.hpp"
#include "gaze.hpp"
#include "plan.hpp"
#include "presses.hpp"
#include "push.hpp"
#include "sampling.hpp"
#include "state.hpp"
#include "tick.hpp"
#include "timing.hpp"
#include "trigger.hpp"

namespace sparring {

// How a model gives its turn: by regression or from a mixture, a frame at a time, or as a stroke drawn by its hand.
enum class Output : std::uint8_t { kRegression, kMixture, kStroke };

// What playing a model takes from its bundle.
struct Model {
    Output output = Output::kMixture;
    double window_s = 0;
    Sampling sampling;
    std::array<bool, kButtons> has_button{};
    HandWeights hand;
    std::vector<std::vector<ButtonHabit>> button_habits;  // of each identity; empty if none has any
};

std::size_t output_width(const Model& model);

// A bot's pulls of the trigger, and how many of them the seeding rule began.
struct Pulls {
    std::uint64_t all = 0;
    std::uint64_t seeded = 0;
};

// All that starts afresh when a bot has been in no tick for longer than the model's window.
struct History {
    double time_s = kNever;  // of the last tick
    std::uint64_t frames = 0;
    std::int64_t frame_tick = 0;
    double frame_time_s = 0;
    Inputs inputs;                               // as they are to be by the frame's end
    Inputs earlier_inputs;                       // as they were before it
    std::array<std::uint8_t, kInputs> delays{};  // for how many of its ticks each stays as it was
    double fired = 0;                            // since the last frame
    TargetId firing_at_id;                       // whom the last frame saw
    double lapse = 0;
    Memory memory;
    Hand hand;
    Attention attention;
    Glimpse glimpse;
    Idling idling;
    double steep_heading_deg = 0;
    Push push;
    Approach approach;
    Lead lead;
    Trigger trigger;
};

// The tick in progress.
struct Current {
    Timing timing;
    bool visible = false;
    TargetId in_sight_id;  // which outlasts a short loss of it
    Angles view_ahead;
    double elapsed_s = 0;  // since the last frame
    double tick_s = 0;     // as measured, in a game with no fixed tick
    Sight sight;
    Angles aim;  // the view that would put the weapon on the aim point, at the last frame
    Angles recoil;
    double target_m = 0;  // these two only for a bot with a weapon or a team
    double floor_m = 0;
    bool has_footwork = false;
    std::optional<Guide> guide;
};

struct Bot {
    std::uint64_t seed = 0;
    Controls controls;
    History history;
    Current current;
    Plan plan;
    Pulls pulls;
    Footwork footwork;
    Holding holding;
    Fingers fingers;
};

inline double skill_of(const Bot& bot) { return skill_of(bot.controls); }

struct ModelInput {
    Features features{};
    Angles intent;
};

// Whether the bot would start afresh on this tick, and whether the model must step for it.
bool has_been_away(const Bot& bot, const Model& model, const Timing& timing);
bool frame_is_due(const Bot& bot, const Model& model, const Timing& timing);

void begin_tick(Bot& bot, const Model& model, const State& state, const Timing& timing);
ModelInput begin_frame(Bot& bot, const Model& model, const State& state, const Senses& senses);

// Set the bot on a new course, from where its promises end.
void end_frame(Bot& bot, const Model& model, const float* outputs);

// Press the buttons for which the bot has a habit, in place of the network. Returns the game's own that it holds.
OwnButtons press_by_habit(Bot& bot, const Model& model);

// The inputs to send. The views are the plan's `reply`.
Inputs end_tick(Bot& bot, bool friend_in_danger);

}  // namespace sparring
