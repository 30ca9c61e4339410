#include "weapon.hpp"

#include <algorithm>
#include <cmath>

namespace sparring {
namespace {

constexpr double kTakeInS = 0.15;
constexpr double kTakeInSlowlyS = 0.8;  // as of any climb, so that a jump is not led into the sky
constexpr double kMisjudgementS = 1.5;
constexpr double kLongestFlightS = 4;
// The model's view trails a steady runner by about the first, and by the second more at skill 0.
constexpr double kTrailingS = 0.035;
constexpr double kBeginnersTrailingS = 0.2;

constexpr double kFriendWidthM = 0.7;  // half of it, with room for the spread of a weapon
constexpr double kFriendMovesS = 0.15;

struct Flight {
    double pitch_deg = 0;
    double time_s = 0;
    bool reaches = true;
};

// The lower of the two arcs to a point, or the one that goes furthest.
Flight flight_to(Vector point, double speed_m_s, double gravity_m_s2) {
    const double level_m = length(level(point));
    const double fall = gravity_m_s2 / (speed_m_s * speed_m_s);
    const double spare = 1 - fall * (fall * level_m * level_m + 2 * point.z);
    const double rise_m = (fall * level_m * level_m + 2 * point.z) / (1 + std::sqrt(std::max(spare, 0.0)));
    const double aimed_m = spare < 0 ? std::max(point.z, 0.0) + level_m : rise_m;
    return {std::atan2(aimed_m, level_m) * kDegreesPerRadian, std::hypot(aimed_m, level_m) / speed_m_s, spare >= 0};
}

void take_in(Lead& lead, const Sight& sight, double elapsed_s, const Dice& dice) {
    const Vector seen = sight.target_velocity;
    // With a guess for the speed, only a steady run is worth leading.
    const Vector at_first = sight.projectile ? Vector{} : level(seen);
    const Vector known = sight.same_target ? lead.velocity : at_first;
    lead.velocity = toward(known, seen, elapsed_s, sight.projectile ? kTakeInSlowlyS : kTakeInS);
    lead.velocity.z = toward(known, seen, elapsed_s, kTakeInSlowlyS).z;
    const double kept = sight.same_target ? std::exp(-elapsed_s / kMisjudgementS) : 0;
    const Angles fresh{bounded_normal(dice[0]), bounded_normal(dice[1])};
    lead.misjudgement = lead.misjudgement * kept + fresh * std::sqrt(1 - kept * kept);
}

}  // namespace

void lead_target(Lead& lead, Sight& sight, const Weapon& weapon, double skill, double elapsed_s, const Dice& dice) {
    take_in(lead, sight, elapsed_s, dice);
    const Vector offset = direction({0, sight.bearing.pitch}) * sight.distance_m;
    const double trailing_s = kTrailingS + kBeginnersTrailingS * (1 - skill);
    Vector point = offset;
    Flight flight;
    for (int round = 0; round < 4; ++round) {
        flight = flight_to(point, weapon.speed_m_s.value_or(1), weapon.gravity_m_s2);
        point = offset + lead.velocity * std::min(flight.time_s, kLongestFlightS);
    }
    lead.distance_m = length(point);
    lead.reachable = flight.reaches;

    // A beginner allows too little, and by an amount that keeps changing.
    const double clumsiness = 1 - skill;
    const auto share = [&](double misjudgement) {
        return 1 - 0.35 * clumsiness * clumsiness + (0.03 + 0.35 * clumsiness) * misjudgement;
    };
    const Angles allowance{bearing_of(point + lead.velocity * trailing_s).yaw * share(lead.misjudgement.yaw),
                           (flight.pitch_deg - sight.bearing.pitch) * share(lead.misjudgement.pitch)};
    sight.bearing = sight.bearing + allowance;
    sight.error = wrap(sight.error + allowance);
}

bool is_ill_advised(const Weapon& weapon, const Shot& shot) {
    if (weapon.range_m && shot.target_m > *weapon.range_m) {
        return true;
    }
    if (weapon.splash_m <= 0) {
        return false;
    }
    const double safe_m = splash_reach_m(weapon);
    const bool into_floor = shot.way.pitch < -std::atan2(shot.floor_m, safe_m) * kDegreesPerRadian;
    return into_floor || std::min(shot.target_m, shot.impact_m) < safe_m;
}

bool endangers_friend(const Actors& actors, Id own_id, double team, Vector eye, const Shot& shot, double splash_m) {
    const Vector way = direction(shot.way);
    const auto in_the_way = [&](Vector offset, double height_m) {
        const double along_m = dot(offset, way);
        const Vector miss = way * along_m - offset;
        const bool on_line = length(level(miss)) < kFriendWidthM && std::abs(miss.z) < height_m / 2 + kFriendWidthM / 2;
        return (on_line && along_m > 0 && along_m < shot.impact_m) ||
               (splash_m > 0 && length(way * shot.impact_m - offset) < splash_m + kFriendWidthM);
    };
    return std::any_of(actors.begin(), actors.end(), [&](const Actor& actor) {
        const Vector offset = actor.position - eye;
        const double height_m = sent_or(actor.height, kDefaultHeightM);
        return actor.id != own_id && is_friend(actor, team) &&
               (in_the_way(offset, height_m) ||
                in_the_way(offset + sent_or(actor.velocity, Vector{}) * kFriendMovesS, height_m));
    });
}

}  // namespace sparring
