#include "footwork.hpp"

#include <algorithm>
#include <cmath>

namespace sparring {
namespace {

// A game's physics are unknown. These allow for a body that takes about a third of a second to stop from a run.
constexpr double kBrakingS = 0.15;
constexpr double kJumpS = 0.85;
constexpr double kMarginM = 0.65;
constexpr double kSqueezeM = 0.15;  // given up on the way to cover, for doors
constexpr double kFear = 60;        // log odds, for the square of the margin that a move would take

// Keys that are down need room for another moment. Others need room to be held for a while, or they would chatter.
constexpr double kGoOnS = 0.05;
constexpr double kPressS = 0.14;
constexpr double kSteadiness = 2.5;  // log odds, for keys that have been held for less than that

// The outline through the points that the game's rays reached.
void outline(Walls& found, const WallDistances& distances_m, double yaw_deg) {
    const auto reached = [&](std::size_t ray) {
        const double aside_deg = 360.0 * static_cast<double>(ray) / kWallRays;
        return direction({yaw_deg - aside_deg, 0}) * std::max(distances_m[ray % kWallRays], 0.02);
    };
    for (found.count = 0; found.count < kWallRays; ++found.count) {
        found.walls[found.count] = {reached(found.count + 1), reached(found.count)};
    }
}

bool is_analog(const Tactics& tactics) {
    return tactics.movement ? tactics.movement == Movement::kAnalog : tactics.ground != nullptr;
}

}  // namespace

bool needs_footwork(const Tactics& tactics, const std::optional<Weapon>& weapon, const State& state,
                    const Senses& senses) {
    return tactics.ground || tactics.stance || tactics.preferred_range_m || senses.walls || !std::isnan(state.health) ||
           (weapon && (weapon->range_m || weapon->splash_m > 0));
}

Leaning lean(Footwork& footwork, const Tactics& tactics, const std::optional<Weapon>& weapon, const Stride& stride) {
    const Body& body = footwork.body;
    const bool retreating = is_retreating(tactics, body);
    const double margin_m = kMarginM + (tactics.ground ? tactics.ground->margin_m : 0);
    const Vector coasted = body.velocity * (kBrakingS + stride.committed_s);
    const double leap_s = kJumpS + stride.committed_s;

    Walls walls;
    const auto footing = tactics.ground ? find_footing(*tactics.ground, body.feet) : std::nullopt;
    if (footing) {
        const double way_m =
            stride.would_jump ? body.top_speed_m_s * leap_s : length(coasted) + body.top_speed_m_s * kPressS;
        find_walls(walls, *tactics.ground, *footing, std::max(way_m + margin_m, retreating ? kWayReachM : 0));
    } else if (body.walls) {
        outline(walls, *body.walls, body.yaw_deg);
    }
    const Wish wish = retreating ? wish_to_retreat(footwork.intentions, tactics, body, footing, walls, stride.time_s)
                                 : wish_to_fight(footwork.intentions, tactics, weapon, body);

    const Vector ahead = direction({stride.yaw_deg, 0});
    const auto on_floor = [&](double forward, double right) {
        return ahead * forward + Vector{ahead.y, -ahead.x, 0} * right;
    };
    const auto run = [&](Vector keys) { return keys * (body.top_speed_m_s / std::max(length(keys), 1.0)); };
    const double wanted_m = margin_m - (wish.direct ? kSqueezeM : 0);
    const auto shortfall_m = [&](Vector end) { return std::max(wanted_m - room_m(walls, end), 0.0); };
    const Vector held = on_floor(stride.held.forward, stride.held.right);
    const bool led =
        length(wish.way) > 0 || shortfall_m(coasted + run(held) * kPressS) > 0 || shortfall_m(run(held) * -kPressS) > 0;

    Leaning leaning;
    for (std::size_t forward = 0; forward < kMoveLevels.size(); ++forward) {
        for (std::size_t right = 0; right < kMoveLevels.size(); ++right) {
            const Vector keys = on_floor(kMoveLevels[forward], kMoveLevels[right]);
            const bool same = kMoveLevels[forward] == stride.held.forward && kMoveLevels[right] == stride.held.right;
            const double short_m = shortfall_m(coasted + run(keys) * (same ? kGoOnS : kPressS));
            const double wished = dot(wish.direct ? run(keys) / body.top_speed_m_s : keys, wish.way);
            const double steady = same && led && stride.held_s < kPressS && length(keys) > 0 ? kSteadiness : 0;
            leaning.moves[forward][right] =
                wished + steady - (length(keys) > 0 ? wish.stillness : 0) - kFear * short_m * short_m;
        }
    }
    if (stride.would_jump) {
        leaning.may_jump =
            wish.stillness == 0 && shortfall_m(body.velocity * leap_s) + shortfall_m(run(held) * leap_s) == 0;
        leaning.may_jump_any = leaning.may_jump && walls.count == 0;
    }
    return leaning;
}

Inputs to_axes(const Tactics& tactics, Inputs inputs) {
    if (tactics.movement == Movement::kKeys) {
        inputs.forward = std::round(inputs.forward);
        inputs.right = std::round(inputs.right);
    } else if (is_analog(tactics)) {
        const double size = std::max(std::hypot(inputs.forward, inputs.right), 1.0);
        inputs.forward /= size;
        inputs.right /= size;
    }
    return inputs;
}

Inputs to_levels(const Tactics& tactics, Inputs inputs) {
    if (is_analog(tactics)) {
        const auto nearest = [](double axis) {
            return std::abs(axis) > 0.6 ? std::round(axis) : std::round(2 * axis) / 2;
        };
        inputs.forward = nearest(inputs.forward);
        inputs.right = nearest(inputs.right);
    }
    return inputs;
}

}  // namespace sparring
