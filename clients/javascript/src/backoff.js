// How long to wait before each attempt to connect.

/** About a second of attempts, in which a load balancer notices that a replica has gone. */
export const QUICK_WAITS_S = [0.05, ...Array(11).fill(0.1)];
const [FIRST_WAIT_S, LONGEST_WAIT_S] = [0.25, 5];

export class Backoff {
  /** The server asked for this move, and the quick attempts have not run out. */
  planned;
  #quickWaitsS;
  #waitS = FIRST_WAIT_S;

  constructor(quickWaitsS = [], planned = false) {
    [this.#quickWaitsS, this.planned] = [[...quickWaitsS], planned];
  }

  /** Before jitter. */
  nextWaitS() {
    if (this.#quickWaitsS.length) return this.#quickWaitsS.shift();
    const waitS = this.#waitS;
    [this.#waitS, this.planned] = [Math.min(2 * waitS, LONGEST_WAIT_S), false];
    return waitS;
  }
}
