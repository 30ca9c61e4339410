// A match across connections, with no I/O and no clock: what to send, and which action each bot takes.

import { Backoff, QUICK_WAITS_S } from "./backoff.js";
import { Bot } from "./bot.js";
import { Buttons } from "./buttons.js";
import { checkIds, plannedAction, toColumns } from "./columns.js";
import { History } from "./history.js";
import { Pacing } from "./pacing.js";
import { BACKLOG, NO_CONNECTION, Recording, REFUSED } from "./recording.js";

const FINAL_CODES = ["unauthorized", "unsupported_protocol", "unknown_model", "bad_message"];
const CONTROL_REPLIES = ["spawned", "configured", "despawned", "navigating"];
const CHANGE_REPLIES = ["blocked", "linked", "placed", "freed"];

const faultsOf = (reply) => (reply.errors ?? []).map(({ id, code, message }) => ({ id, code, message }));
const inOrderOfId = (byId) => [...byId].sort(([a], [b]) => a - b).map(([, value]) => value);

export class Match {
  status = "connecting";
  welcome = null;
  refusal = null;
  recording = new Recording();
  #buttons = new Buttons(this.recording.faults);
  #hello;
  #send;
  #maxUnanswered;
  #history;
  #pacing;
  #backoff = new Backoff();
  #bots = new Map();
  /** The message that made each block, link and item. */
  #mapChanges = new Map();
  /** The ticks that await a reply, oldest first. */
  #unanswered = [];
  #sentTick = -1;
  #answeredTick = -1;
  #appliedTick = -1;
  #replayDue = false;
  /** This server has turned away something that it may take later. */
  #crowded = false;

  constructor({ max_unanswered_ticks = 256, plan_ticks = 8, ...hello }, send) {
    this.#hello = { type: "hello", protocol: 1, plan_ticks, ...hello };
    [this.#maxUnanswered, this.#send, this.#history] = [max_unanswered_ticks, send, new History(hello.tick_rate)];
    this.#pacing = new Pacing(hello.tick_rate, plan_ticks);
  }

  get awaitsServer() {
    return this.status === "connecting" || this.#unanswered.length > 0;
  }

  get awaitsRecording() {
    return this.#unanswered.length > 0 && this.recording.pending;
  }

  /** Between a drain and the next welcome, for as long as a failed attempt is no fault. */
  get moving() {
    return this.status === "connecting" && this.#backoff.planned;
  }

  opened() {
    this.#send(this.#hello);
  }

  /** Returns the longest wait before the next attempt, in seconds. */
  lost() {
    if (this.status === "ready") this.status = "connecting";
    this.recording.abandon();
    return this.#backoff.nextWaitS();
  }

  /** Take in a message from the server. Returns its faults. */
  receive(message) {
    if (message.type === "error") return this.#takeError(message);
    if (CONTROL_REPLIES.includes(message.type)) return this.#takeControlReply(message);
    if (CHANGE_REPLIES.includes(message.type)) {
      return faultsOf(message).map(({ id, ...fault }) => ({ ...fault, change_id: id }));
    }
    if (message.type === "actions") {
      this.#takePlans(message);
      this.recording.answered(message);
      const late = this.#pacing.answered(message.tick, this.#unanswered.length);
      return [...this.#takeTickErrors(message), ...this.#takeRoutes(message), ...late];
    }
    if (message.type === "welcome") this.#begin(message);
    if (message.type === "draining" && this.status === "ready") {
      [this.status, this.#backoff] = ["connecting", new Backoff([0, ...QUICK_WAITS_S], true)];
    }
    return [];
  }

  spawn(settings) {
    checkIds([settings.id]);
    const [lastLife, life] = [this.#bots.get(settings.id), new Bot(settings, this.#history.nextSerial)];
    this.#bots.set(settings.id, life);
    this.#bringBack(life);
    // Not sent now, since this server keeps it too.
    if (lastLife?.steered && life.steered) life.skill = lastLife.skill;
  }

  configure(controls) {
    this.#bots.get(controls.id)?.change(controls, this.#sentTick);
    this.#control({ type: "configure", bots: [controls] });
  }

  navigate(order) {
    const bot = this.#bots.get(order.id);
    const standing = order.goal === null ? null : structuredClone(order);
    if (bot) Object.assign(bot, { order: standing, orderedAfter: this.#sentTick, route: null });
    this.#control({ type: "navigate", bots: [order] });
  }

  block(block) {
    this.#changeMap(block.id, { type: "block", blocks: [block] });
  }

  link(link) {
    this.#changeMap(link.id, { type: "link", links: [link] });
  }

  placeItem(item) {
    this.#changeMap(item.id, { type: "item", items: [item] });
  }

  free(changeId) {
    this.#mapChanges.delete(changeId);
    this.#control({ type: "free", ids: [changeId] });
  }

  despawn(id) {
    this.#bots.delete(id);
    this.#control({ type: "despawn", ids: [id] });
  }

  route(id) {
    return this.#bots.get(id)?.route ?? null;
  }

  /** Returns each bot's action for tick + 1, which the game is taken to apply. */
  step(tick, states, time, actors) {
    const people = states.map(({ id }) => id).filter((id) => this.#bots.get(id)?.spawn.player);
    let columns;
    try {
      columns = toColumns(states, actors);
    } catch (error) {
      this.recording.lose(tick, people, REFUSED);
      throw error;
    }
    this.#history.keep(tick, time, columns);
    this.#pacing.stepped(tick);
    const limit = Math.max(this.#maxUnanswered, people.length ? this.recording.maxUnanswered : 0);
    if (this.status !== "ready" || this.#unanswered.length >= limit) {
      this.recording.lose(tick, people, this.status === "ready" ? BACKLOG : NO_CONNECTION);
    } else if (!people.length && this.#pacing.holds(states, this.#unanswered.length)) {
      this.#pacing.hold(states);
    } else {
      const merged = this.#pacing.release(states, Boolean(actors));
      const buttons = this.#buttons.column(states, people);
      this.#sendTick(tick, time, merged === states ? columns : toColumns(merged, actors), buttons);
      this.recording.sent(tick, people, this.#unanswered.length);
    }
    this.#appliedTick = this.#answeredTick;
    const actions = columns.id.map((id) => [id, plannedAction(this.#bots.get(id)?.plan, tick)]);
    return new Map(actions.filter(([, action]) => action));
  }

  #sendTick(tick, time, columns, buttons) {
    if (this.#replayDue) {
      this.#replayDue = false;
      const wanted = (id, serial) => serial >= this.#bots.get(id)?.firstSerial && !this.#bots.get(id).spawn.player;
      for (const message of this.#history.replay(wanted)) this.#send(message);
    }
    this.#sentTick = Math.max(this.#sentTick, tick);
    this.#unanswered.push(tick);
    this.#send({ ...columns, buttons, type: "tick", tick, time, applied_tick: Math.min(this.#appliedTick, tick - 1) });
  }

  #begin(welcome) {
    this.#history.fit(welcome);
    this.recording.fit(welcome);
    this.#buttons.fit(welcome);
    this.#replayDue = welcome.features.includes("replay");
    [this.status, this.welcome, this.#backoff] = ["ready", welcome, new Backoff()];
    this.#sentTick = this.#answeredTick = this.#appliedTick = -1;
    [this.#unanswered, this.#crowded, this.#pacing] = [[], false, this.#pacing.forNextConnection()];
    for (const change of inOrderOfId(this.#mapChanges)) this.#control(change);
    for (const bot of inOrderOfId(this.#bots)) this.#bringBack(bot);
  }

  #takeError({ code, message, tick, skipped = 0 }) {
    const fault = { code, message };
    if (this.status === "connecting" && FINAL_CODES.includes(fault.code)) {
      [this.status, this.refusal] = ["refused", fault];
    }
    this.#crowded ||= fault.code === "rate_limited";
    // The newest, since an error may overtake the replies that will settle older ticks.
    this.#unanswered.splice(-1 - skipped);
    if (tick !== undefined) this.recording.answered({ tick, skipped });
    return this.moving ? [] : [fault];
  }

  #takeControlReply(reply) {
    reply.seeds?.forEach((seed, row) => {
      if (this.#bots.has(reply.ids[row])) this.#bots.get(reply.ids[row]).spawn.seed = seed;
    });
    this.#crowded ||= faultsOf(reply).some(({ code }) => code === "capacity");
    // An expiry is left to the bot's next tick, whose number tells which life it is about.
    return faultsOf(reply).filter(({ code }) => code !== "expired");
  }

  #takePlans(reply) {
    [this.#answeredTick, this.#backoff] = [reply.tick, new Backoff(QUICK_WAITS_S)];
    this.#unanswered = this.#unanswered.filter((tick) => tick > reply.tick);
    reply.id.forEach((id, row) => {
      const bot = this.#bots.get(id);
      if (bot && reply.tick > bot.bornAfter) bot.takePlan(reply, row, this.#buttons.ofModel);
    });
  }

  *#takeTickErrors(reply) {
    for (const fault of faultsOf(reply)) {
      const bot = this.#bots.get(fault.id);
      const due = bot && reply.tick - bot.bornAfter >= (this.#crowded ? this.#hello.tick_rate : 1);
      if (fault.code === "expired" && !due) continue;
      if (due && (fault.code === "expired" || (fault.code === "unknown_bot" && this.#crowded))) this.#bringBack(bot);
      yield fault;
    }
  }

  *#takeRoutes(reply) {
    for (const entry of reply.routes ?? []) {
      const bot = this.#bots.get(entry.id);
      const fault = bot && reply.tick > bot.orderedAfter && bot.takeRoute(entry);
      if (fault) yield fault;
    }
  }

  #bringBack(bot) {
    for (const message of bot.comeback(this.#sentTick)) this.#control(message);
  }

  #changeMap(changeId, message) {
    checkIds([changeId]);
    this.#mapChanges.set(changeId, structuredClone(message));
    this.#control(message);
  }

  #control(message) {
    if (this.status === "ready") this.#send(message);
  }
}
