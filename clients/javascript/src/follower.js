// One connection's ticks and replies, with no I/O: what to send, and the best action so far.

const REQUIRED = ["id", "yaw", "pitch", "eye", "target_id", "target", "visible"];
const NO_TARGET = { target_id: -1, target: [0, 0, 0], visible: false };
const BUTTONS = ["fire", "aim_down_sights", "crouch", "jump", "sprint"];

/** A tick's columns from its rows. An unknown field is passed on, so that the server names the typo. */
export function toColumns(states) {
  const columns = {};
  for (const name of new Set([...REQUIRED, ...states.flatMap(Object.keys)])) {
    const column = states.map((state) => state[name] ?? NO_TARGET[name]);
    const absent = column.filter((value) => value === undefined).length;
    if (absent && REQUIRED.includes(name)) throw new TypeError(`${name} is missing from a state`);
    if (absent && absent < states.length) {
      throw new TypeError(`${name} is given for only some of the bots; give it for all of them or for none`);
    }
    if (!absent) columns[name] = column;
  }
  return columns;
}

export class Follower {
  /** The ticks that await a reply, oldest first. */
  unanswered = [];
  #sentTick = -1;
  #answeredTick = -1;
  #appliedTick = -1;
  /** For each live bot: the last tick of its previous life, and its newest reply. */
  #bots = new Map();

  spawn(id) {
    this.#bots.set(id, { bornAfter: this.#sentTick });
  }

  despawn(id) {
    this.#bots.delete(id);
  }

  tickMessage(tick, columns, time) {
    this.#sentTick = Math.max(this.#sentTick, tick);
    this.unanswered.push(tick);
    return { ...columns, type: "tick", tick, time, applied_tick: Math.min(this.#appliedTick, tick - 1) };
  }

  /** Take in an `actions` reply, which also settles the ticks before its own. */
  receive(reply) {
    this.#answeredTick = reply.tick;
    this.unanswered = this.unanswered.filter((tick) => tick > reply.tick);
    reply.id.forEach((id, row) => {
      const bot = this.#bots.get(id);
      if (bot && reply.tick > bot.bornAfter) Object.assign(bot, { reply, row });
    });
  }

  /** Each bot's action for tick + 1, which the game is taken to apply. A bot with no plan that far is left out. */
  actions(tick, ids) {
    this.#appliedTick = this.#answeredTick;
    const actions = new Map();
    for (const id of ids) {
      const { reply, row } = this.#bots.get(id) ?? {};
      if (!reply) continue;
      const late = tick - reply.tick;
      if (late < 0 || late > reply.plan_yaw[row].length) continue;
      actions.set(id, {
        yaw: late ? reply.plan_yaw[row][late - 1] : reply.yaw[row],
        pitch: late ? reply.plan_pitch[row][late - 1] : reply.pitch[row],
        move_forward: reply.move_forward[row],
        move_right: reply.move_right[row],
        ...Object.fromEntries(BUTTONS.map((name) => [name, reply[name]?.[row] ?? false])),
        late_ticks: late,
      });
    }
    return actions;
  }
}
