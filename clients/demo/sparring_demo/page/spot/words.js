// What the page says of the test and of its results. All of it is set as text, never as markup.

import { element, write } from "../view/hud.js";

const AIMERS = { person: "Person", bot: "Bot" };
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function describeTest({ model, identity, seconds, fights, learned, unknown, fewest, recording }) {
  const ready = fights >= fewest;
  write("length", counted(seconds, "second"));
  write("model", `The bot is the model ${model}${identity === null ? "" : `, playing as ${identity}`}.`);
  write("learned", ready ? whatWasLearned(fights, learned, unknown) : "");
  write("so-far", `The test needs ${fewest} recorded fights, and this server has ${fights || "none"}.`);
  element("sign-in").hidden = !ready;
  element("too-few").hidden = ready;
  element("duel-more").hidden = !recording;
  element("start-recording").hidden = recording;
}

function whatWasLearned(fights, learned, unknown) {
  if (learned === fights) return `It learned from all ${fights} fights here, which may flatter it.`;
  if (learned) return `It learned from ${learned} of the ${fights} fights here, so the others are shown first.`;
  if (unknown) return `It does not say whether it learned from the ${fights} fights here.`;
  return `It learned from none of the ${fights} fights here.`;
}

export function describeReplay({ number, of, replay }) {
  write("count", `Replay ${number} of ${of}`);
  const notes = [
    replay.bot_fires ? "Judge the aim and the trigger." : "Judge the aim alone: the shots are the person's either way.",
    replay.projectile.includes(true) && "The weapon fires slow projectiles, so it may be aimed ahead or at the feet.",
    !replay.in_arena && replay.visible.includes(false) && "A faint opponent is behind cover.",
  ];
  write("notes", notes.filter(Boolean).join(" "));
}

export function describeResults({ answers, viewer, everyone, more }, name) {
  const right = answers.filter(({ shown, guess }) => shown === guess).length;
  const unanswered = more ? "The server has another test now" : "No replays are left for you";
  write("round", answers.length ? `You got ${right} of ${answers.length} right` : unanswered);
  element("answers").replaceChildren(
    ...answers.map(({ shown, guess }) => {
      const [className, mark] = shown === guess ? ["right", "✓"] : ["wrong", "✗"];
      const title = `It was a ${shown}, and you said ${guess}`;
      return make("li", { className, title, textContent: `${mark} ${AIMERS[shown]}` });
    }),
  );
  drawScore(element("own-score"), `All your guesses${name ? `, ${name}` : ""}`, viewer);
  const alone = everyone?.guesses === viewer?.guesses;
  drawScore(element("everyones-score"), `Everyone: ${counted(everyone?.viewers, "viewer")}`, !alone && everyone);
  element("again").hidden = !more;
  element("no-more").hidden = more;
}

function drawScore(section, heading, score) {
  section.hidden = !score;
  if (!score) return;
  section.replaceChildren(element("score").content.cloneNode(true));
  const texts = { h3: heading, ".verdict": score.verdict, ".figures": score.figures, small: score.details.join(" ") };
  for (const [selector, text] of Object.entries(texts)) section.querySelector(selector).textContent = text;
  const shares = { low: score.low, high: score.high, share: score.right / score.guesses };
  for (const [name, share] of Object.entries(shares)) section.style.setProperty(`--${name}`, `${100 * share}%`);
}
