#include "pool.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "fair_match.hpp"
#include "fighter.hpp"

namespace sparring {
namespace {

void check_timing(const Bot& bot, const Timing& timing) {
    if (timing.lag < 0 || timing.lag > timing.plan_ticks ||
        static_cast<std::size_t>(timing.plan_ticks) >= bot.plan.reply.size()) {
        throw std::invalid_argument("a bot is spawned first, and its lag is within the plan that it was spawned for");
    }
}

void keep_score(Bot& bot, const Row& row) {
    const bool killed = row.state.events.kill > 0 && !row.kill_was_of_a_bot;
    const bool died = row.state.events.died > 0 && !row.death_was_by_a_bot;
    if (const auto share = bot.controls.kill_share; share && (killed || died)) {
        bot.controls.skill = steer_skill(skill_of(bot), *share, killed, died);
    }
}

}  // namespace

Pool make_pool(const Model& model, Windows& windows, Batch& batch) {
    if (batch.feature_count > kFeatures || batch.output_width != output_width(model)) {
        throw std::invalid_argument("the model does not fit its batch");
    }
    Pool pool{model, &windows, &batch, {}, {}, {}};
    pool.bots.reserve(windows.cache.places);
    pool.perceptions.reserve(windows.cache.places);
    reserve(pool.actions, windows.cache.places);
    return pool;
}

void spawn(Pool& pool, std::size_t slot, std::uint64_t seed, int plan_ticks) {
    if (slot >= pool.windows->cache.places || plan_ticks < 0 || plan_ticks > kMaxPlanTicks) {
        throw std::out_of_range("the pool has no such slot, or the plan is too long");
    }
    pool.bots.resize(std::max(pool.bots.size(), slot + 1));
    Bot& bot = pool.bots[slot] = Bot{};
    bot.seed = seed;
    make_room(bot.plan, plan_ticks);
    bot.fingers.by_button.resize(pool.model.button_habits.empty() ? 0 : kAllButtons);
    if (slot < pool.perceptions.size()) {
        pool.perceptions[slot] = {};
    }
}

void configure(Pool& pool, std::size_t slot, const Controls& controls) {
    Bot& bot = pool.bots.at(slot);
    const Angles count_deg = controls.style.count_deg;
    if (pool.model.output == Output::kStroke && std::min(count_deg.yaw, count_deg.pitch) <= 0) {
        throw std::invalid_argument("a stroke model's bot needs a mouse");
    }
    set_identity(*pool.windows, slot, controls.style.token, controls.style.vector);
    if (controls.weapon.value_or(Weapon{}).trigger != bot.controls.weapon.value_or(Weapon{}).trigger) {
        bot.history.trigger = {};
    }
    bot.controls = controls;
}

bool needs_model(const Pool& pool, const Tick& tick) {
    return std::any_of(tick.rows.begin(), tick.rows.end(),
                       [&](const Row& row) { return frame_is_due(pool.bots.at(row.slot), pool.model, tick.timing); });
}

void perceive(Pool& pool, Tick& tick) {
    for (Row& row : tick.rows) {
        const Bot& bot = pool.bots.at(row.slot);
        const Controls& controls = bot.controls;
        const Observer observer{controls.team, controls.field_of_view_deg, skill_of(bot), reaction_of(controls),
                                bot.seed};
        pool.perceptions.resize(std::max(pool.perceptions.size(), row.slot + 1));
        perceive(pool.perceptions[row.slot], observer, row, tick);
    }
}

void begin_tick(Pool& pool, const Row& row, const Timing& timing) {
    const std::size_t slot = row.slot;
    Bot& bot = pool.bots.at(slot);
    check_timing(bot, timing);
    const bool due = frame_is_due(bot, pool.model, timing);
    if (has_been_away(bot, pool.model, timing)) {
        clear(*pool.windows, slot);
    }
    bot.current.guide = row.guide;
    begin_tick(bot, pool.model, row.state, timing);
    if (due) {
        const ModelInput input = begin_frame(bot, pool.model, row.state, row.senses);
        add_frame(*pool.batch, slot, input.features.data(), std::array{input.intent.yaw, input.intent.pitch}.data());
    }
}

bool begin_tick(Pool& pool, Tick& tick, std::size_t max_frames) {
    const std::size_t frames_before = pool.batch->slots.size();
    for (; tick.begun < tick.rows.size(); ++tick.begun) {
        if (pool.batch->slots.size() - frames_before >= max_frames) {
            return false;
        }
        const Row& row = tick.rows[tick.begun];
        if (!tick.header.replay) {
            keep_score(pool.bots.at(row.slot), row);
        }
        begin_tick(pool, row, tick.timing);
    }
    tick.begun = 0;
    return true;
}

void end_frames(Pool& pool) {
    Batch& batch = *pool.batch;
    for (std::size_t frame = 0; frame < batch.slots.size(); ++frame) {
        Bot& bot = pool.bots.at(batch.slots[frame]);
        check_timing(bot, bot.current.timing);
        end_frame(bot, pool.model, &batch.outputs[frame * batch.output_width]);
    }
    batch.slots.clear();
}

void end_tick(Pool& pool, std::size_t slot, Id id, bool friend_in_danger) {
    Bot& bot = pool.bots.at(slot);
    const Timing& timing = bot.current.timing;
    check_timing(bot, timing);
    const Angles* views = bot.plan.reply.data();
    Actions& actions = pool.actions;
    actions.ids.push_back(id);
    actions.own_buttons.push_back(press_by_habit(bot, pool.model));
    actions.inputs.push_back(end_tick(bot, friend_in_danger));
    for (int ahead = 0; ahead <= actions.plan_ticks; ++ahead) {
        actions.views.push_back(views[std::min(ahead, timing.plan_ticks)]);
    }
}

void end_tick(Pool& pool, const Tick& tick) {
    clear(pool.actions, tick.timing.plan_ticks);
    Actions& actions = pool.actions;
    actions.has_targets = tick.has_actors;
    for (const Row& row : tick.rows) {
        const Bot& bot = pool.bots.at(row.slot);
        end_tick(pool, row.slot, row.id, endangers_friend(bot, row, tick));
        actions.notes.push_back({row.target_id, skill_of(bot), is_engaged(bot), bot.holding.id});
        actions.has_weapons = actions.has_weapons || bot.holding.id != kNoWeapon;
        actions.has_skills = actions.has_skills || bot.controls.kill_share.has_value();
    }
}

}  // namespace sparring
