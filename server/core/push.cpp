#include "push.hpp"

#include <algorithm>
#include <cmath>

namespace sparring {
namespace {

constexpr double kLargestDeg = 4;
// A game that ignores the bot's turns seems to push against every one, and that must not pile up.
constexpr double kMostOwedDeg = 8;
constexpr double kQuickestPullS = 0.07;
constexpr double kSlowestPullS = 0.35;
constexpr double kUsualS = 0.5;

}  // namespace

void feel_push(Push& push, Sight& sight, bool fighting, double skill, double elapsed_s) {
    const Angles pushed = length(push.since_frame) < kLargestDeg ? push.since_frame : Angles{};
    if (!fighting || length(pushed) + length(push.owed) + length(push.usual) < 1e-3) {
        push = {};
        return;
    }
    push.since_frame = {};
    push.owed = push.owed + pushed;
    push.owed = push.owed * (kMostOwedDeg / std::max(length(push.owed), kMostOwedDeg));
    sight.error = sight.error + push.owed - push.usual;

    const double pull_s = kSlowestPullS + (kQuickestPullS - kSlowestPullS) * skill;
    push.pull = push.owed * (std::exp(-elapsed_s / pull_s) - 1);
    push.usual = push.owed + (push.usual - push.owed) * std::exp(-elapsed_s / kUsualS);
    push.owed = push.owed + push.pull;
}

}  // namespace sparring
