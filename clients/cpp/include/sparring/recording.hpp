// Which of people's ticks the server has taken, and telling the game of the others.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "types.hpp"
#include "wire.hpp"

namespace sparring::detail {

class Recording {
public:
    static constexpr const char* backlog = "too many ticks await a reply";
    static constexpr const char* no_connection = "there is no connection";
    static constexpr const char* refused = "a tick was refused";

    explicit Recording(std::function<void(Fault)> report) : report_(std::move(report)) {}

    std::int64_t unrecorded_ticks() const { return unrecorded_ticks_; }
    // Up to this, a tick that names a person is still sent.
    int max_unanswered() const { return max_unanswered_; }
    bool pending() const {
        return std::any_of(sent_.begin(), sent_.end(), [](const Sent& each) { return !each.people.empty(); });
    }

    // A fifth of the server's burst is left for a replay and for control messages.
    void fit(const wire::Reader& welcome) {
        const auto limits = welcome.child("limits");
        const auto burst = limits.get_or("max_message_burst", smallest_burst);
        max_unanswered_ = static_cast<int>(std::clamp<std::int64_t>(burst, 0, default_burst) * 4 / 5);
    }

    void sent(Tick tick, std::vector<Id> people, int unanswered) {
        sent_.push_back({tick, std::move(people)});
        // The server refuses every tick, so no reply comes.
        if (static_cast<int>(sent_.size()) > unanswered + max_unanswered_) lose_oldest(refused);
    }

    // An error does not say which message it refuses, so a refused tick shows as one that a later reply lacks.
    void answered(const wire::Reader& reply) {
        const auto tick = reply.get<Tick>("tick");
        const auto skipped = reply.get_or("skipped", 0);
        std::set<Id> at_fault;
        for (const auto& error : reply.entries("errors")) at_fault.insert(error.get<Id>("id"));
        if (!reply.ok()) return;
        const auto own = std::find_if(sent_.begin(), sent_.end(), [&](const Sent& each) { return each.tick == tick; });
        for (auto later_ticks = own == sent_.end() ? -1 : own - sent_.begin(); later_ticks >= 0; --later_ticks) {
            if (later_ticks > skipped) {
                lose_oldest(refused);
            } else {
                for (const Id id : sent_.front().people) unrecorded_ticks_ += at_fault.count(id) != 0;
                sent_.pop_front();
            }
        }
        end_before(tick);
    }

    void lose(Tick tick, const std::vector<Id>& people, const char* cause) {
        for (const Id id : people) {
            auto& loss = losses_[id];
            if (loss.ticks++ == 0) report(id, "person " + std::to_string(id) + " is not being recorded: " + cause);
            if (tick > loss.last_tick) loss.last_tick = tick;
            ++unrecorded_ticks_;
        }
    }

    // The connection has ended.
    void abandon() {
        while (!sent_.empty()) lose_oldest("the connection ended before the server answered");
    }

    // The client has closed.
    void finish() {
        abandon();
        end_before(INT64_MAX);
    }

private:
    static constexpr std::int64_t smallest_burst = 1500, default_burst = 5000;

    struct Sent {
        Tick tick;
        std::vector<Id> people;
    };
    struct Loss {
        std::int64_t ticks = 0;
        Tick last_tick = -1;
    };

    void lose_oldest(const char* cause) {
        lose(sent_.front().tick, sent_.front().people, cause);
        sent_.pop_front();
    }

    void end_before(Tick tick) {
        for (const auto& [id, loss] : std::exchange(losses_, {})) {
            if (loss.last_tick >= tick) {
                losses_[id] = loss;
            } else {
                report(id,
                       std::to_string(loss.ticks) + " of person " + std::to_string(id) + "'s ticks went unrecorded");
            }
        }
    }

    void report(Id id, std::string message) { report_({"unrecorded", std::move(message), id}); }

    std::function<void(Fault)> report_;
    std::deque<Sent> sent_;  // each tick that no reply has accounted for
    std::map<Id, Loss> losses_;
    std::int64_t unrecorded_ticks_ = 0;
    int max_unanswered_ = 0;
};

}  // namespace sparring::detail
