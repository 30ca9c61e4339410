// A person's ticks on their way to the server's disk, over a connection that the loss and lag sliders do not touch.

import { TICK_RATE } from "./fighter.js";

/** The server repeats a fault with every reply, so this many ticks without one mean that it is over. */
const QUIET_TICKS = TICK_RATE;

export class Recorder {
  #client;
  #trouble = null;
  #quietTicks = 0;

  /** `connect(options)` makes a SparringClient. */
  constructor(connect) {
    this.#client = connect({ onFault: (fault) => this.#takeFault(fault) });
  }

  /** @returns {"saving" | "offline" | "unsupported" | "full" | "refused"} */
  get state() {
    if (!this.#client.connected) return "offline";
    if (!this.#client.features.includes("record")) return "unsupported";
    return this.#trouble ?? "saving";
  }

  spawnPlayer(id, player, controls) {
    this.#client.spawnPlayer(id, player, controls);
  }

  step(...tick) {
    if (++this.#quietTicks > QUIET_TICKS) this.#trouble = null;
    this.#client.step(...tick);
  }

  close() {
    this.#client.close();
  }

  #takeFault({ code, message }) {
    // The client has an `unrecorded` of its own, for ticks that a lost connection or another fault has already cost.
    const full = code === "unrecorded" && message.startsWith("recording is paused");
    if (!this.#client.connected) this.#trouble = null;
    else if (full || !["unrecorded", "expired", "late_replies"].includes(code)) {
      [this.#trouble, this.#quietTicks] = [full ? "full" : "refused", 0];
    }
  }
}
