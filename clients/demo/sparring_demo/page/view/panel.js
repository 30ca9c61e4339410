// The settings beside the arena.

import { element, write } from "./hud.js";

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
  select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
}

export class Panel {
  /** Kept up to date for `impairedWebSocket`. */
  network = { loss: 0, lagMs: 0 };
  #skills = [null, null];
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
    for (const side of [0, 1]) {
      const setSkill = (skill) => {
        this.#skills[side] = skill;
        element(`skill-${side}`).classList.toggle("unset", skill === null);
        if (skill === null) write(`skill-${side}-value`, "its own");
        on.controls(side);
      };
      slider(`skill-${side}`, (skill) => skill.toFixed(2), setSkill);
      element(`identity-${side}`).addEventListener("change", () => setSkill(null));
    }
    element("fair").addEventListener("change", () => on.controls(1));
    element("model").addEventListener("change", on.model);
    for (const id of ["record", "player"]) element(id).addEventListener("change", on.recording);
  }

  get model() {
    return element("model").value;
  }

  /** The name to record under, or null when recording is off. */
  get player() {
    return element("record").checked ? element("player").value.trim() || element("player").placeholder : null;
  }

  controls(side) {
    const fair = side === 1 && element("fair").checked && document.body.dataset.mode === "play";
    return { identity: element(`identity-${side}`).value, skill: this.#skills[side], kill_share: fair ? 0.5 : null };
  }

  offerModels(models) {
    offer(
      element("model"),
      models.map(({ name }) => name),
    );
    const { identities } = models.find(({ name }) => name === this.model);
    const names = [...new Set([...identities, ...(this.#styled.has(this.model) ? ["random"] : [])])];
    offer(element("identity-0"), names, "high");
    offer(element("identity-1"), names, "low");
  }

  /** Offer what the server's `welcome` says that it and the chosen model can do. */
  offerFeatures(features, models) {
    if (features.includes("styles")) this.#styled.add(this.model);
    this.offerModels(models);
    this.#offerRecording(features.includes("record"));
  }

  #offerRecording(possible) {
    element("record").disabled = !possible;
    element("record").checked &&= possible;
    element("record-hint").hidden = possible;
    element("player").hidden = !possible;
  }
}
