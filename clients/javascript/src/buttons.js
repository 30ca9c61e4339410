// A game's own buttons: which of them a model presses, and which of those that people hold can be recorded.

export const BUILT_IN_BUTTONS = ["fire", "aim_down_sights", "crouch", "jump", "sprint"];
const MOST_NAMES = 16;
const TAKEN =
  " actors aim_down_sights applied_tick buttons crouch died errors eye feet fire fired health hears hit hurt_by id " +
  " jump kill move_forward move_right pitch plan_pitch plan_yaw projectile recoil_pitch recoil_yaw routes sees " +
  " server_ms skill skipped sprint target target_height target_id target_velocity tick time type velocity visible " +
  " walls weapon yaw ";

/** One connection's. */
export class Buttons {
  ofModel = [];
  #faults;
  #serverRecords = false;
  #recordable = new Map();

  constructor(faults) {
    this.#faults = faults;
  }

  fit({ model: { buttons = [] }, features }) {
    this.ofModel = buttons.filter((name) => !BUILT_IN_BUTTONS.includes(name));
    [this.#serverRecords, this.#recordable] = [features.includes("buttons"), new Map()];
  }

  /** A tick's column, if a person holds any. A name for which the server would refuse the tick is left out. */
  column(states, people) {
    let column;
    for (let row = 0; row < states.length; row++) {
      const { id, buttons } = states[row];
      if (!buttons || !people.includes(id)) continue;
      const held = [...new Set(buttons)].filter((name) => this.#admit(name, id));
      if (held.length) (column ??= states.map(() => []))[row] = held;
    }
    return column;
  }

  #admit(name, id) {
    if (!this.#recordable.has(name)) {
      const cause = this.#obstacle(name);
      const message = `the button '${String(name)}' is not being recorded: ${cause}`;
      if (cause) this.#faults.push({ id, code: "unrecorded_button", message });
      this.#recordable.set(name, !cause);
    }
    return this.#recordable.get(name);
  }

  #obstacle(name) {
    if (!this.#serverRecords) return "the server takes only the built-in buttons";
    if (typeof name !== "string" || !/^[a-z][a-z0-9_]{0,31}$/.test(name)) {
      return "a name is up to 32 of a-z, 0-9 and _, beginning with a letter";
    }
    if (TAKEN.includes(` ${name} `)) return "a state or a reply has a field of that name";
    const recorded = [...this.#recordable.values()].filter(Boolean);
    return recorded.length === MOST_NAMES ? `a match records at most ${MOST_NAMES} buttons` : null;
  }
}
