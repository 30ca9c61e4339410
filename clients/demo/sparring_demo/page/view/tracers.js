// The streak and the spark of each shot.

import * as THREE from "../vendor/three/three.module.min.js";
import { add, glow, lit } from "./parts.js";

const [TRACER_MS, TRACERS] = [160, 8];
const BEAM = new THREE.CylinderGeometry(0.02, 0.006, 1, 5, 1, true).translate(0, 0.5, 0).rotateX(Math.PI / 2);

export class Tracers {
  #tracers;

  constructor(scene) {
    this.#tracers = Array.from({ length: TRACERS }, () => {
      const beam = add(scene, BEAM, lit("#fff", { transparent: true, depthWrite: false }));
      const spark = glow("#fff", 1);
      scene.add(spark);
      return { beam, spark, goneMs: 0 };
    });
  }

  fire(weapon, end, hit, colour) {
    weapon.fire();
    const tracer = this.#tracers.shift();
    this.#tracers.push(tracer);
    const { beam, spark } = tracer;
    tracer.goneMs = performance.now() + TRACER_MS;
    spark.position.set(...end).lerp(weapon.muzzle, 0.02);
    spark.scale.setScalar(hit ? 0.8 : 0.45);
    beam.position.copy(weapon.muzzle);
    beam.lookAt(spark.position);
    beam.scale.z = beam.position.distanceTo(spark.position);
    for (const part of [beam, spark]) part.material.color.set(colour).offsetHSL(0, 0, 0.12);
  }

  fade() {
    for (const { beam, spark, goneMs } of this.#tracers) {
      const opacity = (goneMs - performance.now()) / TRACER_MS;
      for (const part of [beam, spark]) [part.visible, part.material.opacity] = [opacity > 0, opacity];
    }
  }
}
