// What the client remembers of one bot: enough to bring it back, and the newest word from the server.

export class Bot {
  /** Apart from the spawn, so that a change which the server refuses cannot keep the bot away. */
  changes = null;
  order = null;
  /** Replies up to this tick were for its last life. */
  bornAfter = -1;
  /** Routes up to this tick were for its last order. */
  orderedAfter = -1;
  /** The newest reply that names it, its row there, and the game's own buttons of the model that made it. */
  plan = null;
  route = null;
  /** Where the server has steered it to, or what the game has set since. */
  skill = null;
  /** Replies up to this tick were made before the game set its skill. */
  skillAfter = -1;

  /** Frames of the history before `firstSerial` are of its last life. */
  constructor(spawn, firstSerial) {
    [this.spawn, this.firstSerial] = [structuredClone(spawn), firstSerial];
  }

  get steered() {
    return (this.changes?.kill_share === undefined ? this.spawn : this.changes).kill_share > 0;
  }

  change(controls, sentTick) {
    if (controls.skill !== undefined) [this.skill, this.skillAfter] = [controls.skill, sentTick];
    const entries = Object.entries(structuredClone(controls));
    const given = Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    if (given.thresholds) given.thresholds = { ...this.changes?.thresholds, ...given.thresholds };
    this.changes = { ...this.changes, ...given };
  }

  takePlan(reply, row, ownButtons) {
    this.plan = { reply, row, ownButtons };
    if (this.steered && reply.tick > this.skillAfter) this.skill = reply.skill?.[row] ?? this.skill;
  }

  /** Returns the entry's fault, if any. Every route says `stuck` while that lasts, and only the first is a fault. */
  takeRoute({ id, points, watch, arrived, actions = [], error }) {
    const stuck = error?.code === "stuck";
    const alreadyTold = stuck && this.route?.stuck;
    this.route = error && !stuck ? null : { points, watch, arrived, actions, stuck };
    return error && !alreadyTold ? { id, code: error.code, message: error.message } : null;
  }

  /** The messages that put it on a server, to be sent after `sentTick`. */
  comeback(sentTick) {
    this.bornAfter = this.orderedAfter = this.skillAfter = sentTick;
    const { changes, skill, spawn } = this;
    const configure = this.steered && skill !== null ? { ...changes, id: spawn.id, skill } : changes;
    return Object.entries({ spawn, configure, navigate: this.order })
      .filter(([, entry]) => entry)
      .map(([type, entry]) => ({ type, bots: [entry] }));
  }
}
