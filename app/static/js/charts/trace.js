import { byId, clamp } from "../dom.js";
import { decibels, levelCount } from "../format.js";
import { Chart } from "./chart.js";
import { psnrPlot } from "./psnr-plot.js";

const describe = ({ stage, n, psnr }) => `${stage}, ${levelCount(n)}, ${decibels(psnr)}`;

/** The PSNR of each iteration, and the controls that step through them. Iterations count from 1. */
export class Trace {
  #chart = new Chart(byId("trace"));
  #slider = byId("step");
  #rows = [];
  #iteration = 0;
  #onStep;

  constructor(onStep) {
    this.#onStep = onStep;
    this.#slider.addEventListener("input", () => this.#stepTo(this.#slider.valueAsNumber));
    byId("previous").addEventListener("click", () => this.#stepTo(this.#iteration - 1));
    byId("next").addEventListener("click", () => this.#stepTo(this.#iteration + 1));
  }

  show(rows) {
    this.#rows = rows;
    this.#slider.max = rows.length;
    this.#slider.disabled = rows.length === 1;
    this.#mark(rows.length);
  }

  #stepTo(wanted) {
    const iteration = clamp(wanted, 1, this.#rows.length);
    if (iteration === this.#iteration) return;
    this.#mark(iteration);
    this.#onStep(iteration);
  }

  #mark(iteration) {
    const rows = this.#rows;
    const text = `${iteration} of ${rows.length}: ${describe(rows[iteration - 1])}`;
    this.#iteration = this.#slider.value = iteration;
    this.#slider.setAttribute("aria-valuetext", text);
    // `disabled` would drop the keyboard's focus on reaching an end.
    byId("previous").setAttribute("aria-disabled", iteration === 1);
    byId("next").setAttribute("aria-disabled", iteration === rows.length);
    byId("trace-note").textContent =
      rows.length === 1 ? "One step only. Other methods iterate." : `Iteration ${text}`;
    const points = rows.map((row, index) => ({ at: index + 1, psnr: row.psnr, title: describe(row) }));
    const description = `From ${decibels(rows[0].psnr)} to ${decibels(rows.at(-1).psnr)}, before dithering.`;
    this.#chart.show(description, psnrPlot(points, iteration, (picked) => this.#stepTo(picked)));
  }
}
