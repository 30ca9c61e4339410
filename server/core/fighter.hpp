// The rules that make a fighter of the model, in the order in which a bot's tick calls on them.
#pragma once

#include "bot.hpp"
#include "tick.hpp"

namespace sparring {

// Older models play as they did, in all that a game has not asked to be otherwise. So they have no glimpse, no
// glances, no pull against pushes and no lead for `projectile`, and do not let go of the trigger in a turn.
inline bool has_habits(const Model& model) { return model.output == Output::kStroke; }

// On every tick, whether or not a frame is due.
void note_target(Bot& bot, const Model& model, const State& state);

// For a bot that carries several.
void take_weapon(Bot& bot, const State& state);

// Decide what the frame's target is to the bot, before the model observes it.
void attend(Bot& bot, const Model& model, Frame& frame);

// Move the sight from the target to where the view should be.
void take_aim(Bot& bot, const Model& model, Frame& frame, const Senses& senses);

void feel_footing(Bot& bot, const Frame& frame, const Senses& senses);

// Choose the movement keys again, for a bot that has footwork. `logits` are as for `sample_moves`.
void mind_footing(Bot& bot, Keys& keys, const float* logits, const Course& course, const Dice& dice);

// By the shot that it would fire on this tick's reply, or by the one that it is aiming for.
bool endangers_friend(const Bot& bot, const Row& row, const Tick& tick);

// Whether the trigger is to be down, given whether the model wants to be firing.
bool pull_trigger(Bot& bot, bool wanted, bool friend_in_danger);

// Whether its feet are busy with a fight, and are not to follow a route.
bool is_engaged(const Bot& bot);

}  // namespace sparring
