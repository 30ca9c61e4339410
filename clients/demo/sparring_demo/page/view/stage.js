// Draws a duel: the camera, the two figures and their shots.

import { along, between, heading, rayToArena, wrapAngle } from "../game/arena.js";
import { EYE_M } from "../game/fighter.js";
import { Figure } from "./figure.js";
import { SIDE_COLOURS } from "./parts.js";
import { arena } from "./scenery.js";
import { Tracers } from "./tracers.js";
import { Viewport } from "./viewport.js";

const VERTICAL_DEG = 56;
const SHOULDER = { backM: 3.5, rightM: 1.25, upM: 0.35 };

/** Where a fighter is, the share `blend` of the way from its last tick to this one. */
function poseOf({ before, feet, yaw, pitch }, blend) {
  return {
    feet: along(before.feet, between(before.feet, feet), blend),
    yaw: before.yaw + wrapAngle(yaw - before.yaw) * blend,
    pitch: before.pitch + (pitch - before.pitch) * blend,
  };
}

export class Stage {
  /** Whether the camera is at side 0's eyes, or over its shoulder. */
  firstPerson = false;
  #viewport;
  #figures = SIDE_COLOURS.map((colour) => new Figure(colour));
  #tracers;

  /** Throws if the browser has no WebGL. */
  constructor(canvas) {
    this.#viewport = new Viewport(canvas, VERTICAL_DEG);
    this.#viewport.scene.add(arena(), ...this.#figures);
    this.#tracers = new Tracers(this.#viewport.scene);
  }

  showShot({ by, end }) {
    const { weapon } = by.id === 0 && this.firstPerson ? this.#viewport : this.#figures[by.id];
    this.#tracers.fire(weapon, end, by.hit, SIDE_COLOURS[by.id]);
    if (by.hit) this.#figures[1 - by.id].struck();
  }

  draw(duel, blend, elapsedS) {
    const poses = duel.fighters.map((fighter) => poseOf(fighter, blend));
    // A person's view follows the mouse at once, not a tick later.
    if (duel.person && duel.fighters[0].alive)
      Object.assign(poses[0], { yaw: duel.person.yaw, pitch: duel.person.pitch });
    // The page has no sound, so through cover the marker stands for what a person would hear.
    const [you, bot] = duel.fighters;
    const marked = duel.fighting && (!duel.person || you.sees(bot) || you.hears(bot));
    this.#figures.forEach((figure, side) => {
      figure.pose(poses[side], duel.fighters[side], elapsedS);
      figure.marker.visible = side === 1 && marked;
      figure.sizeMarker(this.#viewport.camera);
    });
    this.#placeCamera(poses[0]);
    this.#tracers.fade();
    this.#viewport.render(elapsedS);
  }

  #placeCamera({ feet, yaw, pitch }) {
    const { camera, weapon } = this.#viewport;
    const eye = along(feet, [0, 1, 0], EYE_M);
    const back = along([0, SHOULDER.upM, 0], heading(yaw, pitch / 2), -SHOULDER.backM);
    const boom = along(back, heading(yaw - Math.PI / 2), SHOULDER.rightM);
    const reach = this.firstPerson ? 0 : Math.min(rayToArena(eye, boom) * 0.85, 1);
    camera.position.set(...along(eye, boom, reach));
    camera.rotation.set(pitch, yaw, 0);
    this.#figures[0].visible = reach > 0.2;
    weapon.visible = this.firstPerson;
  }
}
