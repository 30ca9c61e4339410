// A match across connections, with no I/O and no clock: what to send, and which action each bot takes.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "backoff.hpp"
#include "bot.hpp"
#include "columns.hpp"
#include "controls.hpp"
#include "history.hpp"
#include "navigation.hpp"
#include "types.hpp"
#include "wire.hpp"

namespace sparring {

class Match {
public:
    Match(Options options, std::function<void(std::string)> send)
        : options_(std::move(options)), send_(std::move(send)), history_(options_.tick_rate) {}

    Status status() const { return status_; }
    const std::optional<Fault>& refusal() const { return refusal_; }
    bool awaits_server() const { return status_ == Status::connecting || unanswered_ > 0; }
    // Between a drain and the next welcome, for as long as a failed attempt is no fault.
    bool moving() const { return status_ == Status::connecting && backoff_.planned(); }
    const std::vector<MapInfo>& maps() const { return maps_; }

    std::optional<Route> route(Id id) const {
        const auto bot = bots_.find(id);
        return bot == bots_.end() ? std::nullopt : bot->second.route;
    }

    void opened() {
        auto hello = wire::message("hello").set("protocol", 1).set("engine", options_.engine);
        hello.set("tick_rate", options_.tick_rate).set("plan_ticks", options_.plan_ticks);
        if (options_.units_per_metre) hello.set("units_per_metre", *options_.units_per_metre);
        if (options_.model) hello.set("model", *options_.model);
        if (options_.token) hello.set("token", *options_.token);
        send_(hello.bytes());
    }

    // Returns the longest wait before the next attempt, in seconds.
    double closed() {
        if (status_ == Status::ready) status_ = Status::connecting;
        return backoff_.next_wait_s();
    }

    // Throws if the frame is not a Sparring message.
    void receive(std::string_view frame) {
        const auto handle = wire::decode(frame);
        const auto& message = handle.get();
        const auto type = wire::get<std::string>(message, "type");
        if (type == "welcome") return start(message);
        if (type == "error") return take_error(wire::read_fault(message));
        if (type == "actions") return take_actions(message);
        if (type == "spawned") take_seeds(message);
        if (type == "spawned" || type == "configured" || type == "despawned" || type == "navigating") {
            for (const auto& error : wire::entries(message, "errors")) take_control_error(wire::read_fault(error));
        } else if (type == "draining" && status_ == Status::ready) {
            status_ = Status::connecting;
            backoff_ = Backoff::after_drain();
        }
    }

    void spawn(Id id, const Controls& controls, std::optional<Id> seed) {
        add(id, seed ? controls.fields().set("seed", *seed) : controls.fields(), /*person=*/false);
    }

    void spawn_player(Id id, const std::string& player) { add(id, wire::Map().set("player", player), /*person=*/true); }

    void configure(Id id, const Controls& controls) {
        if (auto* bot = find(id)) bot->changes.update(controls);
        send_bot("configure", id, controls.fields());
    }

    void navigate(Id id, const Goal& goal, const NavigationOptions& options) {
        set_order(id, wire::write_order(goal, options));
    }

    void stop_navigating(Id id) { set_order(id, {}); }

    void despawn(Id id) {
        bots_.erase(id);
        if (status_ == Status::ready) send_(wire::message("despawn").set("ids", std::vector<Id>{id}).bytes());
    }

    std::vector<Action> step(Tick tick, const std::vector<BotState>& states, std::optional<double> time) {
        auto message = wire::stamped("tick", tick, time);
        if (const auto partial = wire::write_columns(states, message)) {
            report({"invalid_state", *partial + " is given for only some of the bots", std::nullopt});
        } else {
            history_.keep(tick, time, states);
            if (status_ == Status::ready && unanswered_ < options_.max_unanswered_ticks) send_tick(tick, message);
        }
        applied_tick_ = answered_tick_;
        std::vector<Action> actions;
        for (const auto& state : states) {
            const auto* bot = find(state.id);
            actions.push_back((bot ? bot->action(tick) : std::nullopt).value_or(Action{false, state.yaw, state.pitch}));
        }
        return actions;
    }

    void report(Fault fault) {
        if (faults_.size() == max_kept_faults) faults_.pop_front();
        faults_.push_back(std::move(fault));
    }

    std::vector<Fault> take_faults() {
        std::vector<Fault> faults(faults_.begin(), faults_.end());
        faults_.clear();
        return faults;
    }

private:
    static constexpr std::size_t max_kept_faults = 1000;

    detail::Bot* find(Id id) {
        const auto bot = bots_.find(id);
        return bot == bots_.end() ? nullptr : &bot->second;
    }

    void add(Id id, wire::Map fields, bool person) {
        auto& bot = bots_[id] = detail::Bot();
        bot.spawn = std::move(fields);
        bot.person = person;
        bot.first_serial = history_.next_serial();
        bring_back(id, bot);
    }

    void set_order(Id id, const wire::Map& order) {
        if (auto* bot = find(id)) {
            bot->order = order;
            bot->ordered_after = sent_tick_;
            bot->route.reset();
        }
        send_bot("navigate", id, order.empty() ? wire::Map().set("goal", std::optional<Id>()) : order);
    }

    void start(const msgpack::object& welcome) {
        history_.fit(welcome);
        maps_ = wire::read_maps(welcome);
        replay_due_ = crowded_ = false;
        for (const auto& name : wire::get<std::vector<std::string>>(welcome, "features"))
            replay_due_ |= name == "replay";
        status_ = Status::ready;
        backoff_ = Backoff();
        sent_tick_ = answered_tick_ = applied_tick_ = -1;
        unanswered_ = 0;
        for (auto& [id, bot] : bots_) bring_back(id, bot);
    }

    void bring_back(Id id, detail::Bot& bot) {
        bot.born_after = bot.ordered_after = sent_tick_;
        send_bot("spawn", id, bot.spawn);
        if (auto changes = bot.changes.fields(); !changes.empty()) send_bot("configure", id, std::move(changes));
        if (!bot.order.empty()) send_bot("navigate", id, bot.order);
    }

    void send_bot(const char* type, Id id, wire::Map fields) {
        if (status_ == Status::ready) send_(wire::message(type).set_list_of_one("bots", fields.set("id", id)).bytes());
    }

    void send_tick(Tick tick, wire::Map& message) {
        if (std::exchange(replay_due_, false)) {
            const auto wanted = [this](Id id, std::int64_t serial) {
                const auto* bot = find(id);
                return bot && !bot->person && serial >= bot->first_serial;
            };
            for (auto& past : history_.replay(wanted)) send_(std::move(past));
        }
        if (tick > sent_tick_) sent_tick_ = tick;
        ++unanswered_;
        send_(message.set("applied_tick", applied_tick_ < tick ? applied_tick_ : tick - 1).bytes());
    }

    void take_actions(const msgpack::object& reply) {
        answered_tick_ = wire::get<Tick>(reply, "tick");
        backoff_ = Backoff::after_loss();
        count_answered(answered_tick_ >= sent_tick_ ? unanswered_ : 1 + wire::get<int>(reply, "skipped"));
        for (auto& [id, plan] : wire::read_plans(reply)) {
            auto* bot = find(id);
            if (!bot || answered_tick_ <= bot->born_after) continue;
            bot->plan_tick = answered_tick_;
            bot->plan = std::move(plan);
        }
        for (const auto& error : wire::entries(reply, "errors")) take_tick_error(wire::read_fault(error));
        for (const auto& entry : wire::entries(reply, "routes")) take_route(wire::get<Id>(entry, "id"), entry);
    }

    void take_tick_error(Fault fault) {
        auto* bot = fault.id ? find(*fault.id) : nullptr;
        const Tick age_ticks = bot ? answered_tick_ - bot->born_after : 0;
        if (fault.code == "expired" && age_ticks <= 0) return;
        const bool retry =
            fault.code == "unknown_bot" && crowded_ && static_cast<double>(age_ticks) >= options_.tick_rate;
        if (bot && (retry || fault.code == "expired")) bring_back(*fault.id, *bot);
        report(std::move(fault));
    }

    void take_route(Id id, const msgpack::object& entry) {
        auto* bot = find(id);
        if (!bot || answered_tick_ <= bot->ordered_after) return;
        if (const auto* error = wire::find(entry, "error")) {
            bot->route.reset();
            report({wire::get<std::string>(*error, "code"), wire::get<std::string>(*error, "message"), id});
        } else {
            bot->route = wire::read_route(entry);
        }
    }

    void take_control_error(Fault fault) {
        crowded_ |= fault.code == "capacity";
        // An expiry is left to the bot's next tick, whose number tells which life it is about.
        if (fault.code != "expired") report(std::move(fault));
    }

    void take_seeds(const msgpack::object& reply) {
        const auto ids = wire::get<std::vector<Id>>(reply, "ids"), seeds = wire::get<std::vector<Id>>(reply, "seeds");
        for (std::size_t row = 0; row < ids.size(); ++row) {
            if (auto* bot = find(ids[row])) bot->spawn.set("seed", seeds.at(row));
        }
    }

    void take_error(Fault fault) {
        for (const char* code : {"unauthorized", "unsupported_protocol", "unknown_model", "bad_message"}) {
            if (status_ != Status::connecting || fault.code != code) continue;
            status_ = Status::refused;
            refusal_ = fault;
        }
        crowded_ |= fault.code == "rate_limited";
        count_answered(1);
        if (!moving()) report(std::move(fault));
    }

    void count_answered(int ticks) { unanswered_ = ticks < unanswered_ ? unanswered_ - ticks : 0; }

    Options options_;
    std::function<void(std::string)> send_;
    History history_;
    Backoff backoff_;
    Status status_ = Status::connecting;
    std::optional<Fault> refusal_;
    std::vector<MapInfo> maps_;
    std::map<Id, detail::Bot> bots_;
    std::deque<Fault> faults_;
    Tick sent_tick_ = -1, answered_tick_ = -1, applied_tick_ = -1;
    int unanswered_ = 0;
    bool replay_due_ = false;
    bool crowded_ = false;  // this server has turned away something that it may take later
};

}  // namespace sparring
