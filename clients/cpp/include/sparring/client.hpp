// One match on a Sparring server, kept connected over a transport.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "match.hpp"
#include "transport.hpp"

namespace sparring {

// Use it from one thread. Only closing it, and the calls that say so, wait for the network.
class Client {
public:
    Client(const Options& options, std::unique_ptr<Transport> transport)
        : url_(options.url),
          transport_(std::move(transport)),
          match_(options, [this](std::string message) { transport_->send(std::move(message)); }) {}
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;
    // Waits up to a second for the replies to people's ticks.
    ~Client() {
        const auto told = unrecorded_ticks();
        close(1);
        if (const long long untold = unrecorded_ticks() - told) {
            std::fprintf(stderr, "sparring: unrecorded: %lld of people's ticks were unanswered at the end\n", untold);
        }
    }

    Status status() const { return match_.status(); }
    // Why the status is `refused`.
    const std::optional<Fault>& refusal() const { return match_.refusal(); }
    // The newest 1,000 errors since the last call.
    std::vector<Fault> take_faults() { return match_.take_faults(); }
    // How many of people's ticks the server is not known to have taken. Those that await a reply are left out.
    std::int64_t unrecorded_ticks() const { return match_.unrecorded_ticks(); }
    // Whether a person's tick awaits a reply, so that `close` would wait.
    bool awaits_recording() const { return match_.awaits_recording(); }

    // Add a bot, or start a live one afresh.
    void spawn(Id id, const Controls& controls = {}, std::optional<Id> seed = {}) { match_.spawn(id, controls, seed); }
    // Start an episode of a person, whose states a recording server stores.
    // A person's only controls are team, field_of_view_deg and weapon.
    void spawn_player(Id id, const std::string& player, const Controls& controls = {}) {
        match_.spawn_player(id, player, controls);
    }
    void configure(Id id, const Controls& controls) { match_.configure(id, controls); }
    void despawn(Id id) { match_.despawn(id); }

    // Send a bot to a region or a point.
    void navigate(Id id, const Goal& goal, const NavigationOptions& options = {}) {
        match_.navigate(id, goal, options);
    }
    // Let the bot choose its own goals: items, and enemies that it has lost.
    void roam(Id id, const NavigationOptions& options = {}) { match_.navigate(id, std::nullopt, options); }
    void stop_navigating(Id id) { match_.stop_navigating(id); }
    // The newest route for the bot's present order, once there is one.
    std::optional<Route> route(Id id) const { return match_.route(id); }
    // The maps that bots can navigate. The first is the default.
    const std::vector<MapInfo>& maps() const { return match_.maps(); }

    // Close a region, or a box given by two opposite corners. Each replaces any block or link with its id.
    void block(Id change_id, const std::string& region, const std::optional<std::string>& map = {}) {
        match_.block(change_id, region, map);
    }
    void block_box(Id change_id, const Vector& corner, const Vector& opposite,
                   const std::optional<std::string>& map = {}) {
        match_.block_box(change_id, corner, opposite, map);
    }
    // Add a ladder, jump, drop, jump_pad, teleporter or lift. It replaces any block or link with its id.
    void link(Id change_id, const std::string& kind, const Vector& start, const Vector& end,
              const LinkOptions& options = {}) {
        match_.link(change_id, kind, start, end, options);
    }
    // Say that a weapon, ammo, health or a bonus lies there, until its id is freed.
    void place_item(Id change_id, const std::string& kind, const Vector& position, const ItemOptions& options = {}) {
        match_.place_item(change_id, kind, position, options);
    }
    // Remove a block, a link or an item. It is not named `free`, which debug allocators define as a macro.
    void free_change(Id change_id) { match_.free_change(change_id); }

    // Send this tick, and return the best action so far for each state's next one, in the same order.
    // `time` is in seconds, for a game with no fixed tick. For `actors`, `{}` is no list; an empty vector is nobody.
    std::vector<Action> step(Tick tick, const std::vector<BotState>& states, std::optional<double> time = {},
                             const ActorStates& actors = {}) {
        update();
        return match_.step(tick, states, time, actors);
    }

    // Send this tick and wait for its reply, so that seeded bots repeat exactly. With no connection it does not wait,
    // but when the server drains it waits for the move and asks the next server.
    Reply step_and_wait(Tick tick, const std::vector<BotState>& states, std::optional<double> time = {},
                        const ActorStates& actors = {}, double wait_s = 10) {
        const auto give_up = after(wait_s);
        update();
        bool in_time = true;
        do {
            update_while([&] { return match_.moving() || (ready() && !match_.has_room()); }, give_up);
            match_.ask(tick, states, time, actors);
            in_time = update_while([&] { return match_.asking(); }, give_up) && Clock::now() < give_up;
        } while (!match_.answered() && match_.moving() && in_time && !closed_);

        Reply reply{match_.choose_actions(tick, states), std::nullopt};
        if (match_.answered()) return reply;
        reply.unanswered = in_time ? "a message was refused: see the faults" : "the server did not answer in time";
        if (!ready()) reply.unanswered = "there is no connection";
        return reply;
    }

    // Whether the status is `ready` within `wait_s`. A refusal ends the wait.
    bool wait_until_ready(double wait_s = 10) {
        update();
        update_while([&] { return status() == Status::connecting; }, after(wait_s));
        return ready();
    }

    // Keep the connection going. `step` does this too, so call it only on frames with no tick, as in a pause.
    void update() {
        if (!open_) {
            if (closed_ || status() == Status::refused || Clock::now() < retry_at_) return;
            open_ = true;
            heard_at_ = Clock::now();
            transport_->open(url_);
        }
        // After a long frame the server has tired of waiting for the hello, and saying so would read as a refusal.
        const bool stale = status() == Status::connecting && silent();
        if (!stale) take_events();
        if (open_ && !match_.awaits_server()) heard_at_ = Clock::now();
        if (open_ && silent()) lose("the server was silent for 10 s");
    }

    // Wait up to `wait_s` for the server to answer people's ticks, count the rest as unrecorded, and hang up for good.
    void close(double wait_s = 10) {
        const auto give_up = after(wait_s);
        while (awaits_recording()) {
            take_events();
            if (Clock::now() >= give_up) break;
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        if (!std::exchange(closed_, true)) transport_->close();
        open_ = false;
        match_.closed();
        match_.finish();
    }

private:
    using Clock = std::chrono::steady_clock;
    using Deadline = std::chrono::time_point<Clock, std::chrono::duration<double>>;

    static Deadline after(double wait_s) { return Deadline(Clock::now()) + std::chrono::duration<double>(wait_s); }

    // Returns whether the condition ended in time.
    template <class Condition>
    bool update_while(Condition condition, Deadline give_up) {
        while (condition()) {
            const std::chrono::duration<double> left = give_up - Clock::now();
            if (closed_ || left.count() <= 0) return false;
            if (open_) {
                transport_->await_event(left.count() < 0.1 ? left.count() : 0.1);
            } else {
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
            }
            update();
        }
        return true;
    }

    bool ready() const { return status() == Status::ready; }
    bool silent() const { return Clock::now() - heard_at_ > std::chrono::seconds(10); }

    void take_events() {
        using Kind = Transport::Event::Kind;
        while (const auto event = transport_->poll()) {
            if (event->kind == Kind::closed) return lose(event->data);
            if (event->kind == Kind::opened) {
                match_.opened();
                continue;
            }
            const bool was_ready = status() == Status::ready;
            if (const auto problem = match_.try_receive(event->data)) {
                return lose("the server sent something that is not a Sparring message: " + *problem);
            }
            heard_at_ = Clock::now();
            if (was_ready && match_.moving()) return lose("the server is draining");
        }
    }

    void lose(const std::string& reason) {
        open_ = false;
        transport_->close();
        const double wait_s = match_.closed();
        if (status() == Status::refused) return;
        if (!match_.moving()) match_.report({"disconnected", url_ + ": " + reason, std::nullopt});
        const std::chrono::duration<double> wait(wait_s * std::uniform_real_distribution<>(0.5, 1)(random_));
        retry_at_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(wait);
    }

    std::string url_;
    std::unique_ptr<Transport> transport_;
    Match match_;
    bool open_ = false, closed_ = false;
    Clock::time_point heard_at_, retry_at_ = Clock::now();
    std::minstd_rand random_{std::random_device()()};
};

}  // namespace sparring
