// A person's ticks on their way to the server's disk, over a connection that the loss and lag sliders do not touch.

import { TICK_RATE } from "./fighter.js";

/** The server repeats a fault with every reply, so this many ticks without one mean that it is over. */
const QUIET_TICKS = TICK_RATE;
/** The client has an `unrecorded` of its own, which it says only as a loss of ticks begins and as it ends. */
const CLIENTS_OWN_UNRECORDED = 2;

export class Recorder {
  #client;
  #trouble = null;
  #quietTicks = 0;
  #unrecorded = 0;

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
    if (++this.#quietTicks > QUIET_TICKS) this.#forget();
    this.#client.step(...tick);
  }

  close() {
    this.#client.close();
  }

  #takeFault({ code }) {
    if (!this.#client.connected) return this.#forget();
    if (code === "expired" || code === "late_replies") return;
    this.#quietTicks = 0;
    if (code !== "unrecorded") this.#trouble = "refused";
    else if (++this.#unrecorded > CLIENTS_OWN_UNRECORDED) this.#trouble = "full";
  }

  #forget() {
    [this.#trouble, this.#unrecorded] = [null, 0];
  }
}
