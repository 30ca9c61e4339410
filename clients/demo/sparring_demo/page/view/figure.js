// A fighter as it is drawn, the size of its hit boxes.

import { heading } from "../game/arena.js";
import * as THREE from "../vendor/three/three.module.min.js";
import { add, addBox, glow, lit, matte, SOFT_DISC } from "./parts.js";

const [HIP_M, SHOULDER_M] = [0.84, 1.34];

function joint(parent, ...position) {
  const group = new THREE.Group();
  group.position.set(...position);
  parent.add(group);
  return group;
}

export class Weapon extends THREE.Group {
  constructor(colour) {
    super();
    const [steel, shell] = [matte("#414767"), matte("#aeb7d4")];
    addBox(this, [0.06, 0.09, 0.46], steel);
    addBox(this, [0.068, 0.045, 0.3], shell, [0, 0.035, -0.06]);
    addBox(this, [0.072, 0.01, 0.24], lit(colour), [0, 0.002, -0.08]);
    addBox(this, [0.016, 0.025, 0.03], steel, [0, 0.068, -0.17]);
    addBox(this, [0.04, 0.16, 0.07], steel, [0, -0.1, -0.03]).rotation.x = 0.2;
    add(this, new THREE.CylinderGeometry(0.016, 0.016, 0.2).rotateX(Math.PI / 2), steel, [0, 0.015, -0.32]);
    this.flash = glow("#ffd9a0", 0.4);
    this.flash.position.set(0, 0.015, -0.46);
    this.flash.material.opacity = 0;
    this.add(this.flash);
  }

  get muzzle() {
    return this.flash.getWorldPosition(new THREE.Vector3());
  }

  fire() {
    this.flash.material.opacity = 1;
  }

  cool(elapsedS) {
    this.flash.material.opacity *= Math.exp(-30 * elapsedS);
  }
}

export class Figure extends THREE.Group {
  #body = joint(this, 0, 0, 0);
  #arms = joint(this.#body, 0, SHOULDER_M, 0);
  #head = joint(this.#body, 0, 1.59, 0);
  #legs = [-0.12, 0.12].map((x) => joint(this.#body, x, HIP_M, 0));
  #armour;
  #shadow;
  #stride = 0;

  constructor(colour) {
    super();
    const [armour, suit, shell] = [
      (this.#armour = matte(colour, { emissive: colour })),
      matte("#434a70"),
      matte("#eef1fa"),
    ];
    const limb = (radius, length) => new THREE.CapsuleGeometry(radius, length, 4, 10);
    add(this.#body, limb(0.15, 0.2), suit, [0, 0.98, 0]);
    add(this.#body, limb(0.2, 0.14).scale(1.2, 0.9, 0.85), armour, [0, 1.22, 0]);
    addBox(this.#body, [0.28, 0.32, 0.12], suit, [0, 1.22, 0.18]);
    for (const x of [-0.07, 0.07]) addBox(this.#body, [0.03, 0.2, 0.02], lit(colour), [x, 1.22, 0.24]);
    add(this.#head, new THREE.SphereGeometry(0.155, 18, 12), shell);
    add(this.#head, new THREE.SphereGeometry(0.162, 18, 4, Math.PI * 1.12, Math.PI * 0.76, 1.25, 0.55), lit(colour));
    for (const leg of this.#legs) {
      add(leg, limb(0.1, 0.26), armour, [0, -0.19, 0]);
      add(leg, limb(0.08, 0.3), suit, [0, -0.56, 0.02]);
      addBox(leg, [0.15, 0.1, 0.27], shell, [0, -0.79, -0.03]);
    }
    for (const [side, reach] of [
      [-1, 0.5],
      [1, 0.28],
    ]) {
      const [shoulder, hand] = [new THREE.Vector3(side * 0.26, 0, 0), new THREE.Vector3(0.16, -0.12, -reach)];
      add(this.#arms, new THREE.SphereGeometry(0.1, 12, 8), shell, shoulder.toArray());
      const span = hand.clone().sub(shoulder);
      const arm = add(this.#arms, limb(0.055, span.length()), suit, shoulder.lerp(hand, 0.5).toArray());
      arm.quaternion.setFromUnitVectors(THREE.Object3D.DEFAULT_UP, span.normalize());
    }
    this.weapon = new Weapon(colour);
    this.weapon.position.set(0.17, -0.03, -0.42);
    this.#arms.add(this.weapon);

    const shade = lit("#080a1c", { map: SOFT_DISC, transparent: true, depthWrite: false });
    this.#shadow = add(this, new THREE.PlaneGeometry(1.5, 1.5).rotateX(-Math.PI / 2), shade);
    // A bot is told where a hidden opponent is, so a person is shown the same.
    const throughWalls = lit(colour, { depthTest: false, transparent: true, fog: false });
    this.marker = add(this, new THREE.ConeGeometry(0.13, 0.22, 4).rotateX(Math.PI), throughWalls, [0, 2.2, 0]);
  }

  /** Keep the marker easy to see from afar. */
  sizeMarker(camera) {
    this.marker.scale.setScalar(0.5 + this.position.distanceTo(camera.position) / 14);
  }

  /** Where there is no cover to draw, a faint body stands for one that is behind it. */
  set faint(faint) {
    this.#body.traverse(({ isMesh, material }) => {
      if (isMesh) Object.assign(material, { transparent: true, opacity: faint ? 0.22 : 1 });
    });
  }

  struck() {
    this.#armour.emissiveIntensity = 2.5;
  }

  pose({ feet, yaw, pitch }, { velocity, alive }, elapsedS) {
    const ease = (from, to, rate) => THREE.MathUtils.damp(from, to, rate, elapsedS);
    this.position.set(...feet);
    this.rotation.y = yaw;
    this.#shadow.position.y = 0.02 - feet[1];
    this.#arms.rotation.x = this.#head.rotation.x = pitch;
    this.#body.rotation.x = alive ? 0 : ease(this.#body.rotation.x, 1.45, 7);
    this.#armour.emissiveIntensity = ease(this.#armour.emissiveIntensity, 0.22, 18);
    this.weapon.cool(elapsedS);

    const [forward, right] = [yaw, yaw - Math.PI / 2]
      .map((turn) => heading(turn))
      .map(([x, , z]) => x * velocity[0] + z * velocity[2]);
    this.#stride += feet[1] > 0 ? 0 : Math.hypot(forward, right) * elapsedS * 2.4;
    this.#legs.forEach((leg, index) => {
      const swing = Math.sin(this.#stride + index * Math.PI);
      leg.rotation.set(swing * forward * 0.13, 0, swing * right * 0.07);
    });
  }
}
