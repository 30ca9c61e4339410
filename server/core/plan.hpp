// Where a bot's view is to be on the coming ticks.
//
// A frame sets a course: a stroke from some tick on, fading once the frame is over. When replies are late the game
// will show the views already promised whatever is decided now, so a new course starts where those promises end. Plans
// that disagreed instead would look to the model like turns of its own, which it would amplify.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "geometry.hpp"
#include "stroke.hpp"
#include "timing.hpp"

namespace sparring {

// Under the contract's 89 even after rounding to float32 radians.
constexpr double kMaxPitchDeg = 88.999;

// A reply is kept for this many ticks after its plan has run out.
constexpr int kSpareReplies = 4;

// A stroke over `stride` ticks, from `start_view` at `start_tick`.
struct Course {
    std::int64_t start_tick = 0;
    std::int64_t stride = 1;
    Angles start_view;
    Stroke stroke;
};

// A view in a reply that the game may still be following. A bot with the longest plan keeps over a thousand.
struct Promise {
    float yaw = 0;
    float pitch = 0;
};

struct Plan {
    Course course;
    std::int64_t last_tick = 0;    // the newest one answered
    std::vector<Angles> reply;     // to that tick: 1 + plan_ticks views, for the next tick and those after it
    std::vector<Promise> earlier;  // a ring of the replies before it
    std::array<std::int64_t, kMaxPlanTicks + kSpareReplies> reply_ticks{};
};

void make_room(Plan& plan, int plan_ticks);

// Forget every promise, and hold this view.
void restart(Plan& plan, Angles view, std::int64_t tick);

struct Anchoring {
    Angles moved;       // how far the game's view was from the planned one
    Angles view_ahead;  // where the promises in flight end, and so where a new course would start
};

// Move the course onto the game's real view, unless the game is just following a late reply or rounding mouse counts,
// and write this tick's reply from it.
Anchoring anchor(Plan& plan, Angles view, const Timing& timing);

// Take a new course, and rewrite this tick's reply from where it starts.
void set_course(Plan& plan, const Course& course, const Timing& timing);

}  // namespace sparring
