// The states of the model's last window, from which another server takes a fight over.

export class History {
  nextSerial = 0;
  #tickRate;
  #windowS = Infinity;
  #maxTicks = 256;
  #frames = [];

  constructor(tickRate) {
    this.#tickRate = tickRate;
  }

  fit({ model, limits }) {
    this.#windowS = model.window / model.frame_rate;
    this.#maxTicks = limits.max_replay_ticks ?? this.#maxTicks;
  }

  /** A tick replaces any from its number on, so that a replay always rises. */
  keep(tick, time, columns) {
    const [frames, timeS] = [this.#frames, time ?? tick / this.#tickRate];
    while (frames.length && frames.at(-1).tick >= tick) frames.pop();
    while (frames.length && (frames.length > this.#maxTicks || timeS - frames[0].timeS > this.#windowS)) frames.shift();
    frames.push({ serial: this.nextSerial++, tick, time, timeS, columns });
  }

  /** The ticks before the newest, with only the rows for which `wanted(id, serial)` holds. */
  *replay(wanted) {
    for (const { serial, tick, time, columns: { actors, ...columns } } of this.#frames.slice(0, -1)) {
      const inReplay = (_, row) => wanted(columns.id[row], serial);
      const kept = Object.fromEntries(Object.entries(columns).map(([name, column]) => [name, column.filter(inReplay)]));
      if (kept.id.length) yield { ...kept, actors, type: "replay", tick, time };
    }
  }
}
