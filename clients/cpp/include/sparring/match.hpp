// A match across connections, with no I/O and no clock: what to send, and which action each bot takes.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "columns.hpp"
#include "controls.hpp"
#include "types.hpp"
#include "wire.hpp"

namespace sparring {

class Match {
public:
    Match(Options options, std::function<void(std::string)> send)
        : options_(std::move(options)), send_(std::move(send)) {}

    Status status() const { return status_; }
    const std::optional<Fault>& refusal() const { return refusal_; }
    bool awaits_server() const { return status_ == Status::connecting || unanswered_ > 0; }

    void opened() {
        auto hello = wire::message("hello").set("protocol", 1).set("engine", options_.engine);
        hello.set("tick_rate", options_.tick_rate).set("plan_ticks", options_.plan_ticks);
        if (options_.units_per_metre) hello.set("units_per_metre", *options_.units_per_metre);
        if (options_.model) hello.set("model", *options_.model);
        if (options_.token) hello.set("token", *options_.token);
        send_(hello.bytes());
    }

    void closed() {
        if (status_ == Status::ready) status_ = Status::connecting;
    }

    // Throws if the frame is not a Sparring message.
    void receive(std::string_view frame) {
        const auto handle = wire::decode(frame);
        const auto& message = handle.get();
        const auto type = wire::get<std::string>(message, "type");
        if (type == "welcome") return start();
        if (type == "error") return take_error(read_fault(message));
        if (type == "actions") {
            take_actions(message);
        } else if (type == "spawned") {
            take_seeds(message);
        } else if (type != "configured" && type != "despawned") {
            return;
        }
        for (const auto& error : wire::get_or(message, "errors", std::vector<msgpack::object>()))
            report(read_fault(error));
    }

    void spawn(Id id, const Controls& controls, std::optional<Id> seed) {
        add(id, seed ? controls.fields().set("seed", *seed) : controls.fields());
    }

    void spawn_player(Id id, const std::string& player) { add(id, wire::Map().set("player", player)); }

    void configure(Id id, const Controls& controls) {
        if (const auto bot = bots_.find(id); bot != bots_.end()) bot->second.changes.update(controls);
        send_bot("configure", id, controls.fields());
    }

    void despawn(Id id) {
        bots_.erase(id);
        if (status_ == Status::ready) send_(wire::message("despawn").set("ids", std::vector<Id>{id}).bytes());
    }

    std::vector<Action> step(Tick tick, const std::vector<BotState>& states, std::optional<double> time) {
        if (status_ == Status::ready && unanswered_ < options_.max_unanswered_ticks) send_tick(tick, states, time);
        applied_tick_ = answered_tick_;
        std::vector<Action> actions;
        for (const auto& state : states) actions.push_back(action(tick, state));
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

    struct Bot {
        wire::Map spawn;
        Controls changes;      // apart from the spawn, so that one which the server refuses cannot keep the bot away
        Tick born_after = -1;  // replies up to this tick were for its last life
        Tick plan_tick = -1;
        std::vector<Action> plan;
    };

    void add(Id id, wire::Map fields) {
        bots_[id] = Bot{fields, {}, sent_tick_, -1, {}};
        send_bot("spawn", id, std::move(fields));
    }

    void start() {
        status_ = Status::ready;
        sent_tick_ = answered_tick_ = applied_tick_ = -1;
        unanswered_ = 0;
        for (auto& [id, bot] : bots_) {
            bot.born_after = -1;
            bot.plan.clear();
            send_bot("spawn", id, bot.spawn);
            if (auto changes = bot.changes.fields(); !changes.empty()) send_bot("configure", id, std::move(changes));
        }
    }

    void send_bot(const char* type, Id id, wire::Map fields) {
        if (status_ == Status::ready) send_(wire::message(type).set_list_of_one("bots", fields.set("id", id)).bytes());
    }

    void send_tick(Tick tick, const std::vector<BotState>& states, std::optional<double> time) {
        auto message = wire::message("tick").set("tick", tick);
        message.set("applied_tick", applied_tick_ < tick ? applied_tick_ : tick - 1);
        if (time) message.set("time", *time);
        if (const auto partial = wire::write_columns(states, message)) {
            return report({"invalid_state", *partial + " is given for only some of the bots", std::nullopt});
        }
        if (tick > sent_tick_) sent_tick_ = tick;
        ++unanswered_;
        send_(message.bytes());
    }

    Action action(Tick tick, const BotState& state) const {
        if (const auto found = bots_.find(state.id); found != bots_.end()) {
            const auto& bot = found->second;
            const Tick late = tick - bot.plan_tick;
            if (late >= 0 && late < static_cast<Tick>(bot.plan.size())) return bot.plan[static_cast<std::size_t>(late)];
        }
        return Action{false, state.yaw, state.pitch};
    }

    void take_actions(const msgpack::object& reply) {
        answered_tick_ = wire::get<Tick>(reply, "tick");
        count_answered(1 + wire::get<int>(reply, "skipped"));
        for (auto& [id, plan] : wire::read_plans(reply)) {
            const auto bot = bots_.find(id);
            if (bot == bots_.end() || answered_tick_ <= bot->second.born_after) continue;
            bot->second.plan_tick = answered_tick_;
            bot->second.plan = std::move(plan);
        }
    }

    void take_seeds(const msgpack::object& reply) {
        const auto ids = wire::get<std::vector<Id>>(reply, "ids"), seeds = wire::get<std::vector<Id>>(reply, "seeds");
        for (std::size_t row = 0; row < ids.size(); ++row) {
            if (const auto bot = bots_.find(ids[row]); bot != bots_.end()) bot->second.spawn.set("seed", seeds.at(row));
        }
    }

    void take_error(Fault fault) {
        for (const char* code : {"unauthorized", "unsupported_protocol", "unknown_model", "bad_message"}) {
            if (status_ != Status::connecting || fault.code != code) continue;
            status_ = Status::refused;
            refusal_ = fault;
        }
        count_answered(1);
        report(std::move(fault));
    }

    void count_answered(int ticks) { unanswered_ = ticks < unanswered_ ? unanswered_ - ticks : 0; }

    static Fault read_fault(const msgpack::object& error) {
        return {wire::get<std::string>(error, "code"), wire::get<std::string>(error, "message"),
                wire::get_or(error, "id", std::optional<Id>())};
    }

    Options options_;
    std::function<void(std::string)> send_;
    Status status_ = Status::connecting;
    std::optional<Fault> refusal_;
    std::map<Id, Bot> bots_;
    std::deque<Fault> faults_;
    Tick sent_tick_ = -1, answered_tick_ = -1, applied_tick_ = -1;
    int unanswered_ = 0;
};

}  // namespace sparring
