// The states of the model's last window, from which another server takes a fight over.
#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "columns.hpp"
#include "types.hpp"
#include "wire.hpp"

namespace sparring {

class History {
public:
    explicit History(double tick_rate) : tick_rate_(tick_rate) {}

    std::int64_t next_serial() const { return next_serial_; }

    void fit(const wire::Reader& welcome) {
        const auto model = welcome.child("model");
        const double window_s = model.get<double>("window") / model.get<double>("frame_rate");
        const auto max_ticks = welcome.child("limits").get_or("max_replay_ticks", max_ticks_);
        if (!welcome.ok()) return;
        window_s_ = window_s;
        max_ticks_ = max_ticks;
    }

    // A tick replaces any from its number on, so that a replay always rises.
    void keep(Tick tick, std::optional<double> time, const std::vector<BotState>& states, const ActorStates& actors) {
        const double time_s = time.value_or(static_cast<double>(tick) / tick_rate_);
        while (!frames_.empty() && frames_.back().tick >= tick) frames_.pop_back();
        while (!frames_.empty() && (frames_.size() > max_ticks_ || time_s - frames_.front().time_s > window_s_))
            frames_.pop_front();
        frames_.push_back({next_serial_++, tick, time, time_s, states, actors});
    }

    // The messages for the ticks before the newest, with only the states for which `wanted(id, serial)` holds.
    template <class Wanted>
    std::vector<std::string> replay(Wanted wanted) const {
        std::vector<std::string> messages;
        for (std::size_t i = 0; i + 1 < frames_.size(); ++i) {
            const auto& frame = frames_[i];
            std::vector<BotState> kept;
            for (const auto& state : frame.states) {
                if (wanted(state.id, frame.serial)) kept.push_back(state);
            }
            if (kept.empty()) continue;
            auto message = wire::stamped("replay", frame.tick, frame.time);
            wire::write_columns(kept, frame.actors, message);
            messages.push_back(message.bytes());
        }
        return messages;
    }

private:
    struct Frame {
        std::int64_t serial;
        Tick tick;
        std::optional<double> time;
        double time_s;
        std::vector<BotState> states;
        ActorStates actors;
    };

    double tick_rate_, window_s_ = HUGE_VAL;
    std::size_t max_ticks_ = 256;
    std::int64_t next_serial_ = 0;
    std::deque<Frame> frames_;
};

}  // namespace sparring
