// Holding ticks back from a transport that queues them out of sight. Python's pacing.py gives the rule.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "types.hpp"

namespace sparring::detail {

// One connection's. It is not told of waiting steps.
class Pacing {
public:
    static constexpr const char* late_replies =
        "replies keep coming later than their plans: the transport sends too slowly, the round trip is too long, or "
        "the server is overloaded. Raise plan_ticks, and in Unreal set ThreadTargetFrameTimeInSeconds=0.002";

    Pacing(double tick_rate, int plan_ticks) : tick_rate_(tick_rate), plan_ticks_(plan_ticks) {}

    // A transport that was slow will be again, and has a replay to send first.
    Pacing for_next_connection() const {
        Pacing next(tick_rate_, plan_ticks_);
        next.window_ = window_ > 0 ? least_window : 0;
        return next;
    }

    void stepped(Tick tick) {
        newest_tick_ = tick;
        ++steps_since_reply_;
    }

    bool holds(const std::vector<BotState>& states, int unanswered) const {
        const auto urgent = [](const BotState& state) {
            return state.kill.value_or(false) || state.died.value_or(false);
        };
        const bool full = window_ > 0 && window_ <= unanswered && held_in_a_row_ < tick_rate_ / 2;
        return full && std::none_of(states.begin(), states.end(), urgent);
    }

    void hold(const std::vector<BotState>& states) {
        auto merged = with_held_events(states, /*hearing=*/true);
        ++held_in_a_row_;
        held_.clear();
        for (auto& state : merged) {
            const Id id = state.id;
            held_[id] = std::move(state);
        }
    }

    // These states with the events of the ticks that were held, if any were.
    std::optional<std::vector<BotState>> release(const std::vector<BotState>& states, bool has_actors) {
        held_in_a_row_ = 0;
        if (held_.empty()) {
            return std::nullopt;
        }
        auto merged = with_held_events(states, has_actors);
        held_.clear();
        return merged;
    }

    // Whether the game is now to be told of late replies.
    bool answered(Tick tick, int unanswered) {
        const auto gap = std::exchange(steps_since_reply_, 0);
        const Tick lag = newest_tick_ - tick;
        streak_ = gap > 0 && lag >= plan_ticks_ ? streak_ + 1 : 0;
        window_ = next_window(gap, lag, unanswered);
        const bool starved = newest_tick_ - answered_tick_ > plan_ticks_;
        lag_ = lag;
        answered_tick_ = tick;
        return gap > 0 && keep_score(starved);
    }

private:
    static constexpr int queue_streak = 4, least_window = 2, most_window = 256, fault_score = 20;

    int next_window(Tick gap, Tick lag, int unanswered) const {
        if (streak_ >= queue_streak) {
            return least_window;
        }
        if (window_ == 0) {
            return 0;
        }
        if (gap > 1) {
            return std::clamp(lag > lag_ ? unanswered - 1 : unanswered + 1, least_window, window_);
        }
        const int wider = gap == 1 ? window_ + 1 : 2 * window_;
        return wider > most_window ? 0 : wider;
    }

    bool keep_score(bool starved) {
        score_ = std::clamp(starved ? score_ + 1 : score_ - 1, 0, fault_score);
        const bool due = score_ == fault_score && !reported_;
        reported_ = (reported_ || due) && score_ > 0;
        return due;
    }

    std::vector<BotState> with_held_events(std::vector<BotState> states, bool hearing) const {
        for (auto& state : states) {
            if (const auto held = held_.find(state.id); held != held_.end()) {
                add_events(held->second, hearing, state);
            }
        }
        return states;
    }

    static void add_events(const BotState& held, bool hearing, BotState& state) {
        if (state.fired.has_value() && held.fired.value_or(false)) {
            state.fired = true;
        }
        if (state.hit.has_value() && held.hit.value_or(false)) {
            state.hit = true;
        }
        if (state.hurt_by == -1) {
            state.hurt_by = held.hurt_by;
        }
        if (hearing) {
            auto heard = std::exchange(state.hears, {});
            heard.insert(heard.end(), held.hears.begin(), held.hears.end());
            std::set<Id> listed;
            for (const Id id : heard) {
                if (listed.insert(id).second) {
                    state.hears.push_back(id);
                }
            }
        }
    }

    double tick_rate_;
    int plan_ticks_;
    int window_ = 0;  // how many ticks may await a reply; 0 is any number
    int held_in_a_row_ = 0, score_ = 0;
    Tick newest_tick_ = -1, answered_tick_ = -1, lag_ = 0, steps_since_reply_ = 0, streak_ = 0;
    bool reported_ = false;
    std::map<Id, BotState> held_;
};

}  // namespace sparring::detail
