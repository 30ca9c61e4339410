// A scrolling plot of one measure for both sides, with each side's median.

import { TICK_RATE } from "../game/fighter.js";
import { SIDE_COLOURS } from "./parts.js";

const SAMPLES = 8 * TICK_RATE;
const GUTTER = 30;

export class Plot {
  #canvas;
  #medians;
  #marks;
  #unit;
  #smoothing;
  #series = [[], []];

  /** The scale is a square root up to the last of `marks`, so that both tracking and flicks show. */
  constructor(figure, { marks, unit, smoothing = 0 }) {
    this.#canvas = figure.querySelector("canvas");
    this.#medians = figure.querySelectorAll("output");
    [this.#marks, this.#unit, this.#smoothing] = [marks, unit, smoothing];
  }

  clear() {
    this.#series = [[], []];
  }

  /** One tick's value for each side; null leaves a gap. */
  push(values) {
    this.#series.forEach((series, side) => {
      const [value, last] = [values[side], series.at(-1) ?? null];
      series.push(value === null || last === null ? value : value + (last - value) * this.#smoothing);
      if (series.length > SAMPLES) series.shift();
    });
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
    if (this.#canvas.width !== across) this.#canvas.width = across;
    if (this.#canvas.height !== down) this.#canvas.height = down;
    const context = this.#canvas.getContext("2d");
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, width, height);
    const y = (value) => height - 6 - (height - 12) * Math.sqrt(Math.min(value / this.#marks.at(-1), 1));
    Object.assign(context, {
      font: "10px Inter, system-ui",
      textAlign: "right",
      textBaseline: "middle",
      lineJoin: "round",
    });
    for (const mark of this.#marks) {
      context.fillStyle = "#8b93b5";
      context.fillText(mark, GUTTER - 8, y(mark));
      context.fillStyle = "#ffffff12";
      context.fillRect(GUTTER, Math.round(y(mark)), width - GUTTER, 1);
    }
    this.#series.forEach((series, side) => {
      context.beginPath();
      series.forEach((value, index) => {
        const x = width - ((series.length - index) / SAMPLES) * (width - GUTTER);
        if (value !== null) context[series[index - 1] === null ? "moveTo" : "lineTo"](x, y(value));
      });
      Object.assign(context, { strokeStyle: SIDE_COLOURS[side], lineWidth: 1.5 }).stroke();
      const sorted = series.filter((value) => value !== null).sort((a, b) => a - b);
      const median = sorted[sorted.length >> 1];
      this.#medians[side].textContent = sorted.length ? median.toFixed(median < 10 ? 1 : 0) + this.#unit : "–";
    });
  }
}
