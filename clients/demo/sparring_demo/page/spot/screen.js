// Plays a replay in the first person. It is never told who is aiming.

import { along, between, heading, rayToArena, yawOf } from "../game/arena.js";
import { HEIGHT_M } from "../game/fighter.js";
import * as THREE from "../vendor/three/three.module.min.js";
import { Figure } from "../view/figure.js";
import { element, flash } from "../view/hud.js";
import { addBox, lit, SIDE_COLOURS } from "../view/parts.js";
import { arena, floor } from "../view/scenery.js";
import { Tracers } from "../view/tracers.js";
import { Viewport } from "../view/viewport.js";

/** About 95 degrees across, on the page's screen of 16 by 10. */
const VERTICAL_DEG = 68;
/** A fight at a longer range is magnified, so that the opponent is no smaller than at this one. */
const [ZOOM_FROM_M, MOST_ZOOM] = [16, 2.5];
const [PLAIN_M, RANGE_M] = [200, 80];
/** No walls hide the skyline from the plain, so a thicker haze keeps the opponent clear against it. */
const HAZE_M = 135;
/** The first frame is held this long, for the viewer to find the opponent, and the last while its shots fade. */
const [BEFORE_S, AFTER_S] = [0.7, 0.2];

export class Screen {
  #viewport;
  #tracers;
  #opponent = new Figure(SIDE_COLOURS[1]);
  #arena = arena();
  #plain = floor(PLAIN_M);
  /** From the opponent's feet to the plain, since whatever they stand on is not drawn. */
  #stalk = addBox(this.#plain, [0.04, 1, 0.04], lit(SIDE_COLOURS[1], { transparent: true, opacity: 0.45 }));
  #replay = null;
  #timeS = 0;
  #frame;

  /** Throws if the browser has no WebGL. */
  constructor(canvas) {
    this.#viewport = new Viewport(canvas, VERTICAL_DEG, () => this.#replay && this.#draw(this.#timeS, 0));
    this.#viewport.scene.add(this.#arena, this.#plain, this.#opponent);
    this.#viewport.scene.fog.far = HAZE_M;
    this.#opponent.traverse(({ material }) => material && (material.fog = false));
    this.#viewport.weapon.flash.scale.setScalar(0.2);
    this.#tracers = new Tracers(this.#viewport.scene);
  }

  /** Calls `ended` unless another replay has begun. Time passes only while frames are drawn, so none is missed. */
  play(replay, ended) {
    [this.#replay, this.#timeS] = [replay, -BEFORE_S];
    [this.#arena.visible, this.#plain.visible] = [replay.inArena, !replay.inArena];
    this.#viewport.redrawShadows();
    this.#viewport.camera.zoom = THREE.MathUtils.clamp(replay.usualDistanceM / ZOOM_FROM_M, 1, MOST_ZOOM);
    this.#viewport.camera.updateProjectionMatrix();
    let lastMs = null;
    const step = (nowMs) => {
      const elapsedS = Math.min((nowMs - (lastMs ?? nowMs)) / 1000, 0.25);
      lastMs = nowMs;
      this.#draw(this.#timeS + elapsedS, elapsedS);
      if (this.#timeS < replay.seconds + AFTER_S) this.#frame = requestAnimationFrame(step);
      else ended();
    };
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(step);
  }

  stop() {
    cancelAnimationFrame(this.#frame);
  }

  #draw(timeS, elapsedS) {
    const [replay, opponent, { camera }] = [this.#replay, this.#opponent, this.#viewport];
    const { yaw, pitch, eye, feet, velocity, heightM, visible } = replay.at(timeS);
    camera.position.set(...eye);
    camera.rotation.set(pitch, yaw, 0);
    const moving = timeS > 0 && timeS < replay.seconds;
    opponent.scale.setScalar(heightM / HEIGHT_M);
    opponent.pose({ feet, yaw: yawOf(between(feet, eye)), pitch: 0 }, { velocity, alive: true }, moving * elapsedS);
    opponent.sizeMarker(camera);
    opponent.faint = !visible && !replay.inArena;
    this.#stalk.position.set(feet[0], feet[1] / 2, feet[2]);
    this.#stalk.scale.y = feet[1];
    this.#pointTo(along(feet, [0, 1, 0], heightM / 2));
    for (const shot of replay.shots) if (shot.timeS > this.#timeS && shot.timeS <= timeS) this.#shoot(shot);
    this.#timeS = timeS;
    element("elapsed").value = timeS / replay.seconds;
    this.#tracers.fade();
    this.#viewport.render(elapsedS);
  }

  #shoot({ timeS, hit }) {
    const { yaw, pitch, eye, feet } = this.#replay.at(timeS);
    const aim = heading(yaw, pitch);
    const groundM = aim[1] < 0 ? -eye[1] / aim[1] : Infinity;
    const missM = Math.min(this.#replay.inArena ? rayToArena(eye, aim) : groundM, RANGE_M);
    const end = along(eye, aim, hit ? Math.hypot(...between(eye, feet)) : missM);
    this.#tracers.fire(this.#viewport.weapon, end, hit, SIDE_COLOURS[0]);
    if (!hit) return;
    this.#opponent.struck();
    flash("hit-mark");
  }

  /** An arrow about the crosshair shows the way to an opponent who is off the screen. */
  #pointTo(centre) {
    const { camera } = this.#viewport;
    const seen = camera.worldToLocal(new THREE.Vector3(...centre));
    const { x, y } = seen.clone().applyMatrix4(camera.projectionMatrix);
    element("pointer").hidden = seen.z < 0 && Math.abs(x) < 1 && Math.abs(y) < 1;
    element("pointer").style.rotate = `${Math.atan2(seen.x, seen.y)}rad`;
  }
}
