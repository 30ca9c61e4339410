#include "bot.hpp"

#include <algorithm>
#include <cstddef>

namespace sparring {
namespace {

// A view this far from where the bot put it was set by the game, and is no turn of the bot's.
constexpr double kJoltDeg = 30;

double skill_of(const Bot& bot, const Model& model) {
    return bot.controls.skill.value_or(model.identities[bot.controls.identity].skill);
}

// What the game says that it applied, or else what it was last sent. The model sees no button that it never learned.
Inputs applied_inputs(const Bot& bot, const Model& model, const Inputs& sent) {
    const Inputs& own = bot.history.inputs;
    Inputs applied{sent_or(sent.forward, own.forward), sent_or(sent.right, own.right), {}};
    for (std::size_t button = 0; button < kButtons; ++button) {
        applied.buttons[button] = model.has_button[button] ? sent_or(sent.buttons[button], own.buttons[button]) : 0;
    }
    return applied;
}

double measured_tick_s(const History& history, const Timing& timing) {
    if (!timing.free_running || history.frames == 0) {
        return timing.tick_s;
    }
    const auto ticks = static_cast<double>(std::max<std::int64_t>(timing.tick - history.frame_tick, 1));
    return std::clamp((timing.time_s - history.frame_time_s) / ticks, kShortestTickS, kLongestTickS);
}

}  // namespace

bool has_been_away(const Bot& bot, const Model& model, const Timing& timing) {
    return timing.time_s - bot.history.time_s > model.window_s;
}

bool frame_is_due(const Bot& bot, const Model& model, const Timing& timing) {
    const Course& course = bot.plan.course;
    // Without a fixed tick, a stride measured before a pause or a slowdown can be far too long.
    const bool overdue = timing.free_running && timing.time_s - bot.history.frame_time_s > 1.5 / kFrameRate;
    const bool frame_over = overdue || timing.tick - bot.history.frame_tick >= course.stride;
    return has_been_away(bot, model, timing) || (frame_over && timing.tick + timing.lag > course.start_tick);
}

void begin_tick(Bot& bot, const Model& model, const State& state, const Timing& timing) {
    History& history = bot.history;
    if (has_been_away(bot, model, timing)) {
        history = {};
        history.frame_tick = timing.tick;
        restart(bot.plan, state.view, timing.tick);
    }
    history.time_s = timing.time_s;
    const Anchoring anchoring = anchor(bot.plan, state.view, timing);
    if (!within(anchoring.moved, kJoltDeg)) {
        history.memory.started = false;
    }
    const double trigger = applied_inputs(bot, model, state.inputs).buttons[kFire];
    history.fired = std::max(history.fired, sent_or(state.events.fired, trigger));

    bot.current.timing = timing;
    bot.current.in_sight_id = state.visible > 0 ? state.target_id : kNobody;
    bot.current.view_ahead = anchoring.view_ahead;
}

ModelInput begin_frame(Bot& bot, const Model& model, const State& state) {
    History& history = bot.history;
    const Timing& timing = bot.current.timing;
    const bool first = history.frames == 0;
    const double tick_s = bot.current.tick_s = measured_tick_s(history, timing);
    const auto seconds = [&](std::int64_t ticks) {
        return static_cast<double>(first ? frame_stride(tick_s) : ticks) * tick_s;
    };

    Frame frame;
    frame.state = state;
    frame.state.inputs = applied_inputs(bot, model, state.inputs);
    frame.state.events.fired = history.fired;
    frame.view = bot.current.view_ahead;
    frame.elapsed_s = seconds(timing.tick - history.frame_tick);
    frame.turning_s = seconds(timing.tick + timing.lag - bot.plan.course.start_tick);
    frame.lead_s = timing.lag * tick_s;
    delay_reaction(bot.controls, history.attention, frame.state, timing.time_s);
    frame.lift = aim_lift(bot.controls, history.attention, frame.state, frame.elapsed_s);
    const Sight& sight = bot.current.sight = observe(history.memory, frame);

    ModelInput input{features_of(frame, history.memory, sight), {}};
    if (!model.regresses) {
        const Dice dice = roll(bot.seed, history.frames);
        history.lapse = drift_lapse(model.sampling, history.lapse, frame.elapsed_s, first, dice);
        input.intent = intend(model.sampling, sight, skill_of(bot, model), history.lapse);
    }
    return input;
}

void end_frame(Bot& bot, const Model& model, const float* outputs) {
    History& history = bot.history;
    const Current& current = bot.current;
    const Timing& timing = current.timing;
    const Choice choice = model.regresses
                              ? regress(outputs)
                              : sample(model.sampling, outputs, skill_of(bot, model), roll(bot.seed, history.frames));

    Course course{timing.tick + timing.lag, frame_stride(current.tick_s), current.view_ahead, {}};
    // A bot's first frame only looks. Nothing has shown yet how late its replies are, and a turn planned without that
    // would reach the game as a jump.
    if (history.frames > 0 && current.sight.has_target) {
        const Angles turn = limit_turn(bot.controls, choice.turn * model.identities[bot.controls.identity].turn_gain);
        course.turn = turn * (static_cast<double>(course.stride) * current.tick_s * kFrameRate);
    }
    set_course(bot.plan, course, timing);

    history.inputs = {choice.forward, choice.right, press(bot.controls, choice.scores, current.sight)};
    history.firing_at_id = history.memory.target_id;
    history.fired = 0;
    history.frame_tick = timing.tick;
    history.frame_time_s = timing.time_s;
    ++history.frames;
}

Inputs end_tick(Bot& bot) {
    // These hold on every tick, and not only from the next frame.
    if (bot.controls.hold_fire || bot.current.in_sight_id != bot.history.firing_at_id) {
        bot.history.inputs.buttons[kFire] = 0;
    }
    return bot.history.inputs;
}

}  // namespace sparring
