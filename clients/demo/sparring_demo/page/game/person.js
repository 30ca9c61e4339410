// The mouse and keyboard, while the pointer is locked to the arena.

const RADIANS_A_COUNT = 0.0016;
const MAX_PITCH = (89 * Math.PI) / 180;
export const FINE_POINTER = matchMedia("(any-pointer: fine)");

export class Person {
  yaw = 0;
  pitch = 0;
  sensitivity = 1;
  #held = new Set();
  /** Pressed since the last tick, so that a tap shorter than a tick still counts. */
  #tapped = new Set();
  #surface;
  /** False from Esc on, so that a lock which is granted late is given back. */
  #wantsPointer = false;

  /** False on a device with only a touch screen, or whose browser cannot lock the pointer. */
  static hasMouse() {
    const touchOnly = matchMedia("(any-pointer: coarse)").matches && !FINE_POINTER.matches;
    return !touchOnly && "requestPointerLock" in Element.prototype;
  }

  constructor(surface) {
    this.#surface = surface;
    const whileLocked = (type, handle) => document.addEventListener(type, (event) => this.playing && handle(event));
    const press = (code) => [this.#held, this.#tapped].forEach((keys) => keys.add(code));
    // Ordinary moves come once a drawn frame, which would beat against the tick in a recording.
    whileLocked("onpointerrawupdate" in window ? "pointerrawupdate" : "pointermove", ({ movementX, movementY }) => {
      const scale = RADIANS_A_COUNT * this.sensitivity;
      this.yaw -= movementX * scale;
      this.pitch = Math.min(Math.max(this.pitch - movementY * scale, -MAX_PITCH), MAX_PITCH);
    });
    whileLocked("mousedown", ({ button }) => press(`Mouse${button}`));
    whileLocked("mouseup", ({ button }) => this.#held.delete(`Mouse${button}`));
    whileLocked("keydown", (event) => {
      press(event.code);
      if (/^(Space|Arrow)/.test(event.code)) event.preventDefault();
    });
    whileLocked("keyup", ({ code }) => this.#held.delete(code));
    // A browser usually takes Esc for itself. When it hands the key on instead, the lock is the page's to end.
    document.addEventListener("keydown", ({ key }) => key === "Escape" && this.releasePointer());
    document.addEventListener("pointerlockchange", () => {
      for (const keys of [this.#held, this.#tapped]) keys.clear();
      if (!this.#wantsPointer) this.releasePointer();
    });
  }

  get playing() {
    return document.pointerLockElement === this.#surface;
  }

  async takePointer() {
    document.activeElement.blur();
    this.#wantsPointer = true;
    await this.#surface.requestPointerLock();
  }

  releasePointer() {
    this.#wantsPointer = false;
    if (this.playing) document.exitPointerLock();
  }

  face(yaw) {
    [this.yaw, this.pitch] = [yaw, 0];
  }

  read() {
    const down = (...codes) => codes.some((code) => this.#held.has(code) || this.#tapped.has(code));
    const order = {
      yaw: this.yaw,
      pitch: this.pitch,
      move_forward: down("KeyW", "ArrowUp") - down("KeyS", "ArrowDown"),
      move_right: down("KeyD", "ArrowRight") - down("KeyA", "ArrowLeft"),
      fire: down("Mouse0"),
      jump: down("Space"),
    };
    this.#tapped.clear();
    return order;
  }
}
