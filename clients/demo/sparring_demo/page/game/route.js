// The way round the cover, on a grid of one-metre cells. The game walks a bot whose opponent is out of sight.

import { blocked, HALF_WIDTH_M } from "./arena.js";

const SIDE = 2 * HALF_WIDTH_M;
const CLEARANCE_M = 0.6;
const cellOf = ([x, , z]) => Math.floor(z + HALF_WIDTH_M) * SIDE + Math.floor(x + HALF_WIDTH_M);
const centreOf = (cell) => [(cell % SIDE) + 0.5 - HALF_WIDTH_M, 0, Math.floor(cell / SIDE) + 0.5 - HALF_WIDTH_M];
const OPEN = Array.from({ length: SIDE * SIDE }, (_, cell) => centreOf(cell)).map(
  ([x, , z]) => !blocked(x, z, CLEARANCE_M),
);
const NEIGHBOURS = [1, -1, SIDE, -SIDE, SIDE + 1, SIDE - 1, 1 - SIDE, -1 - SIDE];

/** The next place to head for. The cells along the walls are closed, so a step never wraps round a row. */
export function waypoint(from, to) {
  const start = cellOf(from);
  const reached = new Set([cellOf(to)]);
  for (const cell of reached) {
    for (const step of NEIGHBOURS) {
      if (cell + step === start) return centreOf(cell);
      if (OPEN[cell + step]) reached.add(cell + step);
    }
  }
  return to;
}
