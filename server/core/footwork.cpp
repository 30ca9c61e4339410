#include "footwork.hpp"

#include <algorithm>
#include <cmath>

namespace sparring {
namespace {

constexpr double kBraking = 0.7;  // of the distance that a body would coast, when its keys are reversed
constexpr double kDoubt = 0.3;    // of the distance that it could run while a reply is on its way
constexpr double kShotWidthM = 0.3;
constexpr double kJumpS = 0.85;
constexpr double kMarginM = 0.65;
constexpr double kSqueezeM = 0.15;  // given up on the way to cover, for doors
constexpr double kFear = 60;        // log odds, for the square of the margin that a move would take

// Keys that are down need room for another moment. Others need room to be held for a while, or they would chatter.
constexpr double kGoOnS = 0.09;
constexpr double kPressS = 0.18;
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

Vector on_floor(Vector ahead, double forward, double right) {
    return ahead * forward + Vector{ahead.y, -ahead.x, 0} * right;
}

Vector run(Vector keys, const Body& body) { return keys * (body.top_speed_m_s / std::max(length(keys), 1.0)); }

double worth(const Wish& wish, Vector keys) {
    const double size = length(keys);
    return dot(keys, wish.way) / (wish.direct ? std::max(size, 1.0) : 1) - (size > 0 ? wish.stillness : 0);
}

// A map cannot tell a wall from a drop. But an edge that lies across the line to an enemy in sight is no wall.
bool would_hit_wall(const Walls& walls, Vector shot, const Body& body) {
    const Vector to_enemy = level(body.enemy.value_or(body.feet) - body.feet);
    const double share = std::min(2 * length(shot) / std::max(length(to_enemy), 1e-6), 1.0);
    return room_m(walls, shot) < kShotWidthM && room_m(walls, to_enemy * share) >= 0;
}

// What any choice of keys starts from.
struct Outlook {
    const Walls& walls;
    Motion start;
    double sluggish_s;
    double margin_m;
};

double shortfall_m(const Outlook& outlook, Vector end) {
    return std::max(outlook.margin_m - room_m(outlook.walls, end), 0.0);
}

// Where the body could be brought to rest, after asking for this velocity for so long.
double shortfall_after_m(const Outlook& outlook, Vector asked, double time_s) {
    if (outlook.walls.count == 0) {
        return 0;
    }
    const Motion motion = after(outlook.start, asked, time_s, outlook.sluggish_s);
    return shortfall_m(outlook, motion.travelled + motion.velocity * (kBraking * outlook.sluggish_s));
}

Leaning weigh_keys(const Outlook& outlook, const Wish& wish, const Body& body, const Stride& stride, Vector ahead) {
    const Vector held = run(on_floor(ahead, stride.held.forward, stride.held.right), body);
    const bool led = length(wish.way) > 0 || shortfall_after_m(outlook, held, kPressS) > 0 ||
                     shortfall_after_m(outlook, held * -1, kPressS) > 0;
    const double steadiness = led && stride.held_s < kPressS && length(held) > 0 ? kSteadiness : 0;

    Leaning leaning;
    for (std::size_t forward = 0; forward < kMoveLevels.size(); ++forward) {
        for (std::size_t right = 0; right < kMoveLevels.size(); ++right) {
            const Vector keys = on_floor(ahead, kMoveLevels[forward], kMoveLevels[right]);
            const bool same = kMoveLevels[forward] == stride.held.forward && kMoveLevels[right] == stride.held.right;
            const double short_m = shortfall_after_m(outlook, run(keys, body), same ? kGoOnS : kPressS);
            leaning.moves[forward][right] = worth(wish, keys) + (same ? steadiness : 0) - kFear * short_m * short_m;
        }
    }
    if (stride.would_jump) {
        leaning.may_jump = wish.stillness == 0 && shortfall_m(outlook, outlook.start.travelled + held * kJumpS) == 0 &&
                           shortfall_m(outlook, outlook.start.travelled + outlook.start.velocity * kJumpS) == 0;
        leaning.may_jump_any = leaning.may_jump && outlook.walls.count == 0;
    }
    return leaning;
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
    if (body.in_sight) {  // at other times a route may have had the keys
        learn_from(footwork.momentum, body.velocity, stride.cadence);
    }
    const Motion start = after_keys_in_flight(footwork.momentum, body.velocity, stride.cadence);
    const double sluggish_s = sluggishness_s(footwork.momentum, stride.cadence);
    const bool retreating = is_retreating(tactics, body);
    const double doubt_m = kDoubt * body.top_speed_m_s * stride.cadence.late_frames * stride.cadence.frame_s;
    const double margin_m = kMarginM + doubt_m + (tactics.ground ? tactics.ground->margin_m : 0);
    const double splash_m = weapon && body.in_sight ? splash_reach_m(*weapon) : 0;

    Walls walls;
    const auto footing = tactics.ground ? find_footing(*tactics.ground, body.feet) : std::nullopt;
    if (footing) {
        const double ahead_s = stride.would_jump ? kJumpS : kPressS + sluggish_s;
        const double reach_m = length(start.travelled) + body.top_speed_m_s * ahead_s + margin_m;
        find_walls(walls, *tactics.ground, *footing,
                   std::max({reach_m, splash_m + kShotWidthM, retreating ? kEscapeReachM : 0}));
    } else if (body.walls) {
        outline(walls, *body.walls, body.yaw_deg);
    }
    const Wish wish = retreating ? wish_to_retreat(footwork.intentions, tactics, body, footing, walls, stride.time_s)
                                 : wish_to_fight(footwork.intentions, tactics, weapon, body);
    const Outlook outlook{walls, start, sluggish_s, margin_m - (wish.direct ? kSqueezeM : 0)};

    const Vector ahead = direction({stride.yaw_deg, 0});
    footwork.faces_wall = splash_m > 0 && would_hit_wall(walls, ahead * splash_m, body);
    return weigh_keys(outlook, wish, body, stride, ahead);
}

void take_keys(Footwork& footwork, const Stride& stride, double forward, double right) {
    const Vector keys = on_floor(direction({stride.yaw_deg, 0}), forward, right);
    note_keys(footwork.momentum, run(keys, footwork.body), footwork.body.velocity);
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
