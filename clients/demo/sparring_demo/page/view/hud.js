// The numbers and words around the arena. All of them are set as text, never as markup.

import { FULL_HEALTH, FULL_SHIELD } from "../game/fighter.js";
import { Plot } from "./plot.js";

export const element = (id) => document.getElementById(id);

export function write(id, text) {
  if (element(id).textContent !== String(text)) element(id).textContent = text;
}

export const flash = (id) => element(id).animate({ opacity: [1, 0] }, 260);

export class Hud {
  #error = new Plot(element("error-plot"), { marks: [0, 2, 10, 30], unit: "°" });
  #turn = new Plot(element("turn-plot"), { marks: [0, 50, 200, 500], unit: "°/s", smoothing: 0.7 });

  clear() {
    for (const plot of [this.#error, this.#turn]) plot.clear();
  }

  /** Take in the tick that `duel` has just made. */
  sample(duel, shots) {
    for (const { by } of shots) if (by.hit) flash(by.id === 0 ? "hit-mark" : "hurt");
    if (!duel.fighting) return;
    const pairs = duel.fighters.map((fighter) => [fighter, duel.opponent(fighter)]);
    this.#error.push(pairs.map(([fighter, other]) => (fighter.sees(other) ? fighter.aimErrorDeg(other) : null)));
    this.#turn.push(duel.fighters.map((fighter) => fighter.turnDegS()));
  }

  draw(duel, names) {
    for (const { id, kills, shield, health, shots, hits } of duel.fighters) {
      write(`name-${id}`, names[id]);
      write(`kills-${id}`, kills);
      write(`accuracy-${id}`, shots ? `${Math.round((100 * hits) / shots)}% hit, ${hits} of ${shots}` : "no shots yet");
      element(`shield-${id}`).value = shield / FULL_SHIELD;
      element(`health-${id}`).value = health / FULL_HEALTH;
    }
    write("steered-skill", duel.steeredSkill === null ? "" : `Its skill is now ${duel.steeredSkill.toFixed(2)}`);
    const winner = duel.fighters.find((fighter) => fighter.alive);
    const outcome = winner ? `${names[winner.id]} won the round` : "A draw";
    write("verdict", duel.fighting ? "" : duel.counts ? outcome : "Not counted: the bot was cut off from the server");
    element("verdict").dataset.side = winner?.id;
    for (const plot of [this.#error, this.#turn]) plot.draw();
  }
}
