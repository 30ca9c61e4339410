// The JavaScript client for a Sparring bot server. Fields that go on the wire keep the protocol's names.

import { Match } from "./match.js";

/** JSON would turn NaN into null, which fails a whole tick. A number out of range fails only its own bot. */
function plain(_, value) {
  if (typeof value === "number") return Number.isFinite(value) ? value : Number.MAX_VALUE;
  return ArrayBuffer.isView(value) ? Array.from(value) : value;
}

/** One match on a server. No call waits for the network. */
export class SparringClient {
  #url;
  #match;
  #Socket;
  #onFault;
  #onReady;
  #timeoutMs;
  #socket = null;
  #retry = null;
  #silence = null;
  #closing = null;
  #onClosed;

  /**
   * Start connecting. Options other than these are the fields of `hello`, such as `engine` and `tick_rate`,
   * which are required. Bots may be spawned at once.
   *
   * @param {string} url
   * @param {object} options
   * @param {(fault: {code: string, message: string, id?: number, change_id?: number}) => void} [options.onFault]
   *   by default, the first of each code goes to `console.warn`
   * @param {() => void} [options.onReady] called after each `welcome`, once the bots have been sent back
   * @param {number} [options.timeout_s] how long a server that owes an answer may be silent
   * @param {number} [options.max_unanswered_ticks] further ticks are dropped, unless they name a person
   * @param {typeof WebSocket} [options.WebSocket]
   */
  constructor(
    url,
    { onFault = warnOnce(), onReady, timeout_s = 10, WebSocket = globalThis.WebSocket, ...options } = {},
  ) {
    if (!WebSocket) {
      throw new Error("there is no WebSocket here: use Node.js 22, or 20 with --experimental-websocket, or pass one");
    }
    [this.#url, this.#Socket, this.#timeoutMs] = [url, WebSocket, timeout_s * 1000];
    [this.#onFault, this.#onReady] = [onFault, onReady];
    this.#match = new Match(options, (message) => this.#socket.send(JSON.stringify(message, plain)));
    this.#connect();
  }

  /** @returns {"connecting" | "ready" | "refused" | "closed"} */
  get status() {
    return this.#match.status;
  }

  get connected() {
    return this.status === "ready";
  }

  /** The fault that made the status `refused`. */
  get refusal() {
    return this.#match.refusal;
  }

  /** The model's description, or null before the first `welcome`. */
  get model() {
    return this.#match.welcome?.model ?? null;
  }

  get features() {
    return this.#match.welcome?.features ?? [];
  }

  /** The maps that bots can navigate, each `{name, regions}`. The first is the default. */
  get maps() {
    return this.#match.welcome?.maps ?? [];
  }

  /** How many of people's ticks the server is not known to have taken. Those that await a reply are left out. */
  get unrecordedTicks() {
    return this.#match.recording.unrecordedTicks;
  }

  /** Add a bot, or start a live one afresh. `settings` may hold `seed`, `identity`, `skill` and the other controls. */
  spawn(id, settings = {}) {
    this.#match.spawn({ ...settings, id });
  }

  /**
   * Start an episode of a person, whose states a recording server stores.
   *
   * @param {object} [controls] may hold `team`, `field_of_view_deg` and `weapon`
   */
  spawnPlayer(id, player, controls = {}) {
    this.#match.spawn({ ...controls, id, player });
  }

  /** Change a live bot's settings. Null clears one that allows it. */
  configure(id, controls) {
    this.#match.configure({ ...controls, id });
  }

  /** Send a bot to a region or a point. `options` may hold `map`, `team`, `enemy_spawns` and `speed`. Null stops it. */
  navigate(id, goal, options = {}) {
    this.#match.navigate({ ...options, id, goal });
  }

  /** Let a bot choose its own goals: items, and enemies that it has lost. `options` are those of `navigate`. */
  roam(id, options = {}) {
    this.#match.navigate({ ...options, id, roam: true });
  }

  /** The newest `{points, watch, arrived, actions, stuck}` for the bot's present order, or null until there is one. */
  route(id) {
    return this.#match.route(id);
  }

  /**
   * Close a region, or a box given by two opposite corners. It replaces any block, link or item with its id.
   *
   * @param {string | number[][]} place
   * @param {object} [options] may hold `map`
   */
  block(changeId, place, options = {}) {
    this.#match.block({ ...options, id: changeId, [typeof place === "string" ? "region" : "box"]: place });
  }

  /**
   * Add a way between two places on the floor. It replaces any block, link or item with its id.
   *
   * @param {"ladder" | "jump" | "drop" | "jump_pad" | "teleporter" | "lift"} kind
   * @param {object} [options] may hold `both_ways` and `map`
   */
  link(changeId, kind, start, end, options = {}) {
    this.#match.link({ ...options, id: changeId, kind, start, end });
  }

  /**
   * Say that an item lies there, until its id is freed. It replaces any block, link or item with its id.
   *
   * @param {"weapon" | "ammo" | "health" | "bonus"} kind
   * @param {object} [options] may hold `worth`, `map` and `weapon`, the id of the one that it is or is ammunition for
   */
  placeItem(changeId, kind, position, options = {}) {
    this.#match.placeItem({ ...options, id: changeId, kind, position });
  }

  /** Remove a block, a link or an item. */
  free(changeId) {
    this.#match.free(changeId);
  }

  despawn(id) {
    this.#match.despawn(id);
  }

  /**
   * Send this tick, and return the best action so far for each bot's next one.
   *
   * @param {object[]} states whose fields are the columns of a tick: `id`, `yaw`, `pitch`, `eye` and so on. A vector
   *   is an array or a typed array, and `sees` and `hears` may also be sets. A recorded person's `buttons` is an array
   *   or a set of the names of the game's own buttons that they held since the last tick.
   * @param {number} [time] in seconds, for a game with no fixed tick
   * @param {object[]} [actors] each `{id, position}`, and perhaps `team`, `velocity` and `height`. With them, even
   *   none, a bot that names no target chooses one.
   * @returns {Map<number, object>} each bot's `Action`, which columns.js describes, by id. A bot with no plan is left
   *   out: release its buttons and run your own logic.
   */
  step(tick, states, time, actors) {
    try {
      return this.#match.step(tick, states, time, actors);
    } finally {
      this.#watchSilence();
      this.#reportLosses();
    }
  }

  /**
   * Hang up, once people's ticks have been answered or the server is lost.
   *
   * @returns {Promise<void>} resolved then, when `unrecordedTicks` is final
   */
  close() {
    this.#match.status = "closed";
    clearTimeout(this.#retry);
    this.#closing ??= new Promise((resolve) => (this.#onClosed = resolve));
    if (!this.#match.awaitsRecording) this.#finish();
    return this.#closing;
  }

  #finish() {
    this.#hangUp();
    this.#match.recording.finish();
    this.#onClosed();
    this.#reportLosses();
  }

  #reportLosses() {
    const { faults } = this.#match.recording;
    while (faults.length) this.#onFault(faults.shift());
  }

  #connect() {
    const socket = (this.#socket = new this.#Socket(this.#url));
    socket.onopen = () => this.#match.opened();
    socket.onmessage = ({ data }) => this.#receive(data);
    // Node.js follows a failed attempt with no close event.
    socket.onerror = () => this.#lose("the connection failed");
    socket.onclose = ({ code }) => this.#lose(`the connection closed with code ${code}`);
    this.#watchSilence();
  }

  #receive(frame) {
    const wasConnected = this.connected;
    let message, faults;
    try {
      message = JSON.parse(frame);
      faults = this.#match.receive(message);
    } catch (error) {
      return this.#lose(`it sent something that is not a Sparring message (${error.message})`);
    }
    if (wasConnected && this.#match.moving) return this.#lose("the server is draining");
    this.#stopWatching();
    if (this.status === "refused") this.#hangUp();
    this.#watchSilence();
    if (message.type === "welcome") this.#onReady?.();
    for (const fault of faults) this.#onFault(fault);
    this.#reportLosses();
    if (this.#closing && !this.#match.awaitsRecording) this.#finish();
  }

  #watchSilence() {
    if (!this.#socket || !this.#match.awaitsServer) return;
    const reason = `the server was silent for ${this.#timeoutMs / 1000} s`;
    this.#silence ??= setTimeout(() => this.#lose(reason), this.#timeoutMs);
  }

  #stopWatching() {
    clearTimeout(this.#silence);
    this.#silence = null;
  }

  #lose(reason) {
    if (this.#closing) return this.#finish();
    this.#hangUp();
    this.#retry = setTimeout(() => this.#connect(), 1000 * this.#match.lost() * (0.5 + Math.random() / 2));
    if (!this.#match.moving) this.#onFault({ code: "disconnected", message: `${this.#url}: ${reason}` });
    this.#reportLosses();
  }

  #hangUp() {
    this.#stopWatching();
    if (!this.#socket) return;
    // An ignoring handler, since the `ws` package throws an error that nobody listens for.
    const socket = Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null, onerror() {} });
    this.#socket = null;
    socket.close();
  }
}

function warnOnce() {
  const seen = new Set();
  return ({ code, message }) => {
    if (!seen.has(code)) console.warn(`sparring: ${code}: ${message}`);
    seen.add(code);
  };
}
