// Spot the bot: takes a viewer from their name, through a round of replays, to its results.

import { element, write } from "../view/hud.js";
import { TokenForm } from "../view/token.js";
import { Replay } from "./replay.js";
import { Screen } from "./screen.js";
import { describeReplay, describeResults, describeTest } from "./words.js";

const PAGES = ["welcome", "question", "results"];
const KEYS = { p: "person", arrowleft: "person", b: "bot", arrowright: "bot", r: "watch-again" };
const ANONYMOUS = "sparring.anonymous";
const UNREACHABLE = "The server cannot be reached. Your earlier guesses are saved.";

const tokenForm = new TokenForm(() => retry());
/** Sends the request that last failed again. */
let retry;
let screen, viewer, question;
let busy = false;

function show(page) {
  for (const each of PAGES) element(each).hidden = each !== page;
}

/** One request at a time. A guess that is sent twice counts once, so any of them can be tried again. */
async function ask(path, fields, answered) {
  if (busy) return;
  busy = true;
  retry = () => ask(path, fields, answered);
  const { status, reply } = await post(path, { ...fields, token: tokenForm.token });
  busy = false;
  const failed = status !== 200 && status !== 401;
  write("trouble-text", failed ? (reply.detail ?? UNREACHABLE) : "");
  element("trouble").hidden = !failed;
  if (failed) element("retry").focus();
  if (status === 401) tokenForm.ask();
  if (status !== 200) return;
  tokenForm.close();
  answered(reply);
}

async function post(path, fields) {
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(`spot/${path}`, { method: "POST", headers, body: JSON.stringify(fields) });
    return { status: response.status, reply: await response.json() };
  } catch (error) {
    console.warn(`sparring: spot/${path}: ${error.message}`);
    return { status: null, reply: {} };
  }
}

function welcome() {
  ask("about", {}, (about) => {
    describeTest(about);
    show("welcome");
    element("name").focus({ preventScroll: true });
  });
}

/** The same until the tab closes or the viewer hands over, so that a reload carries their round on. */
function anonymous() {
  const digits = [...crypto.getRandomValues(new Uint8Array(4))].map((byte) => byte.toString(16).padStart(2, "0"));
  if (!sessionStorage.getItem(ANONYMOUS)) sessionStorage.setItem(ANONYMOUS, `anonymous ${digits.join("")}`);
  return sessionStorage.getItem(ANONYMOUS);
}

function proceed(reply) {
  question = reply.replay ? reply : null;
  show(question ? "question" : "results");
  if (question) {
    describeReplay(question);
    allowGuesses(false);
    watch();
  } else {
    screen.stop();
    describeResults(reply, element("name").value.trim());
  }
  element(question ? "count" : "round").focus();
}

function watch() {
  screen.play(new Replay(question.replay), () => allowGuesses(true));
}

function allowGuesses(allowed) {
  for (const id of ["person", "bot", "watch-again"]) element(id).disabled = !allowed;
}

try {
  screen = new Screen(element("view"));
} catch (error) {
  console.warn(error);
  write("no-webgl", "Replays cannot be drawn, since this browser has no WebGL.");
  element("start").disabled = true;
}
element("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  viewer = element("name").value.trim() || anonymous();
  ask("start", { viewer }, proceed);
});
for (const guess of ["person", "bot"]) {
  element(guess).addEventListener("click", () => ask("guess", { viewer, fight: question.fight, guess }, proceed));
}
element("watch-again").addEventListener("click", watch);
element("again").addEventListener("click", () => ask("start", { viewer }, proceed));
element("retry").addEventListener("click", () => retry());
element("hand-over").addEventListener("click", () => {
  sessionStorage.removeItem(ANONYMOUS);
  element("name").value = "";
  welcome();
});
document.addEventListener("keydown", ({ key, repeat, ctrlKey, metaKey, altKey }) => {
  const id = KEYS[key?.toLowerCase()];
  if (id && question && !tokenForm.open && !(repeat || ctrlKey || metaKey || altKey)) element(id).click();
});
welcome();
