// A match on the core alone, as serving/match/ticks.py drives it, with a stroke model whose weights are all zeros.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clock.hpp"
#include "message.hpp"
#include "pool.hpp"
#include "roster.hpp"

namespace sparring {

class TestMatch {
public:
    static constexpr std::size_t kBots = 6;

    // Ids from 0 to 5 are bots, and 6 is a person. The odd ones have a team, a weapon and a map.
    TestMatch(double tick_s, int plan_ticks) : clock_(make_clock(tick_s, plan_ticks)) {
        for (std::size_t slot = 0; slot < kBots; ++slot) {
            spawn(pool_, slot, slot, plan_ticks);
            Controls controls;
            controls.style.count_deg = {0.1, 0.1};
            if (slot % 2 == 1) {
                controls.team = 0;
                controls.weapon = {static_cast<TriggerKind>(slot / 2), 0.2, 0.3, 30, 10, 2, 50};
                controls.tactics.ground = ground_;
                controls.kill_share = 0.5;
            }
            configure(pool_, slot, controls);
            add(roster_, {static_cast<Id>(slot), slot, 0});
        }
        add(roster_, {kBots, std::nullopt, 0});
        reserve(incoming_, kBots + 1);
        reserve(waiting_, kBots + 1);
    }

    void take(std::string_view message) {
        read_tick(incoming_, message, format_.convention, 64);
        advance(clock_, incoming_);
        assign_slots(roster_, incoming_);
        if (has_waiting_) {
            merge(incoming_, waiting_);
        }
        std::swap(incoming_, waiting_);
        has_waiting_ = true;
    }

    std::string_view reply(bool packed) {
        answer(clock_, waiting_);
        if (waiting_.has_actors) {
            perceive(pool_, waiting_);
        }
        begin_tick(pool_, waiting_);
        if (!batch_.slots.empty()) {
            choose_frames(call_, batch_, windows_, 0, batch_.slots.size());
            load_call(call_, batch_, windows_);
            store_call(call_, batch_, windows_);
        }
        end_frames(pool_);
        end_tick(pool_, waiting_);
        has_waiting_ = false;
        return pack_reply(buffer_, format_, {waiting_.header.tick, waiting_.skipped, 0, "\x80", packed}, pool_.actions);
    }

    const Actions& actions() const { return pool_.actions; }

private:
    static constexpr WindowShape kShape{2, 2, 1, 9, 8, 1, 2};

    // A floor of 2 m by 2 m about the origin, with one wall, and two patches that are hidden from each other.
    std::shared_ptr<const Ground> ground_ = std::make_shared<Ground>(
        Ground{{{{}, {}, {{1, 0, 1}, {0, 1, 1}, {-1, 0, 1}, {0, -1, 1}}, {{{1, -1, 0}, {1, 1, 0}}}, {}, {0, 1}}},
               {{{0, 0.5, 0}, {{1, {}}}, {true, false}}, {{0, -0.9, 0}, {{0, {}}}, {false, true}}},
               {{0, 0}},
               0});
    std::vector<std::byte> cache_ = std::vector<std::byte>(kShape.buffers * kBots * window_bytes(kShape));
    std::vector<std::byte> stage_ = cache_;
    std::vector<std::byte> identity_rows_ = cache_;
    Windows windows_ = make_windows(kShape, {cache_.data(), kBots}, identity_rows_.data(), 1);
    Batch batch_ = make_batch(kBots, kFeatures, kStrokeOutputs);
    Call call_ = make_call(batch_, {stage_.data(), kBots}, true);
    Pool pool_ =
        make_pool({Output::kStroke, 1, {{9, 1}, {2, 1}, 3, 2, 0.3, 2, {1, 0.5}}, {true}, {}}, windows_, batch_);
    ReplyFormat format_{{}, {{"fire", kFire}}};
    GameClock clock_;
    Roster roster_;
    Tick incoming_;
    Tick waiting_;
    bool has_waiting_ = false;
    std::string buffer_;
};

}  // namespace sparring
