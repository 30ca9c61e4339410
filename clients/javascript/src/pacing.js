// Holding ticks back from a transport that queues them out of sight. Python's pacing.py gives the rule.

const LATE_REPLIES =
  "replies keep coming later than their plans: the transport sends too slowly, the round trip is too long, or the " +
  "server is overloaded. Raise plan_ticks, and in Unreal set ThreadTargetFrameTimeInSeconds=0.002";
const [QUEUE_STREAK, LEAST_WINDOW, MOST_WINDOW, FAULT_SCORE] = [4, 2, 256, 20];

function merge(state, held, hearing) {
  const merged = { ...state };
  for (const name of ["fired", "hit"]) if (held?.[name]) merged[name] = state[name] == null ? state[name] : true;
  if (held && (state.hurt_by ?? -1) === -1) merged.hurt_by = held.hurt_by;
  if (hearing) merged.hears = [...new Set([...(state.hears ?? []), ...(held?.hears ?? [])])];
  return merged;
}

/** One connection's. */
export class Pacing {
  #tickRate;
  #planTicks;
  /** How many ticks may await a reply. 0 is any number. */
  #window;
  #newestTick = -1;
  #answeredTick = -1;
  #stepsSinceReply = 0;
  #heldInARow = 0;
  #lag = 0;
  #streak = 0;
  #score = 0;
  #reported = false;
  #held = new Map();

  constructor(tickRate, planTicks, window = 0) {
    [this.#tickRate, this.#planTicks, this.#window] = [tickRate, planTicks, window];
  }

  /** A transport that was slow will be again, and has a replay to send first. */
  forNextConnection() {
    return new Pacing(this.#tickRate, this.#planTicks, Math.min(this.#window, LEAST_WINDOW));
  }

  stepped(tick) {
    this.#newestTick = tick;
    this.#stepsSinceReply++;
  }

  holds(states, unanswered) {
    const full = this.#window > 0 && unanswered >= this.#window && this.#heldInARow < this.#tickRate / 2;
    return full && !states.some(({ kill, died }) => kill || died);
  }

  hold(states) {
    this.#heldInARow++;
    this.#held = new Map(this.#withHeldEvents(states, true).map((state) => [state.id, state]));
  }

  /** The states to send: these, with the events of the ticks that were held. */
  release(states, hasActors) {
    const merged = this.#held.size ? this.#withHeldEvents(states, hasActors) : states;
    this.#heldInARow = 0;
    this.#held.clear();
    return merged;
  }

  /** Returns the faults to report. */
  answered(tick, unanswered) {
    const [gap, lag] = [this.#stepsSinceReply, this.#newestTick - tick];
    this.#streak = gap && lag >= this.#planTicks ? this.#streak + 1 : 0;
    this.#window = this.#nextWindow(gap, lag, unanswered);
    const starved = this.#newestTick - this.#answeredTick > this.#planTicks;
    [this.#stepsSinceReply, this.#lag, this.#answeredTick] = [0, lag, tick];
    return gap ? this.#keepScore(starved) : [];
  }

  #nextWindow(gap, lag, unanswered) {
    if (this.#streak >= QUEUE_STREAK) return LEAST_WINDOW;
    if (!this.#window) return 0;
    if (gap > 1) return Math.max(LEAST_WINDOW, Math.min(this.#window, unanswered + (lag > this.#lag ? -1 : 1)));
    const wider = gap ? this.#window + 1 : this.#window * 2;
    return wider > MOST_WINDOW ? 0 : wider;
  }

  #keepScore(starved) {
    this.#score = starved ? Math.min(this.#score + 1, FAULT_SCORE) : Math.max(this.#score - 1, 0);
    const due = this.#score === FAULT_SCORE && !this.#reported;
    this.#reported = (this.#reported || due) && this.#score > 0;
    return due ? [{ code: "late_replies", message: LATE_REPLIES }] : [];
  }

  #withHeldEvents(states, hearing) {
    return states.map((state) => merge(state, this.#held.get(state.id), hearing));
  }
}
