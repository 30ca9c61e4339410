#include "legs.hpp"

#include <algorithm>
#include <cmath>

#include "state.hpp"

namespace sparring {
namespace {

constexpr double kMemoryS = 6;
constexpr double kQuickS = 0.04;  // the time constant that a body is brought to
constexpr double kMostGain = 3.5;
// Smaller gaps are lost in rounding, and larger ones meet a limit on acceleration that no asking can lift.
constexpr double kLeastGapMS = 0.15;
constexpr double kMostGapMS = 1.5;

constexpr double kHeldS = 0.1;    // the least time for which keys stay as they are
constexpr double kSlackS = 0.12;  // at full speed: how far keys may fall behind a slow walk, or run ahead of it

Steering relative(Vector share, double yaw_deg) {
    const Vector ahead = turned(share, -yaw_deg);
    return {ahead.x + 0.0, 0.0 - ahead.y};
}

// One that is down stays so a little longer, or it would chatter.
double key_for(double share, double before) {
    return std::abs(share) > (share * before > 0 ? 0.2 : 0.5) ? std::copysign(1.0, share) : 0;
}

}  // namespace

void feel_legs(Legs& legs, Vector moved, double elapsed_s, const Timing& timing) {
    const Vector velocity = length(moved) < kTeleportMS * elapsed_s ? level(moved) / elapsed_s : Vector{};
    const Vector gap =
        legs.asked[std::min(static_cast<std::size_t>(timing.lag), legs.asked.size() - 1)] - legs.velocity;
    if (length(gap) > kLeastGapMS && length(gap) < kMostGapMS && length(velocity) > 0 &&
        elapsed_s < 1.5 * timing.tick_s) {
        const double kept = 1 - elapsed_s / kMemoryS;
        legs.closed = kept * legs.closed + std::clamp(dot(velocity - legs.velocity, gap) / dot(gap, gap), 0.0, 1.0);
        legs.gaps = kept * legs.gaps + 1;
    }
    legs.velocity = velocity;
}

Steering to_axes(Legs& legs, Vector wanted, double top_m_s, double yaw_deg, double tick_s) {
    const double closes = std::max(legs.closed / legs.gaps, 0.01);
    const double gain = std::clamp((1 - std::exp(-tick_s / kQuickS)) / closes, 1.0, kMostGain);
    Vector asked = wanted + (wanted - legs.expected) * (gain - 1);
    if (length(wanted) == 0 && length(legs.expected) < 0.3) {
        asked = {};
    }
    asked = asked * (top_m_s / std::max(length(asked), top_m_s));
    legs.expected = legs.expected + (asked - legs.expected) * closes;
    std::copy_backward(legs.asked.begin(), legs.asked.end() - 1, legs.asked.end());
    legs.asked[0] = asked;
    return relative(asked / top_m_s, yaw_deg);
}

Steering to_keys(Legs& legs, Vector wanted, double top_m_s, double yaw_deg, double time_s, double tick_s) {
    const double speed = length(wanted) / top_m_s;
    const bool moving = legs.keys.forward != 0 || legs.keys.right != 0;
    legs.behind_s = std::clamp(legs.behind_s + (speed - (moving ? 1 : 0)) * tick_s, -kSlackS, kSlackS);
    Steering keys;
    if (speed > 0.95 || (speed > 0.05 && (moving ? legs.behind_s > -kSlackS : legs.behind_s >= kSlackS))) {
        const Steering axes = relative(wanted / length(wanted), yaw_deg);
        keys = {key_for(axes.forward, legs.keys.forward), key_for(axes.right, legs.keys.right)};
    }
    if ((keys.forward != legs.keys.forward || keys.right != legs.keys.right) && time_s - legs.changed_s >= kHeldS) {
        legs.keys = keys;
        legs.changed_s = time_s;
    }
    return legs.keys;
}

}  // namespace sparring
