// A canvas with a camera in the scenery, and the weapon that the camera holds.

import * as THREE from "../vendor/three/three.module.min.js";
import { Weapon } from "./figure.js";
import { SIDE_COLOURS } from "./parts.js";
import { addSurroundings } from "./scenery.js";

function hasGraphicsCard() {
  const context = document.createElement("canvas").getContext("webgl2", { failIfMajorPerformanceCaveat: true });
  const details = context?.getExtension("WEBGL_debug_renderer_info");
  const name = details ? context.getParameter(details.UNMASKED_RENDERER_WEBGL) : "";
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return context !== null && !/swiftshader|llvmpipe/i.test(name);
}

export class Viewport {
  scene = new THREE.Scene();
  weapon = new Weapon(SIDE_COLOURS[0]);
  #renderer;

  /** Throws if the browser has no WebGL. A change of size clears the canvas, and then calls `resized`. */
  constructor(canvas, verticalDeg, resized = () => {}) {
    const accelerated = hasGraphicsCard();
    const renderer = (this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: accelerated }));
    renderer.setPixelRatio(Math.min(devicePixelRatio, accelerated ? 2 : 1));
    renderer.toneMapping = THREE.NeutralToneMapping;
    // Only the scenery casts shadows, so they are drawn once.
    Object.assign(renderer.shadowMap, { enabled: true, autoUpdate: false, needsUpdate: true });
    canvas.addEventListener("webglcontextrestored", () => this.redrawShadows());
    addSurroundings(this.scene);
    this.camera = new THREE.PerspectiveCamera(verticalDeg, 1, 0.05, 500);
    this.camera.rotation.order = "YXZ";
    this.camera.add(this.weapon);
    this.weapon.scale.setScalar(0.5);
    this.scene.add(this.camera);
    new ResizeObserver(() => {
      if (!canvas.clientHeight) return;
      renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
      this.camera.aspect = canvas.clientWidth / canvas.clientHeight;
      this.camera.updateProjectionMatrix();
      resized();
    }).observe(canvas);
  }

  redrawShadows() {
    this.#renderer.shadowMap.needsUpdate = true;
  }

  render(elapsedS) {
    this.weapon.position.set(0.14, -0.125, -0.33 + 0.015 * this.weapon.flash.material.opacity);
    this.#renderer.render(this.scene, this.camera);
    this.weapon.cool(elapsedS);
  }
}
