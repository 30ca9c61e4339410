#include "choice.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace sparring {
namespace {

// Log odds, as `sparring fit-targets` finds them in the Counter-Strike fights. Nearness stands for threat: those fights
// show no pull toward an enemy who is shooting or closing in.
constexpr double kAngleWeight = -1.65;
constexpr double kDistanceWeight = -1.84;
constexpr double kHurtWeight = 1.98;
// Not fitted: beyond having the crosshair on a target, the players show no measurable loyalty to it.
constexpr double kStayInSight = 3.5;
constexpr double kStayOutOfSight = 1.5;

constexpr double kStillInSightS = 0.5;
constexpr double kLatelyS = 2;
constexpr double kLeastStayS = 0.6;
constexpr double kAnswerS = 0.15;  // from a hit to turning on whoever made it

// Any enemy of a higher rank comes before any of a lower one. So a new noise draws a bot from a long-lost enemy.
enum class Rank : std::uint8_t { kRemembered, kLatelyPlaced, kInSight, kJustChosen, kAttacker, kAttackerInSight };

double flag(bool value) { return value ? 1 : 0; }

bool has_hurt(const Contact& contact, double time_s) { return time_s - contact.hurt_s < kLatelyS; }

double appeal(const Contact& contact, Vector offset, Vector forward, double time_s) {
    return kAngleWeight * std::log(2 + degrees_between(forward, offset)) +
           kDistanceWeight * std::log(1 + length(offset)) + kHurtWeight * flag(has_hurt(contact, time_s));
}

}  // namespace

const Contact* choose_target(const Perception& perception, Vector eye, Vector forward, double reaction_s) {
    const double time_s = perception.time_s;
    const Contact* best = nullptr;
    std::pair<Rank, double> best_score;
    for (const Contact& contact : perception.contacts) {
        if (time_s < contact.aware_from_s) {
            continue;
        }
        const bool current = contact.id == perception.target_id;
        const bool in_sight = time_s - contact.seen_s <= (current ? kStillInSightS : 0);
        const Vector offset = expected_position(contact, time_s) - eye;
        Rank rank = time_s - contact.placed_s < kLatelyS ? Rank::kLatelyPlaced : Rank::kRemembered;
        if (has_hurt(contact, time_s) && (current || time_s - contact.hurting_since_s >= kAnswerS + reaction_s)) {
            rank = in_sight ? Rank::kAttackerInSight : Rank::kAttacker;
        } else if (in_sight) {
            rank = current && time_s - perception.chosen_s < kLeastStayS ? Rank::kJustChosen : Rank::kInSight;
        }
        const double stay = flag(current) * (in_sight ? kStayInSight : kStayOutOfSight);
        const std::pair score{rank, appeal(contact, offset, forward, time_s) + stay};
        if (best == nullptr || score > best_score) {
            best = &contact;
            best_score = score;
        }
    }
    return best;
}

}  // namespace sparring
