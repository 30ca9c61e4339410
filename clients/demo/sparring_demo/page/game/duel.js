// Rounds between two fighters, each moved by a person or by the server. No drawing and no DOM.

import { between, STARTS, yawOf } from "./arena.js";
import { AT_REST, Fighter, TICK_RATE } from "./fighter.js";
import { waypoint } from "./route.js";

const INTERVAL_TICKS = 1.5 * TICK_RATE;
/** A bot that has just lost sight of its opponent keeps its own footwork for this long. */
const PATIENCE_TICKS = 0.6 * TICK_RATE;
/** Left to itself the model closes to arm's length. The game stops its advance at FAR_M, and backs it off by NEAR_M. */
const [NEAR_M, FAR_M] = [3, 8];

export class Duel {
  fighters = [new Fighter(0), new Fighter(1)];
  tick = 0;
  round = 0;
  /** How many ticks into a reply's plan the bots are; null while they have none. */
  lateTicks = null;
  #client;
  #controls;
  #recording = null;
  #sightTick = 0;
  #endTick = null;

  /**
   * @param client a SparringClient that has not yet been given a tick
   * @param controls each side's identity and skill
   * @param person moves side 0, if given: `face(yaw)` sets its view and `read()` returns its view and inputs
   */
  constructor(client, controls, person = null) {
    this.#client = client;
    this.#controls = [...controls];
    this.person = person;
    this.bots = this.fighters.slice(person ? 1 : 0);
    this.#startRound();
  }

  get fighting() {
    return this.#endTick === null;
  }

  opponent(fighter) {
    return this.fighters[1 - fighter.id];
  }

  configure(side, controls) {
    this.#controls[side] = controls;
    if (this.bots.includes(this.fighters[side])) this.#client.configure(side, controls);
  }

  /** Send the person's play to `client` under the name `player`, an episode a round. With no client, stop. */
  record(client, player) {
    this.#recording = client && { client, player };
    client?.spawnPlayer(0, player);
  }

  /** Advance a tick. Returns its shots. */
  step() {
    this.tick += 1;
    if (!this.fighting) {
      this.#rest();
      return [];
    }
    const actions = this.#client.step(
      this.tick,
      this.bots.map((bot) => bot.state(this.opponent(bot))),
    );
    this.lateTicks = actions.get(1)?.late_ticks ?? null;
    if (this.fighters.some((fighter) => fighter.sees(this.opponent(fighter)))) this.#sightTick = this.tick;
    for (const fighter of this.fighters) {
      const order = this.bots.includes(fighter) ? this.#order(fighter, actions.get(fighter.id)) : this.person.read();
      fighter.move(order, this.opponent(fighter));
    }
    const shots = this.fighters.map((by) => ({ by, end: by.shoot(this.opponent(by)) })).filter(({ end }) => end);
    for (const fallen of this.fighters.filter((fighter) => !fighter.alive)) {
      this.opponent(fallen).kills += 1;
      this.#endTick = this.tick;
    }
    const [you, bot] = this.fighters;
    this.#recording?.client.step(this.tick, [{ ...you.state(bot), hit: you.hit, kill: !bot.alive, died: !you.alive }]);
    return shots;
  }

  /** The model aims, fires and dodges. The game finds the way and keeps the range; with no plan it holds the bot still. */
  #order(bot, action) {
    if (!action) return { yaw: bot.yaw, pitch: bot.pitch, ...AT_REST };
    const { feet } = this.opponent(bot);
    if (this.tick - this.#sightTick < PATIENCE_TICKS) {
      const mostForward = Math.max((Math.hypot(...between(bot.feet, feet)) - FAR_M) / (FAR_M - NEAR_M), -1);
      return { ...action, move_forward: Math.min(action.move_forward, mostForward) };
    }
    const leftward = yawOf(between(bot.feet, waypoint(bot.feet, feet))) - action.yaw;
    return { ...action, move_forward: Math.cos(leftward), move_right: -Math.sin(leftward), jump: false };
  }

  #rest() {
    for (const fighter of this.fighters) {
      const { yaw, pitch } = fighter.alive && !this.bots.includes(fighter) ? this.person.read() : fighter;
      fighter.move({ yaw, pitch, ...AT_REST }, this.opponent(fighter));
    }
    if (this.tick - this.#endTick >= INTERVAL_TICKS) this.#startRound();
  }

  #startRound() {
    const places = STARTS[this.round++ % STARTS.length];
    for (const fighter of this.fighters) fighter.place(places[fighter.id]);
    for (const bot of this.bots) this.#client.spawn(bot.id, this.#controls[bot.id]);
    this.person?.face(this.fighters[0].yaw);
    this.#recording?.client.spawnPlayer(0, this.#recording.player);
    [this.#sightTick, this.#endTick] = [this.tick, null];
  }
}
