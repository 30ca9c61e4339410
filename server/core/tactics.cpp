#include "tactics.hpp"

#include <algorithm>
#include <cmath>

namespace sparring {
namespace {

constexpr double kEyeM = 1.6;
constexpr double kHurtBelow = 0.35;
constexpr double kWellAbove = 0.5;
constexpr double kLongestHidingS = 10;  // or in a game with no healing, two hurt bots would never finish
constexpr double kSlowestTopSpeedMS = 3;
constexpr double kTopSpeedMemoryS = 8;

constexpr double kKeepRange = 3.5;
constexpr double kGoThere = 7;
constexpr double kStandStill = 5;

constexpr double kLookAheadS = 0.17;
constexpr double kPostM = 1.5;
constexpr double kArmsLengthM = 3;  // any nearer, and nobody can follow a moving enemy
constexpr double kCloseRangeM = 6;
constexpr double kSafeRangeM = 25;
constexpr double kReplanS = 0.8;

Vector unit(Vector way) { return level(way) / std::max(length(level(way)), 1e-6); }

struct Band {
    double near_m = kArmsLengthM;
    double far_m = -kNever;
};

Band range_band(const Tactics& tactics, const std::optional<Weapon>& weapon) {
    if (const auto preferred_m = tactics.preferred_range_m) {
        return {0.95 * *preferred_m, 1.08 * *preferred_m};
    }
    Band band;
    if (weapon) {
        band.far_m = weapon->range_m ? 0.75 * *weapon->range_m : band.far_m;
        band.near_m = std::min(kArmsLengthM + 1.5 * weapon->splash_m, (weapon->splash_m > 0 ? 0.9 : 0.6) * band.far_m);
    }
    if (tactics.stance == Stance::kPush) {
        band.far_m = std::min(band.far_m, std::max(kCloseRangeM, 1.2 * band.near_m));
    }
    return band;
}

Wish keep_range(const Body& body, Vector enemy, Band band) {
    const Vector offset = enemy - (body.feet + Vector{0, 0, kEyeM / 2} + body.velocity * kLookAheadS);
    const double distance_m = length(offset);
    const double amiss_m = distance_m - std::clamp(distance_m, band.near_m, band.far_m);
    return {unit(offset) * (kKeepRange * std::clamp(amiss_m / (0.5 + 0.05 * distance_m), -1.0, 1.0))};
}

Wish hold_post(const Body& body, Vector post) {
    const Vector offset = level(post - body.feet - body.velocity * kLookAheadS);
    const double strayed_m = length(offset) - kPostM;
    if (strayed_m <= 0) {
        return {{}, body.enemy ? 0 : kStandStill};
    }
    return {unit(offset) * (kGoThere * std::min(strayed_m, 1.0)), 0, true};
}

}  // namespace

Vector feet_of(const State& state) { return sent_or(state.feet, state.eye - Vector{0, 0, kEyeM}); }

void feel_body(Body& body, const Frame& frame, const Senses& senses) {
    const State& state = frame.state;
    const Vector feet = feet_of(state);
    const Vector velocity = level(sent_or(state.velocity, (feet - body.feet) / frame.elapsed_s));
    body.velocity = length(velocity) < kTeleportMS ? velocity : Vector{};
    body.top_speed_m_s = std::max({body.top_speed_m_s * std::exp(-frame.elapsed_s / kTopSpeedMemoryS),
                                   length(body.velocity), kSlowestTopSpeedMS});
    body.feet = feet;
    body.hidden_s =
        state.health >= body.health && body.hurt ? body.hidden_s + (state.visible > 0 ? 0 : frame.elapsed_s) : 0;
    body.health = state.health;
    body.hurt = state.health < (body.hurt ? kWellAbove : kHurtBelow);
    body.walls = senses.walls;
    body.yaw_deg = state.view.yaw;
    body.enemy = is_somebody(state.target_id) ? std::optional{state.target} : std::nullopt;
    body.in_sight = state.visible > 0;
}

bool is_retreating(const Tactics& tactics, const Body& body) {
    return tactics.stance == Stance::kRetreat ||
           (body.hurt && body.hidden_s < kLongestHidingS && tactics.stance != Stance::kPush);
}

Wish wish_to_retreat(Intentions& intentions, const Tactics& tactics, const Body& body,
                     const std::optional<Footing>& footing, const Walls& walls, double time_s) {
    intentions.post.reset();
    if (!body.enemy) {
        return {{}, kStandStill};
    }
    const double safe_m = std::max(kSafeRangeM, 1.5 * tactics.preferred_range_m.value_or(0));
    if (footing) {
        if (body.in_sight && time_s - intentions.planned_s > kReplanS) {
            intentions.way = find_cover(*tactics.ground, *footing, *body.enemy);
            intentions.planned_s = time_s;
        }
        const auto ahead = follow(intentions.way, *footing, walls);
        if (ahead && (intentions.way.to_cover || length(*body.enemy - body.feet) < safe_m)) {
            return {unit(*ahead) * (intentions.way.to_cover ? kGoThere : kKeepRange), 0, intentions.way.to_cover};
        }
    }
    return body.in_sight ? keep_range(body, *body.enemy, {safe_m}) : Wish{{}, kStandStill};
}

Wish wish_to_fight(Intentions& intentions, const Tactics& tactics, const std::optional<Weapon>& weapon,
                   const Body& body) {
    if (tactics.stance == Stance::kHold && !(tactics.preferred_range_m && body.enemy)) {
        intentions.post = intentions.post.value_or(body.feet);
        return hold_post(body, *intentions.post);
    }
    intentions.post.reset();
    return body.enemy ? keep_range(body, *body.enemy, range_band(tactics, weapon)) : Wish{};
}

}  // namespace sparring
