#include "bot.hpp"

#include <algorithm>
#include <cstddef>

#include "fighter.hpp"

namespace sparring {
namespace {

// A view this far from where the bot put it was set by the game, and is no turn of the bot's.
constexpr double kJoltDeg = 30;

// A stroke's steps take the frame's first throws of the dice, and the timing of its keys takes the last.
constexpr std::uint64_t kDelayThrow = kMaxSteps;

// For this long after the trigger was not as the model had it, the game's report of it is no guide to the model's will.
constexpr double kOverruledS = 0.4;

// What the game says that it applied, or else what it was last sent. The model sees no button that it never learned.
Inputs applied_inputs(const Bot& bot, const Model& model, const Inputs& sent) {
    const Inputs& own = bot.history.inputs;
    Inputs applied{sent_or(sent.forward, own.forward), sent_or(sent.right, own.right), {}};
    applied = to_levels(bot.controls.tactics, applied);
    for (std::size_t button = 0; button < kButtons; ++button) {
        applied.buttons[button] = model.has_button[button] ? sent_or(sent.buttons[button], own.buttons[button]) : 0;
    }
    if (bot.history.time_s - bot.history.trigger.overruled_s < kOverruledS) {
        applied.buttons[kFire] = own.buttons[kFire];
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

// One turn for the whole frame, spread evenly.
Stroke steady_stroke(const Bot& bot, const Model& model, const float* outputs, std::int64_t stride, const Dice& dice) {
    const Angles turn = model.output == Output::kRegression ? regress_turn(outputs)
                                                            : sample_turn(outputs, model.sampling, skill_of(bot), dice);
    Stroke stroke;
    stroke.turns[0] = limit_turn(bot.controls, turn * bot.controls.style.turn_gain) *
                      (static_cast<double>(stride) * bot.current.tick_s * kFrameRate);
    return stroke;
}

Stroke draw_stroke(Bot& bot, const Model& model, const float* context, std::int64_t stride) {
    Hand& hand = bot.history.hand;
    const double frames_a_step = hand.step_s * kFrameRate;
    const Angles before = hand.speed * frames_a_step;

    Stroke stroke{steps_in(stride), {}, {}, hand.count_deg};
    std::array<Angles, kMaxSteps> wobbles{};
    const Angles pull = bot.history.push.pull * (1 / static_cast<double>(stroke.steps));
    Angles turned;
    for (std::size_t step = 0; step < stroke.steps; ++step) {
        const TurnOutputs mixture = run_hand(model.hand, context, hand_inputs(hand, bot.current.sight, turned, step));
        const Dice dice = roll(bot.seed, bot.history.frames, step);
        std::optional<double> wanted_deg;
        if (const auto& guide = bot.current.guide) {
            const double left_deg = wrap(guide->yaw_deg - bot.current.view_ahead.yaw - turned.yaw);
            const double frames_left = static_cast<double>(stroke.steps - step) * frames_a_step;
            wanted_deg = std::abs(left_deg) < guide->slack_deg ? 0 : left_deg / frames_left;
        }
        const Angles drawn =
            sample_step(mixture, hand.squashed[0], model.sampling, skill_of(bot), dice, wanted_deg) * frames_a_step;
        const Angles own = limit_turn(bot.controls, in_counts(drawn, hand.count_deg) * (1 / frames_a_step));
        stroke.turns[step] = limit_turn(bot.controls, own + pull * (1 / frames_a_step)) * frames_a_step;
        wobbles[step] = sample_wobble(dice);
        take_step(hand, own * frames_a_step);
        turned = turned + own * frames_a_step;
    }
    // Like the push that it answers, the pull is kept out of the model's past.
    bot.history.memory.view = bot.history.memory.view + bot.history.push.pull;
    if (stride > static_cast<std::int64_t>(stroke.steps)) {
        bend(stroke, before, wobbles);
    }
    if (may_pass_limit(bot.controls, stroke, stride, bot.current.tick_s)) {
        stroke.bends = {};
        stroke.count_deg = {};
    }
    return stroke;
}

void rest(Hand& hand, std::size_t steps) {
    for (std::size_t step = 0; step < steps; ++step) {
        take_step(hand, {});
    }
}

void set_inputs(Bot& bot, const Model& model, Keys keys) {
    History& history = bot.history;
    const Current& current = bot.current;
    const bool was_firing = history.inputs.buttons[kFire] > 0;
    const bool chosen = keys.scores[kFire] >= bot.controls.thresholds[kFire];
    if (should_seed_fire(history.attention, current.sight, was_firing, current.elapsed_s, model.sampling.seed_fire_s)) {
        keys.scores[kFire] = 1;
    }
    if (has_habits(model) && is_turning_to_target(history.approach, current.sight, current.timing.time_s)) {
        keys.scores[kFire] = history.inputs.buttons[kFire] = 0;  // from this very tick
    }
    history.earlier_inputs = history.inputs;
    history.inputs = {keys.forward, keys.right, press(bot.controls, keys.scores, current.sight)};
    history.delays = {};
    if (!was_firing && history.inputs.buttons[kFire] > 0 && !bot.controls.hold_fire) {
        ++bot.pulls.all;
        bot.pulls.seeded += chosen ? 0U : 1U;
    }
}

// People's keys do not all change on every second or fourth tick. The model says how they are by the frame's end.
void delay_changes(Bot& bot, std::int64_t stride) {
    const Dice dice = roll(bot.seed, bot.history.frames, kDelayThrow);
    for (std::size_t input = 0; input < kInputs; ++input) {
        bot.history.delays[input] = static_cast<std::uint8_t>(uniform(dice[input]) * static_cast<double>(stride));
    }
    if (bot.current.has_footwork) {
        bot.history.delays[offsetof(Inputs, buttons) / sizeof(double) + kJump] = 0;  // a late one may be no longer safe
    }
}

}  // namespace

std::size_t output_width(const Model& model) {
    if (model.output == Output::kRegression) {
        return kRegressionOutputs;
    }
    return model.output == Output::kMixture ? kMixtureOutputs : kStrokeOutputs;
}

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
        bot.footwork = {};
        history.frame_tick = timing.tick;
        restart(bot.plan, state.view, timing.tick);
        bot.fingers.situation = {};
        std::fill(bot.fingers.by_button.begin(), bot.fingers.by_button.end(), Finger{});
    }
    if (!model.button_habits.empty()) {
        State applied = state;
        applied.inputs = applied_inputs(bot, model, state.inputs);
        bot.fingers.elapsed_s = history.frames == 0 ? timing.tick_s : timing.time_s - history.time_s;
        notice(bot.fingers.situation, applied, bot.fingers.elapsed_s);
    }
    history.time_s = timing.time_s;
    const Anchoring anchoring = anchor(bot.plan, state.view, timing);
    if (!within(anchoring.moved, kJoltDeg)) {
        history.memory.started = false;
        history.hand = {};
        history.idling = {};
        history.push = {};
    } else if (model.output == Output::kStroke) {
        // A model continues whatever turn it sees in its past, so the game's pushes are kept out of it.
        history.memory.view = history.memory.view + anchoring.moved;
        history.push.since_frame = history.push.since_frame + anchoring.moved;
    }
    const double trigger = applied_inputs(bot, model, state.inputs).buttons[kFire];
    history.fired = std::max(history.fired, sent_or(state.events.fired, trigger));

    bot.current.timing = timing;
    bot.current.view_ahead = anchoring.view_ahead;
    note_target(bot, model, state);
}

ModelInput begin_frame(Bot& bot, const Model& model, const State& state, const Senses& senses) {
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
    frame.elapsed_s = bot.current.elapsed_s = seconds(timing.tick - history.frame_tick);
    frame.turning_s = seconds(timing.tick + timing.lag - bot.plan.course.start_tick);
    frame.lead_s = timing.lag * tick_s;
    take_weapon(bot, state);
    attend(bot, model, frame);
    const Sight& sight = bot.current.sight = observe(history.memory, frame);
    take_aim(bot, model, frame, senses);
    feel_footing(bot, frame, senses);

    if (model.output == Output::kStroke) {
        const std::int64_t stride = frame_stride(tick_s);
        history.hand.step_s = static_cast<double>(stride) * tick_s / static_cast<double>(steps_in(stride));
        history.hand.count_deg = bot.controls.style.count_deg;
    }

    ModelInput input{features_of(frame, history.memory, sight, history.hand), {}};
    if (model.output != Output::kRegression) {
        const Dice dice = roll(bot.seed, history.frames);
        history.lapse = drift_lapse(model.sampling, history.lapse, frame.elapsed_s, first, dice);
        input.intent = intend(model.sampling, sight, bot.controls.style, skill_of(bot), history.lapse);
    }
    return input;
}

void end_frame(Bot& bot, const Model& model, const float* outputs) {
    History& history = bot.history;
    const Timing& timing = bot.current.timing;
    const Dice dice = roll(bot.seed, history.frames);
    const std::int64_t stride = frame_stride(bot.current.tick_s);

    Course course{timing.tick + timing.lag, stride, bot.current.view_ahead, {}};
    // A bot's first frame only looks. Nothing has shown yet how late its replies are, and a turn planned without that
    // would reach the game as a jump.
    if (history.frames > 0 && bot.current.sight.has_target) {
        course.stroke = model.output == Output::kStroke ? draw_stroke(bot, model, outputs, stride)
                                                        : steady_stroke(bot, model, outputs, stride, dice);
    } else {
        rest(history.hand, steps_in(stride));
    }
    set_course(bot.plan, course, timing);

    const float* logits = model.output == Output::kRegression ? nullptr : outputs + output_width(model) - kKeyOutputs;
    Keys keys = logits == nullptr ? regress_keys(outputs) : sample_keys(logits, bot.controls.style, dice);
    if (bot.current.has_footwork && !bot.current.guide) {
        mind_footing(bot, keys, logits, course, dice);
    }
    set_inputs(bot, model, keys);
    if (model.output == Output::kStroke && history.frames > 0) {
        delay_changes(bot, stride);
    }
    history.firing_at_id = history.memory.target_id;
    history.fired = 0;
    history.frame_tick = timing.tick;
    history.frame_time_s = timing.time_s;
    ++history.frames;
}

OwnButtons press_by_habit(Bot& bot, const Model& model) {
    OwnButtons own;
    if (model.button_habits.empty()) {
        return own;
    }
    Fingers& fingers = bot.fingers;
    for (const ButtonHabit& habit : model.button_habits.at(bot.controls.style.presser)) {
        Finger& finger = fingers.by_button.at(habit.button);
        play_finger(finger, habit, fingers.situation, fingers.elapsed_s, bot.controls.thresholds[habit.button],
                    bot.seed);
        if (habit.button < kButtons) {
            History& history = bot.history;
            history.inputs.buttons[habit.button] = history.earlier_inputs.buttons[habit.button] = finger.held ? 1 : 0;
        } else {
            own[habit.button - kButtons] = finger.held;
        }
    }
    return own;
}

Inputs end_tick(Bot& bot, bool friend_in_danger) {
    History& history = bot.history;
    // These hold on every tick, and not only from the next frame.
    if (bot.controls.hold_fire || bot.current.in_sight_id != history.firing_at_id) {
        history.inputs.buttons[kFire] = history.earlier_inputs.buttons[kFire] = 0;
    }
    auto cells = bit_cast<Cells<Inputs>>(history.inputs);
    const auto earlier = bit_cast<Cells<Inputs>>(history.earlier_inputs);
    for (std::size_t input = 0; input < kInputs; ++input) {
        if (bot.current.timing.tick - history.frame_tick < history.delays[input]) {
            cells[input] = earlier[input];
        }
    }
    auto inputs = bit_cast<Inputs>(cells);
    inputs.buttons[kFire] = pull_trigger(bot, inputs.buttons[kFire] > 0, friend_in_danger) ? 1 : 0;
    return to_axes(bot.controls.tactics, inputs);
}

}  // namespace sparring
