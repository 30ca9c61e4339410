// A replay as the server sends it, turned into the page's axes and read at any time. No drawing and no DOM.

import { along, between, wrapAngle } from "../game/arena.js";
import { EYE_M, HEIGHT_M } from "../game/fighter.js";

/** A recording does not say how fast its weapon fires, so a held trigger is drawn as the duel's. */
const SHOT_S = 0.1;

const radians = (centideg) => (centideg * Math.PI) / 18000;
const place = ([forward, left, up]) => [-left / 1000, up / 1000, -forward / 1000];
const mix = (from, to, share) => along(from, between(from, to), share);

export class Replay {
  #sent;
  #eyes;
  #feet;

  constructor(sent) {
    this.#sent = sent;
    this.inArena = sent.in_arena;
    this.seconds = (sent.eye_mm.length - 1) * sent.tick_s;
    const eyes = sent.eye_mm.map(place);
    const feet = sent.target_mm.map((centre, tick) => along(place(centre), [0, -1, 0], sent.height_mm[tick] / 2000));
    const origin = this.inArena ? [0, 0, 0] : groundUnder(eyes, feet, sent.height_mm[0] / 1000);
    [this.#eyes, this.#feet] = [eyes, feet].map((path) => path.map((point) => between(origin, point)));
    this.shots = shotsOf(sent);
    const distancesM = eyes.map((eye, tick) => Math.hypot(...between(eye, feet[tick]))).sort((a, b) => a - b);
    this.usualDistanceM = distancesM[distancesM.length >> 1];
  }

  at(timeS) {
    const { tick_s, aim_centideg, height_mm, visible } = this.#sent;
    const ticks = Math.min(Math.max(timeS, 0), this.seconds) / tick_s;
    const tick = Math.min(Math.floor(ticks), visible.length - 2);
    const share = ticks - tick;
    const [[yaw, pitch], [nextYaw, nextPitch]] = [tick, tick + 1].map((each) => aim_centideg[each].map(radians));
    return {
      yaw: yaw + wrapAngle(nextYaw - yaw) * share,
      pitch: pitch + (nextPitch - pitch) * share,
      eye: mix(this.#eyes[tick], this.#eyes[tick + 1], share),
      feet: mix(this.#feet[tick], this.#feet[tick + 1], share),
      velocity: between(this.#feet[tick], this.#feet[tick + 1]).map((metres) => metres / tick_s),
      heightM: height_mm[tick] / 1000,
      visible: visible[tick],
    };
  }
}

/** With no level to draw, the ground lies under the middle of the fight, at the lowest that either fighter stands. */
function groundUnder(eyes, feet, heightM) {
  const [x, , z] = mix(eyes[eyes.length >> 1], feet[feet.length >> 1], 0.5);
  const ownFeet = eyes.map((eye) => eye[1] - (heightM * EYE_M) / HEIGHT_M);
  return [x, Math.min(...ownFeet, ...feet.map((point) => point[1])), z];
}

/** A slow projectile is aimed ahead of its target, so nothing says whether it hit. */
function shotsOf({ tick_s, trigger, on_target, projectile }) {
  const shots = [];
  trigger.forEach((held, tick) => {
    const timeS = tick * tick_s;
    const ready = !shots.length || timeS - shots.at(-1).timeS > SHOT_S - tick_s / 2;
    if (held && ready) shots.push({ timeS, hit: on_target[tick] && !projectile[tick] });
  });
  return shots;
}
