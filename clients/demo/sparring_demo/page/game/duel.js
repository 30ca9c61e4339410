// Rounds between two fighters, each moved by a person or by the server. No drawing and no DOM.

import { between, MAP, STARTS } from "./arena.js";
import { AT_REST, EQUIPMENT, Fighter, RUN_M_S, TICK_RATE } from "./fighter.js";

const INTERVAL_TICKS = 1.5 * TICK_RATE;
const TACTICS = { map: MAP, preferred_range: 10 };
/** A bot with no target makes for a starting place at least this far off, and gives each this long. */
const [SEARCH_M, SEARCH_TICKS] = [15, 10 * TICK_RATE];

export class Duel {
  fighters = [new Fighter(0), new Fighter(1)];
  tick = 0;
  round = 0;
  /** How many ticks into a reply's plan the bots are; null while they have none. */
  lateTicks = null;
  /** The orange bot's skill, while the server steers it. */
  steeredSkill = null;
  /** False once a bot with no plan has been hit. The rest of that round is not scored, recorded or steered by. */
  counts = true;
  #client;
  #controls;
  #recording = null;
  /** When each searching bot was last sent somewhere, by id. */
  #searches = new Map();
  #endTick = null;

  /**
   * @param client a SparringClient that has not yet been given a tick
   * @param controls each side's `identity`, `skill` and `kill_share`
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

  /** Change a bot. The score and any wounds were against the old one, so they go. */
  configure(side, controls) {
    this.#controls[side] = controls;
    if (!this.bots.includes(this.fighters[side])) return;
    this.#client.configure(side, controls);
    this.steeredSkill = null;
    for (const fighter of this.fighters) fighter.clearScore();
    if (this.fighters.some((fighter) => fighter.hurt)) this.#startRound();
  }

  /** Send the person's play to `client` under the name `player`, an episode a round. With no client, stop. */
  record(client, player) {
    this.#recording = client && { client, player };
    this.#startEpisode();
  }

  /** Advance a tick. Returns its shots. */
  step() {
    this.tick += 1;
    if (!this.fighting) {
      // The server steers skill by kills and deaths, so it must hear how the round ended.
      if (this.counts && this.tick === this.#endTick + 1) this.#send(this.#client, this.bots);
      this.#rest();
      return [];
    }
    const actions = this.#send(this.#client, this.bots);
    const orange = actions.get(1);
    this.lateTicks = orange?.late_ticks ?? null;
    if (orange) this.steeredSkill = orange.skill;
    for (const bot of this.bots) if (actions.has(bot.id)) this.#direct(bot, actions.get(bot.id).target_id);
    for (const fighter of this.fighters) {
      const order = this.bots.includes(fighter) ? actions.get(fighter.id) : this.person.read();
      // With no plan, the game holds a bot still.
      fighter.move(order ?? { yaw: fighter.yaw, pitch: fighter.pitch, ...AT_REST }, this.opponent(fighter));
    }
    const shots = this.fighters.map((by) => ({ by, end: by.shoot(this.opponent(by)) })).filter(({ end }) => end);
    if (this.bots.some((bot) => !actions.has(bot.id) && this.opponent(bot).hit)) this.counts = false;
    for (const fallen of this.fighters.filter((fighter) => !fighter.alive)) {
      if (this.counts) this.opponent(fallen).kills += 1;
      this.#endTick = this.tick;
    }
    if (this.#recording && this.counts) this.#send(this.#recording.client, [this.fighters[0]]);
    return shots;
  }

  #send(client, fighters) {
    const states = fighters.map((fighter) => fighter.state(this.opponent(fighter)));
    const actors = this.fighters.map((fighter) => fighter.actor);
    return client.step(this.tick, states, undefined, actors);
  }

  /** Give a bot somewhere to search, for as long as it knows of nobody to fight. */
  #direct(bot, targetId) {
    const sinceTick = this.#searches.get(bot.id) ?? -Infinity;
    if (targetId >= 0) {
      if (this.#searches.delete(bot.id)) this.#client.navigate(bot.id, null);
    } else if (this.tick - sinceTick > SEARCH_TICKS || this.#client.route(bot.id)?.arrived) {
      const places = STARTS.flat().filter((place) => Math.hypot(...between(bot.feet, place)) > SEARCH_M);
      this.#client.navigate(bot.id, places[Math.floor(Math.random() * places.length)], { speed: RUN_M_S });
      this.#searches.set(bot.id, this.tick);
    }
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
    for (const bot of this.bots) {
      this.#client.spawn(bot.id, { ...EQUIPMENT, ...TACTICS, team: bot.id, ...this.#controls[bot.id] });
    }
    this.#searches.clear();
    this.person?.face(this.fighters[0].yaw);
    this.#startEpisode();
    [this.#endTick, this.counts] = [null, true];
  }

  #startEpisode() {
    this.#recording?.client.spawnPlayer(0, this.#recording.player, { ...EQUIPMENT, team: 0 });
  }
}
