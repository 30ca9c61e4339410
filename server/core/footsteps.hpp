// Asking the walker for each footstep a little before it is due, and carrying it out.
//
// A question waits in the batch, with other matches' questions, until some match needs its answer. No answer depends
// on what else was in the batch or on when it ran.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "navigator.hpp"

namespace sparring {

// The graph's inputs, a row for each question.
struct WalkBatch {
    std::vector<WalkFeatures> features;
    std::vector<std::int64_t> styles;
    std::vector<Bins> last;
    std::vector<std::array<float, 3>> dice;
    std::vector<std::shared_ptr<std::optional<Bins>>> answers;
};

// Give each question its row of the graph's output, and empty the batch.
void answer(WalkBatch& batch, const std::vector<Bins>& bins);

inline bool is_waiting(const Navigator& bot) { return bot.steps.asked_from && !*bot.steps.answer; }

// Begin again from this view, with no memory.
void restart_steps(Navigator& bot, double yaw_deg);

// `frame_s` is how far ahead the view's next stroke may end.
void ask_if_due(Navigator& bot, WalkBatch& batch, double frame_s);
void take_answer(Navigator& bot, double view_yaw_deg);

// Over the coming tick, and at a time.
Vector stepping_velocity(const Navigator& bot);
double yaw_at(const Steps& steps, double time_s);

}  // namespace sparring
