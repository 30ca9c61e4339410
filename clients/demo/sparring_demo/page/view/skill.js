// One bot's skill slider, which rests on its identity's own skill until it is moved.

import { element, write } from "./hud.js";

export class SkillSlider {
  /** Null for the identity's own. */
  value = null;
  #id;
  #own;

  constructor(side, changed) {
    this.#id = `skill-${side}`;
    const set = (value) => {
      this.value = value;
      this.#draw();
      changed();
    };
    element(this.#id).addEventListener("input", ({ target }) => set(target.valueAsNumber));
    element(`${this.#id}-reset`).addEventListener("click", () => {
      set(null);
      element(this.#id).focus();
    });
  }

  /** Undefined for an identity whose skill is drawn anew each round. */
  set own(skill) {
    this.#own = skill;
    this.#draw();
  }

  #draw() {
    const [skill, isOwn] = [this.value ?? this.#own, this.value === null];
    element(this.#id).value = skill ?? 0.5;
    element(this.#id).classList.toggle("unset", isOwn);
    element(`${this.#id}-reset`).disabled = isOwn;
    write(`${this.#id}-value`, skill === undefined ? "new each round" : skill.toFixed(2) + (isOwn ? ", its own" : ""));
  }
}
