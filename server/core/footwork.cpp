#include "footwork.hpp"

#include <algorithm>
#include <cmath>

namespace sparring {
namespace {

constexpr double kEyeM = 1.6;
constexpr double kHurtBelow = 0.35;
constexpr double kWellAbove = 0.5;
constexpr double kSlowestTopSpeedMS = 3;
constexpr double kTopSpeedMemoryS = 8;

// A game's physics are unknown. These allow for a body that takes about a third of a second to stop from a run.
constexpr double kBrakingS = 0.17;
constexpr double kPressS = 0.08;
constexpr double kJumpS = 0.85;
constexpr double kMarginM = 0.7;
constexpr double kFear = 60;  // log odds, for the square of the margin that a move would take

// Log odds for a step in the wished direction. A held key outweighs the others by about 4.
constexpr double kKeepRange = 3.5;
constexpr double kBackOff = 4;
constexpr double kRunForCover = 7;
constexpr double kStandStill = 5;

constexpr double kPostM = 1.5;
constexpr double kCloseRangeM = 4;
constexpr double kReplanS = 0.8;
constexpr double kWayReachM = 4;

struct Wish {
    Vector way;  // its length is its weight
    double stillness = 0;
};

Vector unit(Vector way) { return level(way) / std::max(length(level(way)), 1e-6); }

struct Band {
    double near_m = 0;
    double far_m = -kNever;
};

Band range_band(const Tactics& tactics, const std::optional<Weapon>& weapon) {
    if (const auto preferred_m = tactics.preferred_range_m) {
        return {0.92 * *preferred_m, 1.08 * *preferred_m};
    }
    Band band;
    if (weapon) {
        band.far_m = weapon->range_m ? 0.75 * *weapon->range_m : band.far_m;
        band.near_m = std::min(weapon->splash_m > 0 ? 1.5 * weapon->splash_m + 3 : 0, 0.9 * band.far_m);
    }
    if (tactics.stance == Stance::kPush) {
        band.far_m = std::min(band.far_m, std::max(kCloseRangeM, 1.2 * band.near_m));
    }
    return band;
}

Wish keep_range(const Body& body, Vector enemy, Band band) {
    const Vector offset = enemy - (body.feet + Vector{0, 0, kEyeM / 2} + body.velocity * kBrakingS);
    const double distance_m = length(offset);
    const double amiss_m = distance_m - std::clamp(distance_m, band.near_m, band.far_m);
    return {unit(offset) * (kKeepRange * std::clamp(amiss_m / (0.5 + 0.05 * distance_m), -1.0, 1.0))};
}

Wish hold_post(const Body& body, Vector post) {
    const Vector offset = level(post - body.feet - body.velocity * kBrakingS);
    const double strayed_m = length(offset) - kPostM;
    if (strayed_m <= 0) {
        return {{}, body.enemy ? 0 : kStandStill};
    }
    return {unit(offset) * (kRunForCover * std::min(strayed_m, 1.0))};
}

Wish retreat(Footwork& footwork, const Tactics& tactics, const std::optional<Footing>& footing, const Walls& walls,
             double time_s) {
    const Body& body = footwork.body;
    const bool exposed = body.enemy && body.in_sight;
    if (footing && body.enemy) {
        if (exposed && time_s - footwork.planned_s > kReplanS) {
            footwork.way = find_cover(*tactics.ground, *footing, *body.enemy);
            footwork.planned_s = time_s;
        }
        if (const auto ahead = follow(footwork.way, *footing, walls)) {
            return {unit(*ahead) * kRunForCover};
        }
    }
    return exposed ? Wish{unit(body.feet - *body.enemy) * kBackOff} : Wish{{}, kStandStill};
}

Wish wish_of(Footwork& footwork, const Tactics& tactics, const std::optional<Weapon>& weapon) {
    const Body& body = footwork.body;
    if (tactics.stance == Stance::kHold && !(tactics.preferred_range_m && body.enemy)) {
        footwork.post = footwork.post.value_or(body.feet);
        return hold_post(body, *footwork.post);
    }
    footwork.post.reset();
    return body.enemy ? keep_range(body, *body.enemy, range_band(tactics, weapon)) : Wish{};
}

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

Vector feet_of(const State& state) { return sent_or(state.feet, state.eye - Vector{0, 0, kEyeM}); }

void feel_body(Body& body, const Frame& frame, const Senses& senses) {
    const State& state = frame.state;
    const Vector feet = feet_of(state);
    const Vector moved = level(feet - body.feet) / frame.elapsed_s;
    const Vector velocity = level(sent_or(state.velocity, moved));
    body.velocity = length(velocity) < kTeleportMS ? velocity : Vector{};
    body.top_speed_m_s = std::max({body.top_speed_m_s * std::exp(-frame.elapsed_s / kTopSpeedMemoryS),
                                   length(body.velocity), kSlowestTopSpeedMS});
    body.feet = feet;
    body.hurt = state.health < (body.hurt ? kWellAbove : kHurtBelow);
    body.walls = senses.walls;
    body.yaw_deg = state.view.yaw;
    body.enemy = is_somebody(state.target_id) ? std::optional{state.target} : std::nullopt;
    body.in_sight = state.visible > 0;
}

bool is_retreating(const Tactics& tactics, const Body& body) {
    return tactics.stance == Stance::kRetreat || (body.hurt && tactics.stance != Stance::kPush);
}

Leaning lean(Footwork& footwork, const Tactics& tactics, const std::optional<Weapon>& weapon, double yaw_deg,
             double committed_s, double time_s, bool would_jump) {
    const Body& body = footwork.body;
    const bool retreating = is_retreating(tactics, body);
    const double margin_m = kMarginM + (tactics.ground ? tactics.ground->margin_m : 0);
    const Vector coasted = body.velocity * (kBrakingS + committed_s);
    const Vector leapt = body.velocity * (kJumpS + committed_s);
    const double step_m = body.top_speed_m_s * kPressS;

    Walls walls;
    const auto footing = tactics.ground ? find_footing(*tactics.ground, body.feet) : std::nullopt;
    if (footing) {
        const double reach_m = length(would_jump ? leapt : coasted) + step_m + margin_m;
        find_walls(walls, *tactics.ground, *footing, std::max(reach_m, retreating ? kWayReachM : 0));
    } else if (body.walls) {
        outline(walls, *body.walls, body.yaw_deg);
    }
    if (retreating) {
        footwork.post.reset();
    }
    const Wish wish =
        retreating ? retreat(footwork, tactics, footing, walls, time_s) : wish_of(footwork, tactics, weapon);

    Leaning leaning;
    leaning.may_jump = !would_jump || (wish.stillness == 0 && room_m(walls, leapt) > margin_m + step_m);
    const Vector ahead = direction({yaw_deg, 0});
    const Vector rightward{ahead.y, -ahead.x, 0};
    for (std::size_t forward = 0; forward < kMoveLevels.size(); ++forward) {
        for (std::size_t right = 0; right < kMoveLevels.size(); ++right) {
            const Vector keys = ahead * kMoveLevels[forward] + rightward * kMoveLevels[right];
            const Vector way = keys / std::max(length(keys), 1.0);
            const double shortfall_m = std::max(margin_m - room_m(walls, coasted + way * step_m), 0.0);
            leaning.moves[forward][right] =
                dot(way, wish.way) - (length(way) > 0 ? wish.stillness : 0) - kFear * shortfall_m * shortfall_m;
        }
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
