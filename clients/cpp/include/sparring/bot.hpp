// What the client remembers of one bot: enough to bring it back, and the newest word from the server.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "controls.hpp"
#include "navigation.hpp"
#include "types.hpp"
#include "wire.hpp"

namespace sparring::detail {

struct Bot {
    wire::Map spawn, order;
    Controls changes;  // apart from the spawn, so that one which the server refuses cannot keep the bot away
    bool person = false;
    std::int64_t first_serial = 0;  // earlier frames of the history are of its last life
    Tick born_after = -1;           // replies up to this tick were for its last life
    Tick ordered_after = -1;        // routes up to this tick were for its last order
    Tick plan_tick = -1;
    std::vector<Action> plan;
    std::optional<Route> route;

    std::optional<Action> action(Tick tick) const {
        const Tick late = tick - plan_tick;
        if (late < 0 || late >= static_cast<Tick>(plan.size())) return std::nullopt;
        return plan[static_cast<std::size_t>(late)];
    }
};

}  // namespace sparring::detail
