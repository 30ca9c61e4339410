// The functions of sparring.h. Each runs inside `guarded`, so that no exception reaches the caller.
#include "sdk.hpp"

#include <array>
#include <cstdio>
#include <deque>
#include <exception>
#include <memory>
#include <sparring/client.hpp>
#include <stdexcept>
#include <utility>
#include <vector>

#include "api.hpp"
#include "inputs.hpp"
#include "outputs.hpp"
#include "websocket.hpp"

using namespace sparring_c;

struct sparring_client {
    explicit sparring_client(const Options& options)
        : sdk(options, std::make_unique<WebSocket>(read_address(options.url))) {}

    Client sdk;
    ActionsView actions;
    std::deque<Fault> unread;
    FaultView fault, refusal;
    RouteView route;
    MapView map;
};

namespace {

// Not a string, whose destructor would keep the library loaded until the thread ends.
thread_local std::array<char, 256> last_error{};

int fail(int result, const char* message) noexcept {
    std::snprintf(last_error.data(), last_error.size(), "%s", message);
    return result;
}

template <class Work>
int guarded(Work work) noexcept {
    try {
        work();
        return SPARRING_OK;
    } catch (const std::invalid_argument& error) {
        return fail(SPARRING_INVALID, error.what());
    } catch (const std::exception& error) {
        return fail(SPARRING_FAILED, error.what());
    } catch (...) {
        return fail(SPARRING_FAILED, "an unknown exception");
    }
}

template <class Work>
int with(sparring_client* client, Work work) noexcept {
    return guarded([&] { work(needed(client, "client")->sdk); });
}

// For a call that returns a number, or a negative result.
template <class Work>
std::int64_t number_from(sparring_client* client, Work work) noexcept {
    std::int64_t number = 0;
    const int result = with(client, [&](Client& sdk) { number = static_cast<std::int64_t>(work(sdk)); });
    return result == SPARRING_OK ? number : result;
}

template <class T, class Work>
const T* pointer_from(sparring_client* client, Work work) noexcept {
    const T* pointer = nullptr;
    with(client, [&](Client& sdk) { pointer = work(sdk); });
    return pointer;
}

}  // namespace

const char* sparring_last_error() { return last_error.data(); }

sparring_client* sparring_create(const sparring_options* options) {
    sparring_client* client = nullptr;
    guarded([&] { client = new sparring_client(read_options(options)); });
    return client;
}

void sparring_destroy(sparring_client* client) { const std::unique_ptr<sparring_client> owned(client); }

int sparring_update(sparring_client* client) {
    return with(client, [](Client& sdk) { sdk.update(); });
}

int sparring_wait_until_ready(sparring_client* client, double wait_s) {
    return static_cast<int>(number_from(client, [&](Client& sdk) -> int {
        return sdk.wait_until_ready(read_wait(wait_s))
                   ? SPARRING_OK
                   : fail(SPARRING_UNANSWERED, "the server has not welcomed the client: see the faults");
    }));
}

int sparring_close(sparring_client* client, double wait_s) {
    return with(client, [&](Client& sdk) { sdk.close(read_wait(wait_s)); });
}

int sparring_status(sparring_client* client) {
    static_assert(Status{SPARRING_CONNECTING} == Status::connecting && Status{SPARRING_READY} == Status::ready &&
                  Status{SPARRING_REFUSED} == Status::refused);
    return static_cast<int>(number_from(client, [](const Client& sdk) { return sdk.status(); }));
}

const sparring_fault* sparring_next_fault(sparring_client* client) {
    return pointer_from<sparring_fault>(client, [&](Client& sdk) -> const sparring_fault* {
        if (client->unread.empty()) {
            for (auto& fault : sdk.take_faults()) {
                client->unread.push_back(std::move(fault));
            }
        }
        if (client->unread.empty()) {
            return nullptr;
        }
        const auto* oldest = client->fault.show(std::move(client->unread.front()));
        client->unread.pop_front();
        return oldest;
    });
}

const sparring_fault* sparring_refusal(sparring_client* client) {
    return pointer_from<sparring_fault>(client, [&](const Client& sdk) {
        const auto& refusal = sdk.refusal();
        return refusal ? client->refusal.show(*refusal) : nullptr;
    });
}

int sparring_spawn(sparring_client* client, sparring_id id, const sparring_control* controls, size_t count,
                   int64_t seed) {
    return with(client, [&](Client& sdk) {
        sdk.spawn(id, read_controls(controls, count), only_if(seed != SPARRING_ANY_SEED, seed));
    });
}

int sparring_spawn_player(sparring_client* client, sparring_id id, const char* name, const sparring_control* controls,
                          size_t count) {
    return with(client,
                [&](Client& sdk) { sdk.spawn_player(id, needed(name, "name"), read_controls(controls, count)); });
}

int sparring_configure(sparring_client* client, sparring_id id, const sparring_control* controls, size_t count) {
    return with(client, [&](Client& sdk) { sdk.configure(id, read_controls(controls, count)); });
}

int sparring_despawn(sparring_client* client, sparring_id id) {
    return with(client, [&](Client& sdk) { sdk.despawn(id); });
}

int64_t sparring_unrecorded_ticks(sparring_client* client) {
    return number_from(client, [](const Client& sdk) { return sdk.unrecorded_ticks(); });
}

int sparring_awaits_recording(sparring_client* client) {
    return static_cast<int>(number_from(client, [](const Client& sdk) { return sdk.awaits_recording(); }));
}

int sparring_step(sparring_client* client, const sparring_tick* tick) {
    return with(client, [&](Client& sdk) {
        const auto step = read_tick(tick);
        client->actions.keep(step.states, sdk.step(step.tick, step.states, step.time, step.actors));
    });
}

int sparring_step_and_wait(sparring_client* client, const sparring_tick* tick, double wait_s) {
    return static_cast<int>(number_from(client, [&](Client& sdk) -> int {
        const auto step = read_tick(tick);
        const auto reply = sdk.step_and_wait(step.tick, step.states, step.time, step.actors, read_wait(wait_s));
        client->actions.keep(step.states, reply.actions);
        return reply.unanswered ? fail(SPARRING_UNANSWERED, reply.unanswered->c_str()) : SPARRING_OK;
    }));
}

const sparring_action* sparring_action_at(sparring_client* client, size_t index) {
    return pointer_from<sparring_action>(client, [&](const Client&) { return client->actions.at(index); });
}

int sparring_holds(const sparring_action* action, const char* button) {
    return action != nullptr && button != nullptr && holds(*action, button) ? 1 : 0;
}

int sparring_navigate(sparring_client* client, sparring_id id, const sparring_order* order) {
    return with(client, [&](Client& sdk) {
        const auto [goal, options] = read_order(order);
        sdk.navigate(id, goal, options);
    });
}

int sparring_roam(sparring_client* client, sparring_id id, const sparring_order* order) {
    return with(client, [&](Client& sdk) { sdk.roam(id, read_order(order).second); });
}

int sparring_stop_navigating(sparring_client* client, sparring_id id) {
    return with(client, [&](Client& sdk) { sdk.stop_navigating(id); });
}

const sparring_route* sparring_route_of(sparring_client* client, sparring_id id) {
    return pointer_from<sparring_route>(client, [&](const Client& sdk) {
        auto route = sdk.route(id);
        return route ? client->route.show(std::move(*route)) : nullptr;
    });
}

const sparring_map* sparring_map_at(sparring_client* client, size_t index) {
    return pointer_from<sparring_map>(client, [&](const Client& sdk) {
        return index < sdk.maps().size() ? client->map.show(sdk.maps()[index]) : nullptr;
    });
}

int sparring_block(sparring_client* client, sparring_id change_id, const char* region, const char* map) {
    return with(client, [&](Client& sdk) { sdk.block(change_id, needed(region, "region"), read_optional(map)); });
}

int sparring_block_box(sparring_client* client, sparring_id change_id, const double* corner, const double* opposite,
                       const char* map) {
    return with(client, [&](Client& sdk) {
        sdk.block_box(change_id, read_vector(needed(corner, "corner")), read_vector(needed(opposite, "opposite")),
                      read_optional(map));
    });
}

int sparring_link(sparring_client* client, sparring_id change_id, const char* kind, const double* start,
                  const double* end, int both_ways, const char* map) {
    return with(client, [&](Client& sdk) {
        sdk.link(change_id, needed(kind, "kind"), read_vector(needed(start, "start")), read_vector(needed(end, "end")),
                 {both_ways != 0, read_optional(map)});
    });
}

int sparring_place_item(sparring_client* client, sparring_id change_id, const sparring_item* item) {
    return with(client, [&](Client& sdk) {
        const auto given = read_struct(item, first_item_size, "item");
        sdk.place_item(
            change_id, needed(given.kind, "kind"), read_vector(given.position),
            {only_if(given.weapon != SPARRING_NO_WEAPON, given.weapon), given.worth, read_optional(given.map)});
    });
}

int sparring_free_change(sparring_client* client, sparring_id change_id) {
    return with(client, [&](Client& sdk) { sdk.free_change(change_id); });
}
