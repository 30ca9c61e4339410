// What the client remembers of one bot: enough to bring it back, and the newest word from the server.

export class Bot {
  /** Apart from the spawn, so that a change which the server refuses cannot keep the bot away. */
  changes = null;
  order = null;
  /** Replies up to this tick were for its last life. */
  bornAfter = -1;
  /** Routes up to this tick were for its last order. */
  orderedAfter = -1;
  /** The newest reply that names it, and its row there. */
  plan = null;
  route = null;

  /** Frames of the history before `firstSerial` are of its last life. */
  constructor(spawn, firstSerial) {
    [this.spawn, this.firstSerial] = [structuredClone(spawn), firstSerial];
  }

  change(controls) {
    const entries = Object.entries(structuredClone(controls));
    const given = Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    if (given.thresholds) given.thresholds = { ...this.changes?.thresholds, ...given.thresholds };
    this.changes = { ...this.changes, ...given };
  }

  /** The messages that put it on a server, to be sent after `sentTick`. */
  comeback(sentTick) {
    this.bornAfter = this.orderedAfter = sentTick;
    return Object.entries({ spawn: this.spawn, configure: this.changes, navigate: this.order })
      .filter(([, entry]) => entry)
      .map(([type, entry]) => ({ type, bots: [entry] }));
  }
}
