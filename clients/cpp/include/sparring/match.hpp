// A match across connections, with no I/O and no clock: what to send, and which action each bot takes.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "backoff.hpp"
#include "buttons.hpp"
#include "columns.hpp"
#include "controls.hpp"
#include "history.hpp"
#include "navigation.hpp"
#include "pacing.hpp"
#include "recording.hpp"
#include "roster.hpp"
#include "types.hpp"
#include "wire.hpp"

namespace sparring {

class Match {
public:
    Match(Options options, std::function<void(std::string)> send)
        : options_(std::move(options)),
          send_(std::move(send)),
          history_(options_.tick_rate),
          roster_(
              options_.tick_rate, [this](std::string control) { send_control(std::move(control)); },
              [this](Fault fault) { report(std::move(fault)); }),
          recording_([this](Fault fault) { report(std::move(fault)); }),
          buttons_([this](Fault fault) { report(std::move(fault)); }),
          pacing_(options_.tick_rate, options_.plan_ticks) {}
    Match(const Match&) = delete;
    Match& operator=(const Match&) = delete;

    Status status() const { return status_; }
    const std::optional<Fault>& refusal() const { return refusal_; }
    bool awaits_server() const { return status_ == Status::connecting || unanswered_ > 0; }
    bool awaits_recording() const { return unanswered_ > 0 && recording_.pending(); }
    std::int64_t unrecorded_ticks() const { return recording_.unrecorded_ticks(); }
    // Between a drain and the next welcome, for as long as a failed attempt is no fault.
    bool moving() const { return status_ == Status::connecting && backoff_.planned(); }
    const std::vector<MapInfo>& maps() const { return maps_; }
    std::optional<Route> route(Id id) const { return roster_.route(id); }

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
        recording_.abandon();
        return backoff_.next_wait_s();
    }

    // The game has closed the client.
    void finish() { recording_.finish(); }

    // Returns why the frame is not a Sparring message, if it is not. The connection must then be dropped.
    std::optional<std::string> try_receive(std::string_view frame) {
        const auto value = wire::Decoder::parse(frame);
        if (!value) return "it is not msgpack";
        std::string problem;
        take_message(wire::Reader(*value, problem));
        if (problem.empty()) return std::nullopt;
        return problem;
    }

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    void receive(std::string_view frame) {
        if (const auto problem = try_receive(frame)) throw std::runtime_error(*problem);
    }
#endif

    void spawn(Id id, const Controls& controls, std::optional<Id> seed) {
        const auto fields = seed ? controls.fields().set("seed", *seed) : controls.fields();
        roster_.spawn(id, fields, /*person=*/false, history_.next_serial());
    }

    void spawn_player(Id id, const std::string& player, const Controls& controls = {}) {
        roster_.spawn(id, controls.fields().set("player", player), /*person=*/true, history_.next_serial());
    }

    void navigate(Id id, const std::optional<Goal>& goal, const NavigationOptions& options) {
        roster_.navigate(id, wire::write_order(goal, options));
    }

    void stop_navigating(Id id) { roster_.navigate(id, {}); }
    void configure(Id id, const Controls& controls) { roster_.configure(id, controls); }
    void despawn(Id id) { roster_.despawn(id); }

    void block(Id change_id, const std::string& region, const std::optional<std::string>& map) {
        change_map(change_id, wire::write_block(change_id, wire::Map().set("region", region), map));
    }

    void block_box(Id change_id, const Vector& corner, const Vector& opposite, const std::optional<std::string>& map) {
        const std::vector<Vector> box{corner, opposite};
        change_map(change_id, wire::write_block(change_id, wire::Map().set("box", box), map));
    }

    void link(Id change_id, const std::string& kind, const Vector& start, const Vector& end,
              const LinkOptions& options) {
        change_map(change_id, wire::write_link(change_id, kind, start, end, options));
    }

    void place_item(Id change_id, const std::string& kind, const Vector& position, const ItemOptions& options) {
        change_map(change_id, wire::write_item(change_id, kind, position, options));
    }

    void free_change(Id change_id) {
        map_changes_.erase(change_id);
        send_control(wire::message("free").set("ids", std::vector<Id>{change_id}).bytes());
    }

    std::vector<Action> step(Tick tick, const std::vector<BotState>& states, std::optional<double> time,
                             const ActorStates& actors = {}) {
        offer_tick(tick, states, time, actors, /*waiting=*/false);
        return choose_actions(tick, states);
    }

    // A waiting step is `ask`, then taking messages in for as long as `asking`, and then `choose_actions`.
    bool has_room() const { return unanswered_ < options_.max_unanswered_ticks; }
    void ask(Tick tick, const std::vector<BotState>& states, std::optional<double> time, const ActorStates& actors) {
        asked_tick_ = tick;
        answer_ = offer_tick(tick, states, time, actors, /*waiting=*/true) ? Answer::awaited : Answer::refused;
    }
    bool asking() const { return answer_ == Answer::awaited && status_ == Status::ready; }
    bool answered() const { return answer_ == Answer::given; }

    std::vector<Action> choose_actions(Tick tick, const std::vector<BotState>& states) {
        applied_tick_ = answered_tick_;
        std::vector<Action> actions;
        for (const auto& state : states) {
            const auto* bot = roster_.find(state.id);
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
    enum class Answer { awaited, given, refused };

    static constexpr std::size_t max_kept_faults = 1000;

    void take_message(const wire::Reader& message) {
        const auto type = message.get<std::string>("type");
        if (!message.ok()) return;
        if (type == "welcome") return start(message);
        if (type == "error") return take_error(message);
        if (type == "actions") return take_actions(message);
        if (type == "blocked" || type == "linked" || type == "placed" || type == "freed") {
            return take_change_reply(message);
        }
        if (type == "spawned" || type == "configured" || type == "despawned" || type == "navigating") {
            roster_.take_control_reply(message);
        } else if (type == "draining" && status_ == Status::ready) {
            status_ = Status::connecting;
            backoff_ = Backoff::after_drain();
            recording_.abandon();
        }
    }

    void start(const wire::Reader& welcome) {
        history_.fit(welcome);
        recording_.fit(welcome);
        buttons_.fit(welcome);
        auto maps = wire::read_maps(welcome);
        const auto features = welcome.get<std::vector<std::string>>("features");
        if (!welcome.ok()) return;
        maps_ = std::move(maps);
        replay_due_ = false;
        for (const auto& name : features) replay_due_ |= name == "replay";
        status_ = Status::ready;
        backoff_ = Backoff();
        answered_tick_ = applied_tick_ = -1;
        unanswered_ = 0;
        pacing_ = pacing_.for_next_connection();
        for (const auto& change : map_changes_) send_(change.second);
        roster_.move_to_new_connection();
    }

    void send_control(std::string message) {
        if (status_ == Status::ready) send_(std::move(message));
    }

    void change_map(Id change_id, const wire::Map& message) {
        map_changes_[change_id] = message.bytes();
        send_control(map_changes_[change_id]);
    }

    void take_change_reply(const wire::Reader& reply) {
        for (const auto& fault : wire::read_faults(reply)) {
            report({fault.code, fault.message, std::nullopt, fault.id});
        }
    }

    // Returns whether it was sent.
    bool offer_tick(Tick tick, const std::vector<BotState>& states, std::optional<double> time,
                    const ActorStates& actors, bool waiting) {
        auto message = wire::stamped("tick", tick, time);
        const auto people = roster_.people(states);
        if (const auto problem = wire::write_columns(states, actors, message)) {
            report({"invalid_state", *problem, std::nullopt});
            recording_.lose(tick, people, detail::Recording::refused);
            return false;
        }
        history_.keep(tick, time, states, actors);
        if (!waiting) pacing_.stepped(tick);
        const bool ready = status_ == Status::ready;
        const bool room_for_people = !people.empty() && unanswered_ < recording_.max_unanswered();
        if (!ready || !(has_room() || room_for_people)) {
            recording_.lose(tick, people, ready ? detail::Recording::backlog : detail::Recording::no_connection);
            return false;
        }
        if (!waiting && people.empty() && pacing_.holds(states, unanswered_)) {
            pacing_.hold(states);
            return false;
        }
        if (const auto merged = pacing_.release(states, actors.has_value())) {
            wire::write_columns(*merged, actors, message);
        }
        buttons_.write(states, people, message);
        send_tick(tick, message);
        recording_.sent(tick, people, unanswered_);
        return true;
    }

    void send_tick(Tick tick, wire::Map& message) {
        if (std::exchange(replay_due_, false)) {
            const auto wanted = [this](Id id, std::int64_t serial) {
                const auto* bot = roster_.find(id);
                return bot && !bot->person && serial >= bot->first_serial;
            };
            for (auto& past : history_.replay(wanted)) send_(std::move(past));
        }
        if (tick > roster_.sent_tick) roster_.sent_tick = tick;
        ++unanswered_;
        send_(message.set("applied_tick", applied_tick_ < tick ? applied_tick_ : tick - 1).bytes());
    }

    void take_actions(const wire::Reader& reply) {
        const auto tick = reply.get<Tick>("tick");
        if (tick < 0) reply.fail("tick is negative");
        if (!reply.ok()) return;
        answered_tick_ = tick;
        backoff_ = Backoff::after_loss();
        count_answered(answered_tick_ >= roster_.sent_tick ? unanswered_ : 1 + reply.get<int>("skipped"));
        roster_.take_actions(answered_tick_, reply, buttons_.of_model());
        if (reply.ok() && tick == asked_tick_) answer_ = Answer::given;
        if (pacing_.answered(tick, unanswered_)) report({"late_replies", detail::Pacing::late_replies, std::nullopt});
        recording_.answered(reply);
    }

    void take_error(const wire::Reader& error) {
        auto fault = wire::read_fault(error);
        if (!error.ok()) return;
        for (const char* code : {"unauthorized", "unsupported_protocol", "unknown_model", "bad_message"}) {
            if (status_ != Status::connecting || fault.code != code) continue;
            status_ = Status::refused;
            refusal_ = fault;
        }
        if (answer_ == Answer::awaited) answer_ = Answer::refused;
        roster_.crowded |= fault.code == "rate_limited";
        count_answered(1 + error.get_or("skipped", 0));
        if (!moving()) report(std::move(fault));
        if (error.has("tick")) recording_.answered(error);
    }

    void count_answered(int ticks) { unanswered_ = ticks < unanswered_ ? unanswered_ - ticks : 0; }

    Options options_;
    std::function<void(std::string)> send_;
    History history_;
    detail::Roster roster_;
    detail::Recording recording_;
    detail::Buttons buttons_;
    detail::Pacing pacing_;
    Backoff backoff_;
    Status status_ = Status::connecting;
    std::optional<Fault> refusal_;
    std::vector<MapInfo> maps_;
    std::map<Id, std::string> map_changes_;  // the message that made each block, link and item
    std::deque<Fault> faults_;
    Tick answered_tick_ = -1, applied_tick_ = -1;
    int unanswered_ = 0;
    bool replay_due_ = false;
    Tick asked_tick_ = -1;
    Answer answer_ = Answer::refused;
};

}  // namespace sparring
