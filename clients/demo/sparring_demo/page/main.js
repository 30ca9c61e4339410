// Joins the duel to the server, the clock and the page.

import { SparringClient } from "../client/index.js";
import { Duel } from "./game/duel.js";
import { TICK_RATE } from "./game/fighter.js";
import { impairedWebSocket } from "./game/network.js";
import { Person } from "./game/person.js";
import { element, Hud, write } from "./view/hud.js";
import { Panel } from "./view/panel.js";
import { Stage } from "./view/stage.js";

const PLAY_URL = new URL("v1/play", location.href.replace(/^http/, "ws").split("#")[0]).href;
const TICK_MS = 1000 / TICK_RATE;
/** Enough to outlast the lag slider's far end. */
const PLAN_TICKS = 32;
/** On a machine that falls further behind than this, the game slows down instead of racing to catch up. */
const MAX_BEHIND_MS = 3 * TICK_MS;
const [SLOW_FRAME_MS, LONGEST_REST_MS] = [100, 500];

const hud = new Hud();
const person = new Person(element("arena"));
const panel = new Panel({
  controls: (side) => duel?.configure(side, panel.controls(side)),
  model: () => start(),
  recording: () => setRecording(),
  sensitivity: (factor) => (person.sensitivity = factor),
});
let models, stage, client, recorder, duel;
let [mode, dueMs, drawnMs] = ["watch", 0, 0];

const paused = () => document.hidden || client.refusal !== null || (mode === "play" && !person.playing);

function connect(options) {
  return new SparringClient(PLAY_URL, {
    engine: "godot",
    tick_rate: TICK_RATE,
    model: panel.model,
    token: element("token").value || undefined,
    onFault({ code, message }) {
      write("notice", `${code}: ${message}`);
      if (code === "unauthorized") element("token-form").hidden = false;
    },
    onReady() {
      write("notice", "");
      if (client.connected) panel.offerFeatures(client.features, models);
    },
    ...options,
  });
}

function start() {
  write("notice", "");
  element("token-form").hidden = true;
  document.body.dataset.mode = mode;
  for (const name of ["watch", "play"]) element(name).setAttribute("aria-pressed", name === mode);
  panel.offerModels(models);
  hud.clear();
  client?.close();
  client = connect({
    plan_ticks: PLAN_TICKS,
    WebSocket: impairedWebSocket(panel.network),
    // A tick that the sliders drop is never answered, and must not count as a backlog.
    max_unanswered_ticks: Infinity,
  });
  duel = new Duel(client, [panel.controls(0), panel.controls(1)], mode === "play" ? person : null);
  setRecording();
}

/** A person's ticks take a connection of their own, which the loss and lag sliders do not touch. */
function setRecording() {
  recorder?.close();
  recorder = mode === "play" && panel.player ? connect() : null;
  duel.record(recorder, panel.player);
}

/** One tick a turn of the event loop, so that a reply can arrive between any two. */
function simulate() {
  const nowMs = performance.now();
  if (nowMs >= dueMs) {
    dueMs = Math.max(dueMs, nowMs - MAX_BEHIND_MS) + TICK_MS;
    if (!paused()) {
      const shots = duel.step();
      hud.sample(duel, shots);
      for (const shot of shots) stage?.showShot(shot);
    }
  }
  setTimeout(simulate, Math.ceil(dueMs - performance.now()));
}

/** A slow frame blocks the page, so the game gets as long again to itself before the next. */
function paceFrames(nowMs) {
  draw(nowMs);
  requestAnimationFrame((nextMs) => {
    if (nextMs - nowMs < SLOW_FRAME_MS) paceFrames(nextMs);
    else setTimeout(() => requestAnimationFrame(paceFrames), Math.min(nextMs - nowMs, LONGEST_REST_MS));
  });
}

function draw(nowMs) {
  const firstPerson = mode === "play" || element("eyes").checked;
  document.body.classList.toggle("first-person", firstPerson);
  element("resume").hidden = mode !== "play" || person.playing || client.refusal !== null;
  element("recording").hidden = !recorder?.connected;
  hud.draw(duel, [duel.person ? "You" : panel.controls(0).identity, panel.controls(1).identity]);
  hud.drawLink(client, duel.lateTicks, paused() || !duel.fighting);
  if (stage) {
    const blend = paused() ? 1 : Math.min(Math.max(1 - (dueMs - nowMs) / TICK_MS, 0), 1);
    stage.firstPerson = firstPerson;
    stage.draw(duel, blend, Math.min((nowMs - drawnMs) / 1000, 0.05));
  }
  drawnMs = nowMs;
}

async function takePointer() {
  try {
    await person.takePointer();
    write("notice", "");
  } catch (error) {
    write("notice", `The browser kept the mouse, so click again. ${error.message}`);
  }
}

try {
  stage = new Stage(element("arena"));
} catch (error) {
  write("no-webgl", `The arena cannot be drawn without WebGL, but the plots still work. ${error.message}`);
}
try {
  const response = await fetch("v1/models");
  if (!response.ok) throw new Error(`status ${response.status}`);
  models = await response.json();
} catch (error) {
  write("notice", `The server did not list its models (${error.message}). Reload the page once it is running.`);
  throw error;
}
for (const name of ["watch", "play"]) {
  element(name).addEventListener("click", () => {
    mode = name;
    start();
  });
}
element("resume").addEventListener("click", takePointer);
element("token-form").addEventListener("submit", (event) => {
  event.preventDefault();
  start();
});
start();
simulate();
requestAnimationFrame(paceFrames);
