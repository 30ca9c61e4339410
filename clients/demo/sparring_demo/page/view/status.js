// The lines at the foot of the arena, in a player's words. The protocol's own words go to the console.

import { TICK_RATE } from "../game/fighter.js";
import { element, write } from "./hud.js";

const NOTICE_MS = 6000;
/** The client mends these by itself, or another part of the page tells of them. */
const UNSAID = new Set(["disconnected", "draining", "expired", "unauthorized", "unknown_identity", "unknown_model"]);
const FAULTS = new Map([
  ["capacity", "The server is full. The duel goes on when it has room."],
  ["unknown_bot", "The server has not taken a bot yet."],
  ["unknown_map", "This server lacks the arena. Start it with sparring demo."],
  ["late_replies", "The server's replies are too late for the bots to play well."],
  ["rate_limited", "The server is dropping messages, because the page sends more than it allows."],
  ["stuck", "A bot is stuck on its way."],
  ["unreachable", "A bot cannot find its way."],
]);
const OTHER_FAULT = "The server reported a problem. The browser's console has the details.";
const RECORDING = {
  saving: "Recording",
  offline: "Not recording: there is no connection to the server",
  unsupported: "Not recording: the server was started without --record",
  full: "Not recording: the server's folder is full, or cannot be written",
  refused: "Not recording: the server is refusing your play",
  void: "Not recording this round: the bot was hit while cut off from the server",
};

export class Status {
  #timer;
  #logged = new Set();

  /** Show a warning, which goes away unless it is repeated. */
  warn(text) {
    write("notice", text);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.clear(), NOTICE_MS);
  }

  clear() {
    write("notice", "");
  }

  report({ code, message }) {
    if (!this.#logged.has(code)) console.warn(`sparring: ${code}: ${message}`);
    this.#logged.add(code);
    // A full server goes on to answer every tick with `unknown_bot`.
    const stillFull = code === "unknown_bot" && element("notice").textContent === FAULTS.get("capacity");
    if (!UNSAID.has(code)) this.warn(FAULTS.get(stillFull ? "capacity" : code) ?? OTHER_FAULT);
  }

  /** Say what the bots are running on. */
  drawLink(client, lateTicks, paused) {
    const planned = client.connected && (paused || lateTicks !== null);
    element("link").dataset.state = planned ? "good" : "bad";
    if (!client.connected) write("link", whyOffline(client));
    else if (paused) write("link", "Connected");
    else if (!planned) write("link", "No word from the server, so the bot stands still");
    else write("link", `Connected, with ${Math.round((lateTicks * 1000) / TICK_RATE)} ms of delay`);
  }

  /** `state` is a recorder's, or `void` in a round that does not count, or null when recording is off. */
  drawRecording(state) {
    write("recording", RECORDING[state] ?? "");
    element("recording").classList.toggle("warning", state !== "saving");
  }
}

function whyOffline({ refusal, model }) {
  if (!refusal) return model ? "Lost the server. Trying again" : "Connecting to the server";
  if (refusal.code === "unauthorized") return "Waiting for the token";
  if (refusal.code === "unknown_model") return "The server has other models now. Connecting again";
  return "The server does not accept this page. Reload it";
}
