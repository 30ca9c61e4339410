// Bots' states to a tick's columns, and a reply's columns to a bot's action.

import { BUILT_IN_BUTTONS } from "./buttons.js";

const REQUIRED = ["id", "yaw", "pitch", "eye", "target_id", "target", "visible"];
const NO_TARGET = { target_id: -1, target: [0, 0, 0], visible: false };
const NOTHING_SENSED = { sees: [], hears: [], hurt_by: -1 };
const [BOT_DEFAULTS, ACTOR_DEFAULTS] = [{ ...NO_TARGET, ...NOTHING_SENSED }, { team: -1 }];
const ID_COLUMNS = ["id", "target_id", ...Object.keys(NOTHING_SENSED)];
const NONE_HELD = Object.freeze([]);

/** A game reuses its vectors, and the columns are kept for a replay. */
const copy = (value) =>
  Array.isArray(value) || ArrayBuffer.isView(value) || value instanceof Set ? Array.from(value) : value;

const listsButtons = ({ buttons }) => buttons == null || Array.isArray(buttons) || buttons instanceof Set;

/** JSON has no BigInt, and one would never equal the number in a reply. */
export function checkIds(ids) {
  if (ids.some((id) => typeof id === "bigint")) throw new TypeError("an id must be a Number, not a BigInt");
}

/** A tick's columns, but for `buttons`. An unknown field is passed on, so that the server names the typo. */
export function toColumns(states, actors) {
  if (!states.every(listsButtons)) throw new TypeError("buttons must be a list of the names that are held");
  const columns = transpose(states, REQUIRED, BOT_DEFAULTS, "bots");
  for (const name of ID_COLUMNS) checkIds(columns[name]?.flat() ?? []);
  checkIds(actors?.map(({ id }) => id) ?? []);
  for (const name of Object.keys(NOTHING_SENSED)) {
    if (columns[name]?.every((value) => value === -1 || value.length === 0)) delete columns[name];
  }
  if (!actors) return columns;
  if (columns.target_id.every((id) => id === -1)) for (const name of Object.keys(NO_TARGET)) delete columns[name];
  columns.sees ??= states.map(() => []);
  return { ...columns, actors: transpose(actors, ["id", "team", "position"], ACTOR_DEFAULTS, "actors") };
}

function transpose(rows, required, defaults, noun) {
  const columns = {};
  for (const name of new Set([...required, ...rows.flatMap(Object.keys)])) {
    if (name === "buttons" && noun === "bots") continue;
    const column = rows.map((row) => copy(row[name] ?? defaults[name]));
    const absent = column.filter((value) => value === undefined).length;
    if (absent && required.includes(name)) throw new TypeError(`${name} is missing from one of the ${noun}`);
    if (absent && absent < rows.length) {
      throw new TypeError(`${name} is given for only some of the ${noun}; give it for all of them or for none`);
    }
    if (!absent) columns[name] = column;
  }
  return columns;
}

/**
 * What a bot wants for the next tick. It also has a boolean for each built-in button: `fire`, `aim_down_sights`,
 * `crouch`, `jump` and `sprint`.
 *
 * @property {number} yaw
 * @property {number} pitch
 * @property {number} move_forward
 * @property {number} move_right
 * @property {string[]} buttons the names of the game's own buttons that it holds
 * @property {number} late_ticks how far into an earlier reply's plan the view is
 * @property {number} target_id whom it fights or watches for, in a tick with actors, or else -1
 * @property {?number} skill its present one, while any bot of the reply has a `kill_share`
 * @property {number} weapon the id of the one to hold, for a bot with `weapons`, or else -1
 */
class Action {
  constructor(fields) {
    Object.assign(this, fields);
  }

  /** Whether it holds a button, built in or the game's own. */
  holds(button) {
    return BUILT_IN_BUTTONS.includes(button) ? this[button] : this.buttons.includes(button);
  }
}

/** What the bot in a reply's row does at tick + 1, or null if it has no plan that far. */
export function plannedAction(plan, tick) {
  if (!plan) return null;
  const { reply, row, ownButtons } = plan;
  const late = tick - reply.tick;
  if (late < 0 || late > reply.plan_yaw[row].length) return null;
  return new Action({
    yaw: late ? reply.plan_yaw[row][late - 1] : reply.yaw[row],
    pitch: late ? reply.plan_pitch[row][late - 1] : reply.pitch[row],
    move_forward: reply.move_forward[row],
    move_right: reply.move_right[row],
    ...Object.fromEntries(BUILT_IN_BUTTONS.map((name) => [name, reply[name]?.[row] ?? false])),
    buttons: ownButtons.length ? ownButtons.filter((name) => reply[name]?.[row]) : NONE_HELD,
    late_ticks: late,
    target_id: reply.target_id?.[row] ?? -1,
    skill: reply.skill?.[row] ?? null,
    weapon: reply.weapon?.[row] ?? -1,
  });
}
