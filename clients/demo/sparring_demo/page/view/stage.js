// Draws a duel: the camera, the two figures and their shots.

import { along, between, heading, rayToArena, wrapAngle } from "../game/arena.js";
import { EYE_M } from "../game/fighter.js";
import * as THREE from "../vendor/three/three.module.min.js";
import { Figure, Weapon } from "./figure.js";
import { add, glow, lit, SIDE_COLOURS } from "./parts.js";
import { addScenery } from "./scenery.js";

const SHOULDER = { backM: 3.5, rightM: 1.25, upM: 0.35 };
const [TRACER_MS, TRACERS] = [160, 8];
const BEAM = new THREE.CylinderGeometry(0.02, 0.006, 1, 5, 1, true).translate(0, 0.5, 0).rotateX(Math.PI / 2);

/** Where a fighter is, the share `blend` of the way from its last tick to this one. */
function poseOf({ before, feet, yaw, pitch }, blend) {
  return {
    feet: along(before.feet, between(before.feet, feet), blend),
    yaw: before.yaw + wrapAngle(yaw - before.yaw) * blend,
    pitch: before.pitch + (pitch - before.pitch) * blend,
  };
}

function hasGraphicsCard() {
  const context = document.createElement("canvas").getContext("webgl2", { failIfMajorPerformanceCaveat: true });
  const details = context?.getExtension("WEBGL_debug_renderer_info");
  const name = details ? context.getParameter(details.UNMASKED_RENDERER_WEBGL) : "";
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return context !== null && !/swiftshader|llvmpipe/i.test(name);
}

export class Stage {
  /** Whether the camera is at side 0's eyes, or over its shoulder. */
  firstPerson = false;
  #renderer;
  #scene = new THREE.Scene();
  #camera = new THREE.PerspectiveCamera(56, 1, 0.05, 500);
  #figures = SIDE_COLOURS.map((colour) => new Figure(colour));
  #heldWeapon = new Weapon(SIDE_COLOURS[0]);
  #tracers;

  /** Throws if the browser has no WebGL. */
  constructor(canvas) {
    const accelerated = hasGraphicsCard();
    const renderer = (this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: accelerated }));
    renderer.setPixelRatio(Math.min(devicePixelRatio, accelerated ? 2 : 1));
    renderer.toneMapping = THREE.NeutralToneMapping;
    // Only the scenery casts shadows, so they are drawn once.
    Object.assign(renderer.shadowMap, { enabled: true, autoUpdate: false, needsUpdate: true });
    canvas.addEventListener("webglcontextrestored", () => (renderer.shadowMap.needsUpdate = true));
    addScenery(this.#scene);
    this.#camera.rotation.order = "YXZ";
    this.#camera.add(this.#heldWeapon);
    this.#heldWeapon.scale.setScalar(0.5);
    this.#scene.add(this.#camera, ...this.#figures);
    this.#tracers = Array.from({ length: TRACERS }, () => {
      const beam = add(this.#scene, BEAM, lit("#fff", { transparent: true, depthWrite: false }));
      const spark = glow("#fff", 1);
      this.#scene.add(spark);
      return { beam, spark, goneMs: 0 };
    });
    new ResizeObserver(() => {
      renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
      this.#camera.aspect = canvas.clientWidth / canvas.clientHeight;
      this.#camera.updateProjectionMatrix();
    }).observe(canvas);
  }

  showShot({ by, end }) {
    const weapon = by.id === 0 && this.firstPerson ? this.#heldWeapon : this.#figures[by.id].weapon;
    weapon.fire();
    if (by.hit) this.#figures[1 - by.id].struck();
    const tracer = this.#tracers.shift();
    this.#tracers.push(tracer);
    const { beam, spark } = tracer;
    tracer.goneMs = performance.now() + TRACER_MS;
    spark.position.set(...end).lerp(weapon.muzzle, 0.02);
    spark.scale.setScalar(by.hit ? 0.8 : 0.45);
    beam.position.copy(weapon.muzzle);
    beam.lookAt(spark.position);
    beam.scale.z = beam.position.distanceTo(spark.position);
    for (const part of [beam, spark]) part.material.color.set(SIDE_COLOURS[by.id]).offsetHSL(0, 0, 0.12);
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
      figure.marker.scale.setScalar(0.5 + figure.position.distanceTo(this.#camera.position) / 14);
    });
    this.#placeCamera(poses[0]);
    this.#heldWeapon.position.set(0.14, -0.125, -0.33 + 0.015 * this.#heldWeapon.flash.material.opacity);
    for (const tracer of this.#tracers) {
      const opacity = (tracer.goneMs - performance.now()) / TRACER_MS;
      for (const part of [tracer.beam, tracer.spark]) [part.visible, part.material.opacity] = [opacity > 0, opacity];
    }
    this.#renderer.render(this.#scene, this.#camera);
    this.#heldWeapon.cool(elapsedS);
  }

  #placeCamera({ feet, yaw, pitch }) {
    const eye = along(feet, [0, 1, 0], EYE_M);
    const back = along([0, SHOULDER.upM, 0], heading(yaw, pitch / 2), -SHOULDER.backM);
    const boom = along(back, heading(yaw - Math.PI / 2), SHOULDER.rightM);
    const reach = this.firstPerson ? 0 : Math.min(rayToArena(eye, boom) * 0.85, 1);
    this.#camera.position.set(...along(eye, boom, reach));
    this.#camera.rotation.set(pitch, yaw, 0);
    this.#figures[0].visible = reach > 0.2;
    this.#heldWeapon.visible = this.firstPerson;
  }
}
