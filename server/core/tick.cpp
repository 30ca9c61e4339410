#include "tick.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sparring {
namespace {

constexpr std::size_t kAtFault = std::numeric_limits<std::size_t>::max();

void index_by_id(Tick& tick) {
    tick.index.clear();
    for (std::size_t row = 0; row < tick.rows.size(); ++row) {
        tick.index.emplace_back(tick.rows[row].id, row);
    }
    for (const Fault& fault : tick.faults) {
        tick.index.emplace_back(fault.id, kAtFault);
    }
    std::sort(tick.index.begin(), tick.index.end());
}

// The bot's row or kAtFault, if the tick named it.
std::optional<std::size_t> find(const Tick& tick, Id id) {
    const auto found = std::lower_bound(tick.index.begin(), tick.index.end(), std::pair{id, std::size_t{0}});
    return found != tick.index.end() && found->first == id ? std::optional{found->second} : std::nullopt;
}

// A held trigger stands for a shot, where the game does not report shots.
double shot(const State& state) { return sent_or(state.events.fired, state.inputs.buttons[kFire]); }

// fmax passes over a column that was not sent.
Events either(const State& a, const State& b) {
    return {std::fmax(shot(a), shot(b)), std::fmax(a.events.hit, b.events.hit), std::fmax(a.events.kill, b.events.kill),
            std::fmax(a.events.died, b.events.died)};
}

}  // namespace

void reserve(Tick& tick, std::size_t members) {
    tick.rows.reserve(members);
    tick.people.reserve(members);
    tick.faults.reserve(members);
    tick.index.reserve(members);
}

void merge(Tick& newer, const Tick& older) {
    index_by_id(newer);
    for (const Row& row : older.rows) {
        const auto found = find(newer, row.id);
        if (!found) {
            Senses& senses = newer.rows.emplace_back(row).senses;
            senses.sees = carry_over(senses.sees, older.actors, newer.actors);
            senses.hears = carry_over(senses.hears, older.actors, newer.actors);
        } else if (*found != kAtFault) {
            State& state = newer.rows[*found].state;
            state.events = either(state, row.state);
            state.hurt_by = state.hurt_by.value_or(kNobody) != kNobody ? state.hurt_by : row.state.hurt_by;
            newer.rows[*found].senses.hears |= carry_over(row.senses.hears, older.actors, newer.actors);
        }
    }
    if (older.header.replay) {
        return;  // it is owed no answer
    }
    const std::size_t most_faults = newer.faults.size() + kMaxCarriedFaults;
    for (const Fault& fault : older.faults) {
        if (newer.faults.size() < most_faults && !find(newer, fault.id)) {
            newer.faults.push_back(fault);
        }
    }
    newer.skipped = older.skipped + 1;
    newer.first_arrived_s = older.first_arrived_s;
}

}  // namespace sparring
