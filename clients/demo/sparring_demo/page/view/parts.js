// What the scenery, the figures and the effects are all made from.

import * as THREE from "../vendor/three/three.module.min.js";

const style = getComputedStyle(document.documentElement);
export const SIDE_COLOURS = [0, 1].map((side) => style.getPropertyValue(`--side-${side}`).trim());

export const matte = (color, more) => new THREE.MeshLambertMaterial({ color, ...more });
export const lit = (color, more) => new THREE.MeshBasicMaterial({ color, toneMapped: false, ...more });

export function add(parent, geometry, material, position = [0, 0, 0]) {
  const mesh = new THREE.Mesh(geometry, material);
  mesh.position.set(...position);
  parent.add(mesh);
  return mesh;
}

export const addBox = (parent, size, material, position) =>
  add(parent, new THREE.BoxGeometry(...size), material, position);

/** A texture of what `paint(context)` draws on a square canvas. */
export function painted(size, paint) {
  const canvas = Object.assign(document.createElement("canvas"), { width: size, height: size });
  paint(canvas.getContext("2d"));
  return Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace });
}

export function fill(context, gradient, stops) {
  for (const [at, colour] of stops) gradient.addColorStop(at, colour);
  context.fillStyle = gradient;
  context.fillRect(0, 0, context.canvas.width, context.canvas.height);
}

export const SOFT_DISC = painted(64, (context) =>
  fill(context, context.createRadialGradient(32, 32, 0, 32, 32, 32), [
    [0, "#fff"],
    [0.3, "#fff9"],
    [1, "#fff0"],
  ]),
);

export function glow(color, size) {
  const look = {
    color,
    map: SOFT_DISC,
    blending: THREE.AdditiveBlending,
    depthWrite: false,
    toneMapped: false,
    fog: false,
  };
  const sprite = new THREE.Sprite(new THREE.SpriteMaterial(look));
  sprite.scale.setScalar(size);
  return sprite;
}
