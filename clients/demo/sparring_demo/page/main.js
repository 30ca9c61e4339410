// Joins the duel to the server, the clock and the page.

import { SparringClient } from "../client/index.js";
import { Duel } from "./game/duel.js";
import { TICK_RATE } from "./game/fighter.js";
import { impairedWebSocket } from "./game/network.js";
import { FINE_POINTER, Person } from "./game/person.js";
import { Recorder } from "./game/recorder.js";
import { element, Hud, write } from "./view/hud.js";
import { Panel } from "./view/panel.js";
import { Stage } from "./view/stage.js";
import { Status } from "./view/status.js";
import { TokenForm } from "./view/token.js";

const PLAY_URL = new URL("v1/play", location.href.replace(/^http/, "ws").split("#")[0]).href;
const TICK_MS = 1000 / TICK_RATE;
/** Enough to outlast the lag slider's far end. */
const PLAN_TICKS = 32;
/** On a machine that falls further behind than this, the game slows down instead of racing to catch up. */
const MAX_BEHIND_MS = 3 * TICK_MS;
const [SLOW_FRAME_MS, LONGEST_REST_MS] = [100, 500];
const RETRY_MS = 1000;

const hud = new Hud();
const status = new Status();
const tokenForm = new TokenForm(() => start());
const person = new Person(element("arena"));
const panel = new Panel({
  controls(side) {
    duel?.configure(side, panel.controls(side));
    lineUp = chosenLineUp();
    hud.clear();
  },
  model: () => start(),
  recording: () => setRecording(),
  sensitivity: (factor) => (person.sensitivity = factor),
});
let stage, client, recorder, duel;
/** The model and controls that `duel` was given. */
let lineUp;
let [mode, dueMs, drawnMs] = ["watch", 0, 0];

const chosenLineUp = () => JSON.stringify([panel.modelVersion, panel.controls(0), panel.controls(1)]);
const paused = () => document.hidden || client.refusal !== null || (mode === "play" && !person.playing);

function connect(options) {
  return new SparringClient(PLAY_URL, {
    engine: "godot",
    tick_rate: TICK_RATE,
    model: panel.model,
    token: tokenForm.token,
    ...options,
  });
}

/** Waits for a server that is down. */
async function loadModels() {
  for (;;) {
    try {
      const response = await fetch("v1/models", { cache: "no-store" });
      if (!response.ok) throw new Error(`status ${response.status}`);
      return panel.offerModels(await response.json());
    } catch (error) {
      console.warn(`sparring: v1/models: ${error.message}`);
      status.warn("The server has not listed its models. Trying again.");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

function onFault(fault) {
  status.report(fault);
  if (fault.code === "unknown_model") loadModels().then(start);
  else if (client.refusal) person.releasePointer();
  if (fault.code === "unauthorized") tokenForm.ask();
}

/** The server may have been restarted with other options. A bot that is no longer the same one needs a new duel. */
function onReady() {
  status.clear();
  tokenForm.close();
  const wasRecording = recorder !== null;
  panel.offerFeatures(client.features, client.model);
  if (chosenLineUp() !== lineUp) start();
  else if (wasRecording && !panel.player) setRecording();
  if (wasRecording && !panel.player) status.warn("Recording is off: the server was restarted without --record.");
  loadModels();
}

function start() {
  status.clear();
  document.body.dataset.mode = mode;
  for (const name of ["watch", "play"]) element(name).setAttribute("aria-pressed", name === mode);
  hud.clear();
  client?.close();
  client = connect({
    onFault,
    onReady,
    plan_ticks: PLAN_TICKS,
    WebSocket: impairedWebSocket(panel.network),
    // A tick that the sliders drop is never answered, and must not count as a backlog.
    max_unanswered_ticks: Infinity,
  });
  duel = new Duel(client, [panel.controls(0), panel.controls(1)], mode === "play" ? person : null);
  lineUp = chosenLineUp();
  setRecording();
}

function setRecording() {
  recorder?.close();
  recorder = mode === "play" && panel.player ? new Recorder(connect) : null;
  duel?.record(recorder, panel.player);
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
  element("resume").hidden = mode !== "play" || person.playing || client.refusal !== null || tokenForm.open;
  hud.draw(duel, [duel.person ? "You" : panel.controls(0).identity, panel.controls(1).identity]);
  status.drawLink(client, duel.lateTicks, paused() || !duel.fighting);
  status.drawRecording(recorder?.state === "saving" && !duel.counts ? "void" : (recorder?.state ?? null));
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
    status.clear();
  } catch {
    status.warn("The browser kept the mouse. Wait a moment, and click again.");
  }
}

try {
  stage = new Stage(element("arena"));
} catch (error) {
  console.warn(error);
  write("no-webgl", "The arena cannot be drawn without WebGL, but the plots still work.");
}
const offerDuel = () => panel.offerDuel(Person.hasMouse());
offerDuel();
FINE_POINTER.addEventListener("change", offerDuel);
await loadModels();
for (const name of ["watch", "play"]) {
  element(name).addEventListener("click", () => {
    mode = name;
    start();
  });
}
element("resume").addEventListener("click", takePointer);
start();
simulate();
requestAnimationFrame(paceFrames);
