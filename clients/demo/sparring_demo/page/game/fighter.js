// One body and its automatic weapon. A person's and a bot's obey the same rules.

import { along, between, blocked, degreesBetween, heading, inSight, rayToArena, rayToBox, yawOf } from "./arena.js";

export const TICK_RATE = 60;
export const FULL_SHIELD = 100;
export const FULL_HEALTH = 100;
export const EYE_M = 1.61;
export const HEIGHT_M = 1.75;
export const RUN_M_S = 5;
export const AT_REST = Object.freeze({ move_forward: 0, move_right: 0, fire: false, jump: false });

const [RADIUS_M, CLOSEST_M, RANGE_M] = [0.4, 2, 80];
const [GRIP, JUMP_M_S, GRAVITY_M_S2] = [0.16, 4.5, 12];
const SHOT_TICKS = TICK_RATE / 10;
/** A shot is heard everywhere, for this long. Footsteps are heard nearby, from anyone at over half speed. */
const [ECHO_TICKS, FOOTSTEPS_M] = [TICK_RATE / 2, 12];
const PARTS = [
  { damage: 30, bottom: 1.45, top: HEIGHT_M, halfWidth: 0.16 },
  { damage: 18, bottom: 0.8, top: 1.45, halfWidth: 0.3 },
  { damage: 12, bottom: 0, top: 0.8, halfWidth: 0.24 },
];

/** What the server is told of every fighter, whether a bot or a recorded person. */
export const EQUIPMENT = Object.freeze({
  weapon: { trigger: "hold", refire_ms: (1000 * SHOT_TICKS) / TICK_RATE, range: RANGE_M },
  field_of_view_deg: 90,
});

export class Fighter {
  constructor(id) {
    this.id = id;
    this.clearScore();
  }

  clearScore() {
    this.kills = this.shots = this.hits = 0;
  }

  /** Start a life, facing the middle of the arena. */
  place(feet) {
    this.feet = [...feet];
    this.velocity = [0, 0, 0];
    this.yaw = yawOf(between(feet, [0, 0, 0]));
    this.pitch = 0;
    this.ticksSinceShot = Infinity;
    this.shield = FULL_SHIELD;
    this.health = FULL_HEALTH;
    this.inputs = AT_REST;
    this.fired = this.hit = false;
    this.before = { feet: this.feet, yaw: this.yaw, pitch: 0 };
  }

  get alive() {
    return this.health > 0;
  }

  get hurt() {
    return this.shield < FULL_SHIELD;
  }

  get eye() {
    return along(this.feet, [0, 1, 0], EYE_M);
  }

  get centre() {
    return along(this.feet, [0, 1, 0], HEIGHT_M / 2);
  }

  sees(other) {
    return inSight(this.eye, other.centre) || inSight(this.eye, other.eye);
  }

  hears(other) {
    const running = Math.hypot(other.velocity[0], other.velocity[2]) > RUN_M_S / 2;
    const near = Math.hypot(...between(this.feet, other.feet)) < FOOTSTEPS_M;
    return other.ticksSinceShot < ECHO_TICKS || (running && near);
  }

  aimErrorDeg(other) {
    return degreesBetween(heading(this.yaw, this.pitch), between(this.eye, other.centre));
  }

  turnDegS() {
    return degreesBetween(heading(this.yaw, this.pitch), heading(this.before.yaw, this.before.pitch)) * TICK_RATE;
  }

  /** This fighter among a tick's `actors`. Each is a team of one. */
  get actor() {
    return { id: this.id, team: this.id, position: this.centre, velocity: this.velocity, height: HEIGHT_M };
  }

  /** This fighter's row of a `tick` message, with the inputs that were really applied. */
  state(other) {
    const { id, yaw, pitch, eye, feet, fired, hit, inputs } = this;
    return {
      id,
      yaw,
      pitch,
      eye,
      feet,
      health: (this.shield + this.health) / (FULL_SHIELD + FULL_HEALTH),
      sees: this.sees(other) ? [other.id] : [],
      hears: this.hears(other) ? [other.id] : [],
      hurt_by: other.hit ? other.id : -1,
      fired,
      hit,
      kill: !other.alive,
      died: !this.alive,
      ...inputs,
    };
  }

  /** Take one tick's view and inputs. */
  move({ yaw, pitch, move_forward, move_right, fire, jump }, other) {
    this.before = { feet: [...this.feet], yaw: this.yaw, pitch: this.pitch };
    Object.assign(this, { yaw, pitch, inputs: { move_forward, move_right, fire, jump } });

    const speed = RUN_M_S / Math.max(Math.hypot(move_forward, move_right), 1);
    const wish = along(along([0, 0, 0], heading(yaw), move_forward), heading(yaw - Math.PI / 2), move_right);
    const gap = (feet) => Math.hypot(feet[0] - other.feet[0], feet[2] - other.feet[2]);
    for (const axis of [0, 2]) {
      this.velocity[axis] += GRIP * (wish[axis] * speed - this.velocity[axis]);
      const next = this.feet.with(axis, this.feet[axis] + this.velocity[axis] / TICK_RATE);
      const crowding = gap(next) < Math.min(CLOSEST_M, gap(this.feet));
      if (crowding || blocked(next[0], next[2], RADIUS_M)) this.velocity[axis] = 0;
      else this.feet = next;
    }
    this.velocity[1] = this.feet[1] > 0 ? this.velocity[1] - GRAVITY_M_S2 / TICK_RATE : jump ? JUMP_M_S : 0;
    this.feet = this.feet.with(1, Math.max(this.feet[1] + this.velocity[1] / TICK_RATE, 0));
  }

  /** Cycle the weapon. Returns where its shot ended, if it fired one. */
  shoot(other) {
    this.fired = ++this.ticksSinceShot >= SHOT_TICKS && this.inputs.fire;
    this.hit = false;
    if (!this.fired) return null;
    this.ticksSinceShot = 0;
    const aim = heading(this.yaw, this.pitch);
    let [metres, damage] = [Math.min(rayToArena(this.eye, aim), RANGE_M), 0];
    const [x, y, z] = other.feet;
    for (const { bottom, top, halfWidth: half, damage: worth } of PARTS) {
      const reach = rayToBox(this.eye, aim, {
        low: [x - half, y + bottom, z - half],
        high: [x + half, y + top, z + half],
      });
      if (reach < metres) [metres, damage] = [reach, worth];
    }
    const absorbed = Math.min(other.shield, damage);
    other.shield -= absorbed;
    other.health = Math.max(other.health - (damage - absorbed), 0);
    this.hit = damage > 0;
    this.shots += 1;
    this.hits += this.hit;
    return along(this.eye, aim, metres);
  }
}
