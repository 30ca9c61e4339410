// Everything that stands still: a rooftop at dusk.

import { BLOCKS, HALF_WIDTH_M } from "../game/arena.js";
import * as THREE from "../vendor/three/three.module.min.js";
import { add, addBox, fill, glow, lit, matte, painted } from "./parts.js";

const HAZE = "#c98f94";
const SUN = new THREE.Vector3(-32, 14, -20);
const LOOKS = {
  pillar: { body: "#dfe3ee", trim: "#fff3d6" },
  screen: { body: "#c3cadd", trim: "#fff3d6" },
  crate: { body: "#8590bd", trim: "#9db4ff" },
  wall: { body: "#6d77a3", trim: "#9db4ff" },
};

const PANEL = painted(256, (context) => {
  fill(context, context.createLinearGradient(0, 0, 0, 256), [
    [0, "#fff"],
    [0.55, "#f0eef4"],
    [1, "#aaa6c4"],
  ]);
  context.fillStyle = "#3a356038";
  context.fillRect(127, 0, 2, 256);
  context.fillRect(0, 150, 256, 1);
  for (const y of [204, 210, 216]) for (const x of [24, 152]) context.fillRect(x, y, 80, 2);
});
Object.assign(PANEL, { wrapS: THREE.RepeatWrapping, anisotropy: 4 });

const flat = (geometry) => geometry.rotateX(-Math.PI / 2);

export function addSurroundings(scene) {
  scene.fog = new THREE.Fog(HAZE, 24, 190);
  addLight(scene);
  addSky(scene);
  addSkyline(scene);
}

export function arena() {
  const group = new THREE.Group();
  group.add(floor(HALF_WIDTH_M));
  for (const [radius, width] of [
    [3.4, 0.16],
    [8.6, 0.1],
  ]) {
    const ring = flat(new THREE.RingGeometry(radius, radius + width, 96));
    add(group, ring, matte("#e8ecff"), [0, 0.01, 0]).receiveShadow = true;
  }
  for (const block of BLOCKS) addBlock(group, block);
  return group;
}

function addLight(scene) {
  const sun = new THREE.DirectionalLight("#ffc590", 3.6);
  sun.position.copy(SUN);
  sun.castShadow = true;
  sun.shadow.mapSize.set(2048, 2048);
  Object.assign(sun.shadow, { normalBias: 0.04, bias: -0.0004, radius: 2 });
  Object.assign(sun.shadow.camera, { left: -26, right: 26, top: 16, bottom: -16, near: 10, far: 75 });
  const bounce = new THREE.DirectionalLight("#b7c0f0", 0.8);
  bounce.position.set(12, 8, 30);
  scene.add(sun, bounce, new THREE.HemisphereLight("#b9c3f5", "#6b566a", 1.35));
}

function addSky(scene) {
  const stops = [
    [0, "#10173a"],
    [0.27, "#232d66"],
    [0.38, "#5a5590"],
    [0.45, "#c7849a"],
    [0.485, "#f7b793"],
    [0.52, HAZE],
  ];
  const map = painted(512, (context) => fill(context, context.createLinearGradient(0, 0, 0, 512), stops));
  add(scene, new THREE.SphereGeometry(240, 24, 24), lit("#fff", { map, side: THREE.BackSide, fog: false }));
  for (const [colour, size] of [
    ["#6e4420", 130],
    ["#ffe9b8", 18],
  ]) {
    const halo = glow(colour, size);
    halo.position.copy(SUN).setLength(200);
    scene.add(halo);
  }
}

function addSkyline(scene) {
  const between = (low, high) => low + (high - low) * THREE.MathUtils.seededRandom();
  THREE.MathUtils.seededRandom(7);
  const windows = painted(256, (context) => {
    for (let y = 6; y < 256; y += 5) {
      for (let x = 16; x < 230; x += 30) {
        context.fillStyle = `hsl(35 90% ${between(0, 1) < 0.22 ? between(35, 70) : 0}%)`;
        context.fillRect(x, y, 16, 2);
      }
    }
  });
  const walls = matte("#4b5184", { emissive: "#fff", emissiveMap: windows });
  const towers = new THREE.InstancedMesh(new THREE.BoxGeometry(), walls, 70);
  for (let index = 0; index < towers.count; index++) {
    const [turn, metres, width] = [(index / towers.count) * 2 * Math.PI, between(70, 150), between(5, 12)];
    const shape = new THREE.Matrix4().makeScale(width, metres * between(0.2, 0.52), width);
    towers.setMatrixAt(index, shape.setPosition(metres * Math.cos(turn), 0, metres * Math.sin(turn)));
  }
  scene.add(towers);
}

export function floor(halfWidthM) {
  const map = painted(256, (context) => {
    context.fillStyle = "#646b8e";
    context.fillRect(0, 0, 256, 256);
    context.fillStyle = "#697195";
    for (const corner of [0, 128]) context.fillRect(corner, corner, 128, 128);
    context.fillStyle = "#8d96bf";
    for (const line of [0, 128]) {
      context.fillRect(line, 0, 2, 256);
      context.fillRect(0, line, 256, 2);
    }
  });
  Object.assign(map, { wrapS: THREE.RepeatWrapping, wrapT: THREE.RepeatWrapping, anisotropy: 4 });
  map.repeat.setScalar(halfWidthM / 2);
  const tiles = flat(new THREE.PlaneGeometry(2 * halfWidthM, 2 * halfWidthM));
  return Object.assign(new THREE.Mesh(tiles, matte("#fff", { map })), { receiveShadow: true });
}

function addBlock(scene, { kind, low, high }) {
  const [width, height, depth] = high.map((value, axis) => value - low[axis]);
  const [x, z] = [low[0] + width / 2, low[2] + depth / 2];
  const band = (material, y, thickness, proud) =>
    addBox(scene, [width + proud, thickness, depth + proud], material, [x, y, z]);
  const map = PANEL.clone();
  map.repeat.set(Math.max(width, depth) / 2, 1);
  const [body, dark] = [matte(LOOKS[kind].body, { map }), matte("#454c74")];
  const solids = [
    band(body, height / 2, height, 0),
    band(dark, 0.11, 0.22, 0.06),
    band(dark, height - 0.08, 0.12, 0.06),
  ];
  band(lit(LOOKS[kind].trim), height - 0.22, 0.05, 0.02);
  for (const solid of solids) solid.castShadow = solid.receiveShadow = true;
}
