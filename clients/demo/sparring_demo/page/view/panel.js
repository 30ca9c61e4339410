// The settings beside the arena.

import { element, write } from "./hud.js";
import { SkillSlider } from "./skill.js";

function slider(id, label, changed) {
  const apply = () => {
    write(`${id}-value`, label(element(id).valueAsNumber));
    changed(element(id).valueAsNumber);
  };
  element(id).addEventListener("input", apply);
  return apply;
}

function offer(select, names, preferred) {
  const chosen = [select.value, preferred].find((name) => names.includes(name)) ?? names[0];
  if (names.length === select.length && names.every((name, row) => name === select[row].value)) return;
  select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
}

export class Panel {
  /** Kept up to date for `impairedWebSocket`. */
  network = { loss: 0, lagMs: 0 };
  #skills;
  /** Each model's description, by name. */
  #models = new Map();
  /** The models whose `welcome` had `styles`. */
  #styled = new Set();

  /** `on` has `controls(side)`, `model()`, `recording()` and `sensitivity(factor)`, each called after a change. */
  constructor(on) {
    slider(
      "loss",
      (percent) => `${percent}%`,
      (percent) => (this.network.loss = percent / 100),
    )();
    slider(
      "lag",
      (ms) => `${ms} ms`,
      (ms) => (this.network.lagMs = ms),
    )();
    slider("sensitivity", (factor) => `${factor.toFixed(1)}×`, on.sensitivity)();
    this.#skills = [0, 1].map((side) => new SkillSlider(side, () => on.controls(side)));
    for (const side of [0, 1]) {
      element(`identity-${side}`).addEventListener("change", () => {
        this.#skills[side].value = null;
        this.#offerIdentities();
        on.controls(side);
      });
    }
    element("fair").addEventListener("change", () => on.controls(1));
    element("model").addEventListener("change", () => {
      this.#offerIdentities();
      on.model();
    });
    for (const id of ["record", "player"]) element(id).addEventListener("change", on.recording);
  }

  get model() {
    return element("model").value;
  }

  get modelVersion() {
    return this.#models.get(this.model).version;
  }

  /** The name to record under, or null when recording is off. */
  get player() {
    return element("record").checked ? element("player").value.trim() || element("player").placeholder : null;
  }

  controls(side) {
    const fair = side === 1 && element("fair").checked && document.body.dataset.mode === "play";
    const identity = element(`identity-${side}`).value;
    return { identity, skill: this.#skills[side].value, kill_share: fair ? 0.5 : null };
  }

  offerDuel(possible) {
    element("play").disabled = !possible;
    element("play-hint").hidden = possible;
  }

  offerModels(models) {
    this.#models = new Map(models.map((model) => [model.name, model]));
    offer(element("model"), [...this.#models.keys()]);
    this.#offerIdentities();
  }

  /** Offer what the server's `welcome` says that it and the chosen model can do. */
  offerFeatures(features, model) {
    this.#models.set(model.name, model);
    if (features.includes("styles")) this.#styled.add(model.name);
    else this.#styled.delete(model.name);
    this.#offerIdentities();
    this.#offerRecording(features.includes("record"));
  }

  #offerIdentities() {
    const { identities, skills } = this.#models.get(this.model);
    const names = [...new Set([...identities, ...(this.#styled.has(this.model) ? ["random"] : [])])];
    for (const [side, preferred] of ["high", "low"].entries()) {
      const select = element(`identity-${side}`);
      offer(select, names, preferred);
      this.#skills[side].own = skills[identities.indexOf(select.value)];
    }
  }

  #offerRecording(possible) {
    element("record").disabled = !possible;
    element("record").checked &&= possible;
    element("record-hint").hidden = possible;
    element("player").hidden = !possible;
  }
}
