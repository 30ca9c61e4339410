// The arena's shape, and what it stops. Metres with Y up and yaw 0 facing -Z: the `godot` convention, and three.js's.

// The server's mesh is made from the same file. Each block has a twin half a turn away, so neither end has better cover.
const layout = await (await fetch(new URL("arena.json", import.meta.url))).json();

/** What `sparring demo` calls that mesh. */
export const MAP = "sparring-duel";
export const HALF_WIDTH_M = layout.half_width_m;
export const BLOCKS = layout.blocks.map(({ kind, x, z, width, depth, height }) => ({
  kind,
  low: [x - width / 2, 0, z - depth / 2],
  high: [x + width / 2, height, z + depth / 2],
}));

/** Pairs of opposite places to start a round. */
export const STARTS = [
  [3, 13],
  [-13, 4],
  [13, 12],
  [-7, 13],
].map(([x, z]) => [
  [x, 0, z],
  [-x, 0, -z],
]);

export const along = (from, direction, metres) => from.map((value, axis) => value + direction[axis] * metres);
export const between = (from, to) => to.map((value, axis) => value - from[axis]);
export const wrapAngle = (angle) => Math.atan2(Math.sin(angle), Math.cos(angle));
export const yawOf = ([x, , z]) => Math.atan2(-x, -z);

export function heading(yaw, pitch = 0) {
  return [-Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), -Math.cos(yaw) * Math.cos(pitch)];
}

export function degreesBetween(a, b) {
  const cosine = (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) / (Math.hypot(...a) * Math.hypot(...b));
  return (Math.acos(Math.min(Math.max(cosine, -1), 1)) * 180) / Math.PI;
}

/** How many lengths of `direction` a ray goes before it enters a box, or Infinity. */
export function rayToBox(from, direction, { low, high }) {
  let [enter, leave] = [0, Infinity];
  for (const axis of [0, 1, 2]) {
    const [a, b] = [low, high].map((corner) => (corner[axis] - from[axis]) / direction[axis]);
    enter = Math.max(enter, Math.min(a, b));
    leave = Math.min(leave, Math.max(a, b));
  }
  return enter <= leave ? enter : Infinity;
}

export function rayToArena(from, direction) {
  const floor = direction[1] < 0 ? -from[1] / direction[1] : Infinity;
  return Math.min(floor, ...BLOCKS.map((box) => rayToBox(from, direction, box)));
}

export const inSight = (from, to) => rayToArena(from, between(from, to)) > 1;

export function blocked(x, z, radius) {
  return BLOCKS.some(
    ({ low, high }) => x > low[0] - radius && x < high[0] + radius && z > low[2] - radius && z < high[2] + radius,
  );
}
