#include "perception.hpp"

#include <algorithm>
#include <cmath>

#include "choice.hpp"
#include "noise.hpp"

namespace sparring {
namespace {

// The time to notice an enemy is the sum of these. The model's own delay comes on top.
constexpr double kNoticeS = 0.05;
constexpr double kNoticeAtEdgeS = 0.4;  // growing with the square of the angle
constexpr double kNoticeSAMetre = 0.005;
constexpr double kNoticeSpread = 0.2;  // of its logarithm, between sightings

constexpr double kSameSightingS = 0.5;
constexpr double kMemoryS = 5;
constexpr double kCoastS = 1;  // a lost enemy is expected to go on about this long
constexpr double kVelocityS = 0.08;
constexpr double kHalfWidthM = 0.3;

constexpr double kStartleS = 0.15;  // from a noise or a hit to acting on it
constexpr double kPlacedAgainS = 0.6;
constexpr double kGuessDeg = 10;
constexpr double kGuessShare = 0.2;  // of the distance
constexpr double kSameBurstS = 2;

// One observer on one tick.
struct Moment {
    const Observer& observer;
    const State& state;
    Vector forward;
    double time_s;
    double elapsed_s;
};

Dice draw(Perception& perception, const Observer& observer) {
    return roll_for(Purpose::kPerception, observer.seed, perception.draws++);
}

double sensed_s(const Contact& contact) { return std::max({contact.in_view_s, contact.heard_s, contact.hurt_s}); }

void forget(Perception& perception, const Moment& now, const Actors& actors) {
    for (Contact& contact : perception.contacts) {
        if (contact.id == kNobody) {
            continue;
        }
        const auto place = place_of(actors, contact.id);
        if (!place || is_friend(actors[*place], now.observer.team) || now.time_s - sensed_s(contact) > kMemoryS ||
            now.state.events.died > 0) {
            contact = {};
        }
    }
}

// In a crowd, a bot keeps track of its target, of whoever hurt it, and of the nearest.
Contact* contact_with(Perception& perception, const Moment& now, const Actor& actor, bool hurt) {
    Contact* least = nullptr;
    double least_m = hurt ? 0 : length(actor.position - now.state.eye);
    for (Contact& contact : perception.contacts) {
        if (contact.id == actor.id) {
            return &contact;
        }
    }
    for (Contact& contact : perception.contacts) {
        const double as_far_as_m = length(contact.glimpsed - now.state.eye) + 20 * (now.time_s - sensed_s(contact));
        const bool kept = contact.id != kNobody &&
                          (contact.id == perception.target_id || (!hurt && now.time_s - contact.hurt_s < kSameBurstS));
        if (!kept && as_far_as_m > least_m) {
            least = &contact;
            least_m = as_far_as_m;
        }
    }
    if (least != nullptr) {
        *least = {};
        least->id = actor.id;
        least->glimpsed = actor.position;
        least->is_bot = actor.is_bot > 0;
    }
    return least;
}

// From 0 at the crosshair to 1 at the edge of the field of view.
double eccentricity(const Moment& now, const Actor& actor) {
    const Vector offset = actor.position - now.state.eye;
    const double body_deg = std::min(kHalfWidthM / std::max(length(offset), 1e-6) * kDegreesPerRadian, 45.0);
    return std::max(degrees_between(now.forward, offset) - body_deg, 0.0) / (now.observer.field_of_view_deg / 2);
}

void follow_motion(Contact& contact, const Moment& now, const Actor& actor) {
    const double elapsed_s = now.time_s - contact.in_view_s;
    if (elapsed_s > kSameSightingS) {
        contact.velocity = {};
    } else if (const Vector moved = actor.position - contact.glimpsed; length(moved) < kTeleportMS * elapsed_s) {
        contact.velocity = toward(contact.velocity, moved / elapsed_s, elapsed_s, kVelocityS);
    }
    contact.velocity = sent_or(actor.velocity, contact.velocity);
    contact.glimpsed = actor.position;
    contact.in_view_s = now.time_s;
}

void look_at(Perception& perception, Contact& contact, const Moment& now, const Actor& actor, double aside) {
    if (now.time_s - contact.in_view_s > kSameSightingS) {
        contact.noticing = 0;
        contact.slowness = std::exp(kNoticeSpread * bounded_normal(draw(perception, now.observer)[0]));
    }
    follow_motion(contact, now, actor);
    if (const auto skill = now.observer.skill) {
        const double surprise_s =
            kNoticeAtEdgeS * aside * aside + kNoticeSAMetre * length(actor.position - now.state.eye);
        const double expected = now.time_s >= contact.aware_from_s ? 0.4 : 1;
        contact.noticing += now.elapsed_s / ((kNoticeS + surprise_s * expected) * (1.6 - *skill) * contact.slowness);
    } else {
        contact.noticing = 1;
    }
    if (contact.noticing >= 1) {
        contact.position = actor.position;
        contact.height_m = actor.height;
        contact.placed_s = contact.seen_s = now.time_s;
        contact.aware_from_s = std::min(contact.aware_from_s, now.time_s);
    }
}

// A noise or a hit gives a rough place, and no more often than a person could take one in.
void guess_place(Perception& perception, Contact& contact, const Moment& now, const Actor& actor) {
    if (now.time_s - contact.placed_s < kPlacedAgainS) {
        return;
    }
    const Dice dice = draw(perception, now.observer);
    const Vector offset = actor.position - now.state.eye;
    const Vector guess = turned(offset, kGuessDeg * bounded_normal(dice[0]));
    contact.position = now.state.eye + guess * std::exp(kGuessShare * bounded_normal(dice[1]));
    contact.velocity = {};
    contact.height_m = actor.height;
    contact.placed_s = now.time_s;
    const double startle_s = now.observer.skill ? kStartleS * std::exp(kNoticeSpread * bounded_normal(dice[2])) : 0;
    contact.aware_from_s = std::min(contact.aware_from_s, now.time_s + startle_s + now.observer.reaction_s);
}

void sense(Perception& perception, const Moment& now, const Actor& actor, bool clear, bool heard) {
    const bool hurt = now.state.hurt_by == actor.id;
    const double aside = clear ? eccentricity(now, actor) : 2;
    Contact* contact = aside <= 1 || heard || hurt ? contact_with(perception, now, actor, hurt) : nullptr;
    if (contact == nullptr) {
        return;
    }
    if (aside <= 1) {
        look_at(perception, *contact, now, actor, aside);
    }
    if (heard || hurt) {
        guess_place(perception, *contact, now, actor);
    }
    if (heard) {
        contact->heard_s = now.time_s;
    }
    if (hurt) {
        contact->hurting_since_s = now.time_s - contact->hurt_s > kSameBurstS ? now.time_s : contact->hurting_since_s;
        contact->hurt_s = now.time_s;
    }
}

void aim_at(State& state, const Contact& contact, double time_s) {
    const bool visible = contact.seen_s == time_s;
    state.target_id = {contact.id};
    state.target = expected_position(contact, time_s);
    state.target_velocity = contact.velocity;
    state.target_height = contact.height_m;
    state.visible = visible ? 1 : 0;
    if (!visible) {
        state.target_velocity = level(contact.velocity) * std::exp((contact.placed_s - time_s) / kCoastS);
    }
}

}  // namespace

Vector expected_position(const Contact& contact, double time_s) {
    const double coasted_s = kCoastS * (1 - std::exp((contact.placed_s - time_s) / kCoastS));
    return contact.position + level(contact.velocity) * coasted_s;
}

void perceive(Perception& perception, const Observer& observer, Row& row, const Tick& tick) {
    State& state = row.state;
    const double time_s = tick.timing.time_s;
    const double elapsed_s = std::min(time_s - perception.time_s, std::max(tick.timing.tick_s, kLongestTickS / 2));
    const Moment now{observer, state, direction(state.view), time_s, elapsed_s};
    perception.time_s = time_s;

    for (std::size_t place = 0; place < tick.actors.size(); ++place) {
        const Actor& actor = tick.actors[place];
        if (actor.id == state.hurt_by) {
            perception.hurt_by_a_bot = actor.is_bot > 0;
        }
        if (actor.id != row.id && !is_friend(actor, observer.team)) {
            sense(perception, now, actor, row.senses.sees[place], row.senses.hears[place]);
        }
    }
    forget(perception, now, tick.actors);
    row.kill_was_of_a_bot = perception.fought_a_bot;
    row.death_was_by_a_bot = perception.hurt_by_a_bot;

    if (state.target_id == kNoTarget) {
        if (const Contact* chosen = choose_target(perception, state.eye, now.forward, observer.reaction_s)) {
            aim_at(state, *chosen, time_s);
            row.senses.perceived = true;
        }
    }
    if (state.target_id.actor != perception.target_id) {
        perception.chosen_s = time_s;
    }
    if (const auto place = place_of(tick.actors, state.target_id.actor)) {
        perception.fought_a_bot = tick.actors[*place].is_bot > 0;
    }
    row.target_id = perception.target_id = state.target_id.actor;
}

}  // namespace sparring
