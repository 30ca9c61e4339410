#include "fighter.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace sparring {
namespace {

constexpr double kStaringDeg = 20;

// The shot that the bot would fire on this tick's reply, and the one that it is aiming for.
std::array<Shot, 2> coming_shots(const Bot& bot) {
    const Current& current = bot.current;
    const Angles view = bot.plan.reply[static_cast<std::size_t>(current.timing.lag)];
    const double impact_m = bot.history.lead.distance_m;
    return {Shot{view + current.recoil, current.target_m, impact_m, current.floor_m},
            Shot{current.aim + current.recoil, current.target_m, impact_m, current.floor_m}};
}

bool may_fire(const Bot& bot) {
    const Current& current = bot.current;
    const bool in_sight = current.visible && current.sight.visible && current.in_sight_id == bot.history.firing_at_id;
    if (!in_sight || bot.controls.hold_fire) {
        return false;
    }
    const auto& weapon = bot.controls.weapon;
    const bool faces_wall = current.has_footwork && bot.footwork.faces_wall;
    return !weapon || (bot.history.lead.reachable && !faces_wall && !is_ill_advised(*weapon, coming_shots(bot)[0]));
}

}  // namespace

void note_target(Bot& bot, const Model& model, const State& state) {
    Current& current = bot.current;
    current.visible = state.visible > 0 && state.target_id != kNoTarget;
    current.in_sight_id = current.visible ? state.target_id : kNoTarget;
    if (has_habits(model)) {
        current.in_sight_id = note_glimpse(bot.history.glimpse, state, current.timing.time_s);
    }
    current.recoil = recoil_of(state);
    if (bot.controls.weapon || bot.controls.team) {
        const double their_feet_m = state.target.z - sent_or(state.target_height, kDefaultHeightM) / 2;
        current.target_m = length(state.target - state.eye);
        current.floor_m = state.eye.z - std::min(feet_of(state).z, their_feet_m);
    }
}

void take_weapon(Bot& bot, const State& state) {
    if (bot.controls.weapons.empty()) {
        bot.holding = {};
        return;
    }
    const double time_s = bot.current.timing.time_s;
    const auto distance_m =
        is_somebody(state.target_id) ? std::optional{length(state.target - state.eye)} : std::nullopt;
    const Carried& chosen = choose_weapon(bot.holding, bot.controls.weapons,
                                          {distance_m, bot.current.in_sight_id != kNoTarget, skill_of(bot), time_s});
    bot.controls.weapon = chosen.weapon;
    if (bot.holding.drawn_s == time_s) {
        Trigger& trigger = bot.history.trigger;
        trigger.press_s = std::max(trigger.press_s, time_s) + chosen.draw_s;
        trigger.down = false;
    }
}

void attend(Bot& bot, const Model& model, Frame& frame) {
    History& history = bot.history;
    const double time_s = bot.current.timing.time_s;
    if (has_habits(model) && bot.current.in_sight_id != kNoTarget) {
        keep_in_sight(history.glimpse, frame.state);
    }
    delay_reaction(bot.controls, history.attention, frame.state, time_s);
    if (has_habits(model)) {
        look_about(history.idling, frame, history.push.since_frame.yaw, time_s, bot.seed);
    }
    if (bot.controls.weapon && bot.controls.weapon->speed_m_s) {
        frame.state.projectile = 0;  // which would have the model aim loosely, as if it had to guess the lead
    }
    frame.lift = aim_lift(bot.controls, history.attention, frame.state, frame.elapsed_s);
}

void take_aim(Bot& bot, const Model& model, Frame& frame, const Senses& senses) {
    History& history = bot.history;
    Sight& sight = bot.current.sight;
    const auto& weapon = bot.controls.weapon;
    const bool known = weapon && weapon->speed_m_s;
    if (is_somebody(frame.state.target_id) && (known || (sight.projectile && has_habits(model)))) {
        lead_target(history.lead, sight, known ? *weapon : kAnyProjectile, skill_of(bot), frame.elapsed_s,
                    roll_for(Purpose::kLead, bot.seed, history.frames));
    } else {
        history.lead.distance_m = sight.distance_m;
        history.lead.reachable = true;
    }
    const Angles view = frame.view;
    if (has_habits(model)) {
        steady_overhead(history.steep_heading_deg, sight, frame);
    }
    bot.current.aim = view + sight.error;
    if (has_habits(model)) {
        feel_push(history.push, sight, is_somebody(frame.state.target_id), skill_of(bot), frame.elapsed_s);
        sight.urgent =
            is_somebody(frame.state.target_id) ? senses.perceived : std::abs(sight.error.pitch) > kStaringDeg;
    }
}

void feel_footing(Bot& bot, const Frame& frame, const Senses& senses) {
    bot.current.has_footwork = needs_footwork(bot.controls.tactics, bot.controls.weapon, frame.state, senses);
    if (bot.current.has_footwork) {
        feel_body(bot.footwork.body, frame, senses);
    }
}

void mind_footing(Bot& bot, Keys& keys, const float* logits, const Course& course, const Dice& dice) {
    const History& history = bot.history;
    Stride stride;
    stride.time_s = bot.current.timing.time_s;
    stride.yaw_deg = course.start_view.yaw + turned_after(course.stroke, 1).yaw;
    const auto ticks = static_cast<double>(course.stride);
    stride.cadence = {ticks * bot.current.tick_s, bot.current.timing.lag / ticks};
    stride.held = history.inputs;
    stride.held_s = std::min(history.memory.held_s[0], history.memory.held_s[1]);
    stride.would_jump = keys.scores[kJump] >= bot.controls.thresholds[kJump];
    const Leaning leaning = lean(bot.footwork, bot.controls.tactics, bot.controls.weapon, stride);
    sample_moves(keys, logits, leaning, dice);
    take_keys(bot.footwork, stride, keys.forward, keys.right);
    const bool same = keys.forward == stride.held.forward && keys.right == stride.held.right;
    if (!(same ? leaning.may_jump : leaning.may_jump_any)) {
        keys.scores[kJump] = 0;
    }
}

bool endangers_friend(const Bot& bot, const Row& row, const Tick& tick) {
    const auto& team = bot.controls.team;
    if (!team || !bot.current.visible) {
        return false;
    }
    const double splash_m = bot.controls.weapon ? bot.controls.weapon->splash_m : 0;
    const auto [shot, intended] = coming_shots(bot);
    return endangers_friend(tick.actors, row.id, *team, row.state.eye, shot, splash_m) ||
           endangers_friend(tick.actors, row.id, *team, row.state.eye, intended, splash_m);
}

bool pull_trigger(Bot& bot, bool wanted, bool friend_in_danger) {
    const Current& current = bot.current;
    Chance chance{wanted, !friend_in_danger && may_fire(bot), 0, current.sight.height_deg};
    if (bot.controls.weapon) {
        const auto ticks = static_cast<double>(current.timing.tick + 1 - bot.history.frame_tick);
        const auto [shot, intended] = coming_shots(bot);
        chance.error_deg =
            length(wrap(intended.way + current.sight.drift * (ticks * current.tick_s * kFrameRate) - shot.way));
    }
    return work_trigger(bot.history.trigger, bot.controls.weapon.value_or(Weapon{}), chance, current.timing, bot.seed);
}

bool is_engaged(const Bot& bot) {
    const Body& body = bot.footwork.body;
    return bot.current.in_sight_id != kNoTarget || (body.enemy && is_retreating(bot.controls.tactics, body));
}

}  // namespace sparring
