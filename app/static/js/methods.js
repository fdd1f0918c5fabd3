// Every method at one n, side by side.
import { compare, renderBitmap } from "./api.js";
import { byId, element } from "./dom.js";
import { decibels, levelCount, milliseconds } from "./format.js";
import { Latest } from "./latest.js";

const THUMBNAIL = { width: 480, height: 300 };

export class Methods {
  #list = byId("methods");
  #note = byId("methods-note");
  #cards;
  #latest = new Latest();
  #shown = null;

  constructor(names, onPick) {
    this.#cards = new Map(names.map((name) => [name, createCard(name, () => onPick(name))]));
    this.#list.replaceChildren(...[...this.#cards.values()].map(({ button }) => button));
  }

  /** Leaves the service free for the main picture. */
  pause() {
    this.#latest.cancel();
  }

  show(file, { device, method }, n) {
    for (const [name, { button }] of this.#cards) button.setAttribute("aria-pressed", name === method);
    const shown = this.#shown;
    if (shown?.file !== file) this.#clear();
    const isCurrent = shown?.file === file && shown.device === device && shown.n === n;
    this.#list.setAttribute("aria-busy", !isCurrent);
    if (isCurrent) return;
    this.#latest.run(
      (signal) => loadResults(file, device, n, signal),
      (results) => {
        for (const result of results) fillCard(this.#cards.get(result.method), result);
        this.#shown = { file, device, n };
        this.#finish(`Each with at most ${levelCount(n)}, without dithering. Pick one to use it.`);
      },
      (error) => {
        this.#clear();
        this.#finish(error.message);
      },
    );
  }

  #finish(note) {
    this.#note.textContent = note;
    this.#list.setAttribute("aria-busy", false);
  }

  #clear() {
    this.#shown = null;
    this.#note.textContent = "Comparing…";
    for (const { canvas, psnr, n, time } of this.#cards.values()) {
      canvas.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);
      psnr.textContent = n.textContent = time.textContent = "–";
    }
  }
}

async function loadResults(file, device, n, signal) {
  const { results } = await compare(file, { ...device?.sizing, n }, signal);
  // One at a time, since each request holds a copy of the file in the service's queue.
  for (const result of results) {
    // A smaller picture has another histogram: thresholds keep the classes that the figures describe.
    const options = { ...(device?.sizing ?? THUMBNAIL), thresholds: result.thresholds.join(",") };
    result.bitmap = (await renderBitmap(file, options, signal)).bitmap;
  }
  return results;
}

function createCard(name, onclick) {
  const canvas = element("canvas", { ariaHidden: "true" });
  const psnr = element("span");
  const n = element("span", { className: "note" });
  const time = element("span", { className: "note" });
  const title = element("strong", {}, name);
  const button = element("button", { type: "button", className: "method", onclick }, canvas, title, psnr, n, time);
  return { button, canvas, psnr, n, time };
}

function fillCard({ canvas, psnr, n, time }, result) {
  const { width, height } = result.bitmap;
  const scale = Math.min(THUMBNAIL.width / width, THUMBNAIL.height / height, 1);
  Object.assign(canvas, { width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
  const context = canvas.getContext("2d");
  context.imageSmoothingQuality = "high";
  context.drawImage(result.bitmap, 0, 0, canvas.width, canvas.height);
  psnr.textContent = decibels(result.psnr);
  n.textContent = levelCount(result.n);
  time.textContent = milliseconds(result.milliseconds);
}
