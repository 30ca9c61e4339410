// Bots' states to a tick's columns, and a reply's columns to a bot's action.

const REQUIRED = ["id", "yaw", "pitch", "eye", "target_id", "target", "visible"];
const NO_TARGET = { target_id: -1, target: [0, 0, 0], visible: false };
const NOTHING_SENSED = { sees: [], hears: [], hurt_by: -1 };
const [BOT_DEFAULTS, ACTOR_DEFAULTS] = [{ ...NO_TARGET, ...NOTHING_SENSED }, { team: -1 }];
const ID_COLUMNS = ["id", "target_id", ...Object.keys(NOTHING_SENSED)];
const BUTTONS = ["fire", "aim_down_sights", "crouch", "jump", "sprint"];

/** A game reuses its vectors, and the columns are kept for a replay. */
const copy = (value) =>
  Array.isArray(value) || ArrayBuffer.isView(value) || value instanceof Set ? Array.from(value) : value;

/** JSON has no BigInt, and one would never equal the number in a reply. */
export function checkIds(ids) {
  if (ids.some((id) => typeof id === "bigint")) throw new TypeError("an id must be a Number, not a BigInt");
}

/** A tick's columns from its rows. An unknown field is passed on, so that the server names the typo. */
export function toColumns(states, actors) {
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

/** What the bot in a reply's row does at tick + 1, or null if it has no plan that far. */
export function plannedAction(plan, tick) {
  if (!plan) return null;
  const { reply, row } = plan;
  const late = tick - reply.tick;
  if (late < 0 || late > reply.plan_yaw[row].length) return null;
  return {
    yaw: late ? reply.plan_yaw[row][late - 1] : reply.yaw[row],
    pitch: late ? reply.plan_pitch[row][late - 1] : reply.pitch[row],
    move_forward: reply.move_forward[row],
    move_right: reply.move_right[row],
    ...Object.fromEntries(BUTTONS.map((name) => [name, reply[name]?.[row] ?? false])),
    late_ticks: late,
    target_id: reply.target_id?.[row] ?? -1,
    skill: reply.skill?.[row] ?? null,
    weapon: reply.weapon?.[row] ?? -1,
  };
}
