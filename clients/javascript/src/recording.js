// Which of people's ticks the server has taken, and telling the game of the others.

export const [BACKLOG, NO_CONNECTION] = ["too many ticks await a reply", "there is no connection"];
export const REFUSED = "a tick was refused";
const UNANSWERED = "the connection ended before the server answered";
const [SMALLEST_BURST, DEFAULT_BURST] = [1500, 5000];

export class Recording {
  unrecordedTicks = 0;
  /** Up to this, a tick that names a person is still sent. */
  maxUnanswered = 0;
  /** For the owner to report. */
  faults = [];
  /** Each tick that no reply has accounted for, and its people. */
  #sent = [];
  #losses = new Map();

  get pending() {
    return this.#sent.some(([, people]) => people.length);
  }

  /** A fifth of the server's burst is left for a replay and for control messages. */
  fit({ limits }) {
    this.maxUnanswered = Math.floor((Math.min(limits.max_message_burst ?? SMALLEST_BURST, DEFAULT_BURST) * 4) / 5);
  }

  sent(tick, people, unanswered) {
    this.#sent.push([tick, people]);
    // The server refuses every tick, so no reply comes.
    if (this.#sent.length > unanswered + this.maxUnanswered) this.lose(...this.#sent.shift(), REFUSED);
  }

  /** An error does not say which message it refuses, so a refused tick shows as one that a later reply lacks. */
  answered({ tick: answeredTick, skipped = 0, errors = [] }) {
    const atFault = new Set(errors.map(({ id }) => id));
    for (let laterTicks = this.#sent.findIndex(([tick]) => tick === answeredTick); laterTicks >= 0; laterTicks--) {
      const [tick, people] = this.#sent.shift();
      if (laterTicks > skipped) this.lose(tick, people, REFUSED);
      else this.unrecordedTicks += people.filter((id) => atFault.has(id)).length;
    }
    this.#endBefore(answeredTick);
  }

  lose(tick, people, cause) {
    for (const id of people) {
      if (!this.#losses.has(id)) this.#report(id, `person ${id} is not being recorded: ${cause}`);
      const { ticks = 0, lastTick = tick } = this.#losses.get(id) ?? {};
      this.#losses.set(id, { ticks: ticks + 1, lastTick: Math.max(lastTick, tick) });
    }
    this.unrecordedTicks += people.length;
  }

  /** The connection has ended. */
  abandon() {
    for (const [tick, people] of this.#sent.splice(0)) this.lose(tick, people, UNANSWERED);
  }

  /** The client has closed. */
  finish() {
    this.abandon();
    this.#endBefore(Infinity);
  }

  #endBefore(tick) {
    for (const [id, { ticks, lastTick }] of [...this.#losses].sort(([a], [b]) => a - b)) {
      if (lastTick >= tick) continue;
      this.#losses.delete(id);
      this.#report(id, `${ticks} of person ${id}'s ticks went unrecorded`);
    }
  }

  #report(id, message) {
    this.faults.push({ id, code: "unrecorded", message });
  }
}
