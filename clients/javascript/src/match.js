// A match across connections, with no I/O: the handshake, the bots to bring back, and what may be sent when.

import { Follower, toColumns } from "./follower.js";

const FINAL_CODES = ["unauthorized", "unsupported_protocol", "unknown_model", "bad_message"];

export class Match {
  status = "connecting";
  welcome = null;
  refusal = null;
  #hello;
  #send;
  #maxUnanswered;
  #follower = new Follower();
  /** Each bot's spawn, and apart from it the changes since: one that the server refuses must not keep the bot away. */
  #bots = new Map();

  constructor({ max_unanswered_ticks = 256, plan_ticks = 8, ...hello }, send) {
    this.#hello = { type: "hello", protocol: 1, plan_ticks, ...hello };
    this.#maxUnanswered = max_unanswered_ticks;
    this.#send = send;
  }

  get awaitsServer() {
    return this.status === "connecting" || this.#follower.unanswered.length > 0;
  }

  opened() {
    this.#send(this.#hello);
  }

  lost() {
    if (this.status === "ready") this.status = "connecting";
  }

  /** Take in a message from the server. Returns its faults. */
  receive(message) {
    switch (message.type) {
      case "welcome":
        this.#begin(message);
        return [];
      case "error": {
        const fault = { code: message.code, message: message.message };
        if (this.status === "connecting" && FINAL_CODES.includes(fault.code)) {
          [this.status, this.refusal] = ["refused", fault];
        }
        this.#follower.unanswered.shift();
        return [fault];
      }
      case "actions":
        this.#follower.receive(message);
        break;
      case "spawned":
        message.ids.forEach((id, row) => {
          if (this.#bots.has(id)) this.#bots.get(id).spawn.seed = message.seeds[row];
        });
        break;
      case "configured":
      case "despawned":
        break;
      default:
        return [];
    }
    return (message.errors ?? []).map(({ id, code, message }) => ({ id, code, message }));
  }

  spawn(bot) {
    this.#bots.set(bot.id, { spawn: structuredClone(bot), changes: null });
    this.#follower.spawn(bot.id);
    this.#control({ type: "spawn", bots: [bot] });
  }

  configure(bot) {
    const known = this.#bots.get(bot.id);
    if (known) {
      const given = Object.fromEntries(Object.entries(bot).filter(([, value]) => value !== undefined));
      if (given.thresholds) given.thresholds = { ...known.changes?.thresholds, ...given.thresholds };
      known.changes = { ...known.changes, ...given };
    }
    this.#control({ type: "configure", bots: [bot] });
  }

  despawn(id) {
    this.#bots.delete(id);
    this.#follower.despawn(id);
    this.#control({ type: "despawn", ids: [id] });
  }

  step(tick, states, time) {
    const columns = toColumns(states);
    if (this.status === "ready" && this.#follower.unanswered.length < this.#maxUnanswered) {
      this.#send(this.#follower.tickMessage(tick, columns, time));
    }
    return this.#follower.actions(tick, columns.id);
  }

  #begin(welcome) {
    [this.status, this.welcome, this.#follower] = ["ready", welcome, new Follower()];
    for (const [id, { spawn, changes }] of [...this.#bots].sort(([a], [b]) => a - b)) {
      this.#follower.spawn(id);
      this.#send({ type: "spawn", bots: [spawn] });
      if (changes) this.#send({ type: "configure", bots: [changes] });
    }
  }

  #control(message) {
    if (this.status === "ready") this.#send(message);
  }
}
