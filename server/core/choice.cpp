#include "choice.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace sparring {
namespace {

constexpr double kStillInSightS = 0.5;
constexpr double kLatelyS = 2;
constexpr double kLeastStayS = 0.6;
constexpr double kAnswerS = 0.15;  // from a hit to turning on whoever made it

// Any enemy of a higher rank comes before any of a lower one.
enum class Rank : std::uint8_t { kOutOfSight, kInSight, kJustChosen, kAttacker };

double flag(bool value) { return value ? 1 : 0; }

bool has_hurt(const Contact& contact, double time_s) { return time_s - contact.hurt_s < kLatelyS; }

double appeal_in_sight(const Contact& contact, Vector offset, Vector forward, bool current, double time_s) {
    return -1.5 * std::log(2 + degrees_between(forward, offset)) - 0.8 * std::log(1 + length(offset)) +
           1.0 * flag(has_hurt(contact, time_s)) + 0.5 * flag(time_s - contact.heard_s < kLatelyS) + 3 * flag(current);
}

// The freshest news, and the nearest.
double appeal_out_of_sight(const Contact& contact, Vector offset, bool current, double time_s) {
    return contact.placed_s - time_s - 0.5 * std::log(1 + length(offset)) + 1.5 * flag(current);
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
        std::pair score{Rank::kOutOfSight, 0.0};
        if (in_sight) {
            const bool just_chosen = current && time_s - perception.chosen_s < kLeastStayS;
            score = {just_chosen ? Rank::kJustChosen : Rank::kInSight,
                     appeal_in_sight(contact, offset, forward, current, time_s)};
        } else {
            score.second = appeal_out_of_sight(contact, offset, current, time_s);
        }
        if (has_hurt(contact, time_s) && (current || time_s - contact.hurting_since_s >= kAnswerS + reaction_s)) {
            score = {Rank::kAttacker, in_sight ? 100 + score.second : score.second};
        }
        if (best == nullptr || score > best_score) {
            best = &contact;
            best_score = score;
        }
    }
    return best;
}

}  // namespace sparring
