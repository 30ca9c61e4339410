// One tick of one match, from its checked columns to its reply.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "state.hpp"
#include "timing.hpp"
#include "world.hpp"

namespace sparring {

// A whole message is refused. The text is for the client.
struct BadMessage : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Header {
    bool replay = false;
    std::int64_t tick = 0;
    std::optional<double> time_s;
    std::optional<std::int64_t> applied_tick;
};

// Where a walker would have the view by the end of the coming frame.
struct Guide {
    double yaw_deg = 0;
    double slack_deg = 0;  // within which the hand may rest
};

struct Column;

// A bot that is left out of its tick: for a value, or with no column because it is not spawned.
struct Fault {
    Id id = 0;
    const Column* column = nullptr;
    double value = 0;
};

struct Row {
    Id id = 0;
    std::size_t slot = 0;
    State state;
    Senses senses;
    // What perception made of those. Only it can tell a person from one of the match's own bots.
    Id target_id = kNobody;
    bool kill_was_of_a_bot = false;
    bool death_was_by_a_bot = false;
    OwnButtons own_buttons = 0;  // those that a person held, by their places in the tick's `button_names`
    std::optional<Guide> guide = std::nullopt;
    std::optional<Fault> bad_id = std::nullopt;  // while the tick is read: a number in its columns of ids that is none
};

// A client that never reads its replies must not make them grow without end.
constexpr std::size_t kMaxCarriedFaults = 256;

// It is filled again and again, and keeps its room.
struct Tick {
    Header header;
    Timing timing;
    std::vector<Row> rows;
    std::vector<Row> people;
    bool has_walls = false;
    bool has_actors = false;
    Actors actors;
    std::vector<std::string> button_names;
    std::vector<Fault> faults;
    bool binary = true;                             // how it was encoded, and so how its reply is
    double arrived_s = 0;                           // by the server's clock
    double first_arrived_s = 0;                     // of the oldest tick merged into it
    std::int64_t skipped = 0;                       // how many were
    std::size_t begun = 0;                          // rows, while it is between two batches
    std::vector<std::pair<Id, std::size_t>> index;  // room for sorting its ids
};

// Make room for a match of this many, so that its ticks allocate nothing.
void reserve(Tick& tick, std::size_t members);

// Let `newer` stand for `older` too: each bot's newest state, with its events ORed, and with what it heard and
// who hurt it in either. A bot whose newest state is at fault is left out.
void merge(Tick& newer, const Tick& older);

}  // namespace sparring
