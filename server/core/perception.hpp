// What a bot knows of its enemies: only what a person in its place would have seen, heard or felt.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "state.hpp"
#include "tick.hpp"
#include "timing.hpp"

namespace sparring {

constexpr double kDefaultFieldOfViewDeg = 110;

// An enemy that has been in view, been heard or done harm. Its times are the game's, of the last such moment.
struct Contact {
    Id id = kNobody;
    Vector position;  // as believed at `placed_s`
    Vector velocity;
    double height_m = kUnsent;
    double placed_s = kNever;
    double aware_from_s = -kNever;  // before this, the bot does not act on it
    double noticing = 0;            // grows while it is in view; at 1 it is seen
    double slowness = 1;            // of this sighting's noticing
    double in_view_s = kNever;
    Vector glimpsed;  // where it was then
    double seen_s = kNever;
    double heard_s = kNever;
    double hurt_s = kNever;
    double hurting_since_s = kNever;
    bool is_bot = false;
};

struct Perception {
    std::array<Contact, 12> contacts{};
    double time_s = kNever;
    Id target_id = kNobody;
    double chosen_s = kNever;
    std::uint64_t draws = 0;
    bool fought_a_bot = false;  // whether its last target, and the last who hurt it, were the match's own bots
    bool hurt_by_a_bot = false;
};

struct Observer {
    std::optional<double> team;
    double field_of_view_deg = kDefaultFieldOfViewDeg;
    std::optional<double> skill;  // a recorded person has none: their delays are in their own play
    double reaction_s = 0;
    std::uint64_t seed = 0;
};

// Take in the row's senses. Unless it names a target, choose one and fill in the target's columns.
void perceive(Perception& perception, const Observer& observer, Row& row, const Tick& tick);

// Where the bot takes a contact to be by now.
Vector expected_position(const Contact& contact, double time_s);

}  // namespace sparring
