// The ways a picture gets in: picked, dropped, pasted or drawn here.
import { byId, element } from "./dom.js";
import { drawDashboard } from "./samples/dashboard.js";
import { drawLake } from "./samples/lake.js";

const SAMPLES = [
  { label: "Sample photo", name: "lake.png", draw: () => drawLake(1200, 750) },
  { label: "Sample dashboard", name: "dashboard.png", draw: drawDashboard },
];

/** Calls `onPicture(file, isSample)` for each new picture, beginning with the first sample. */
export function watchSources(onPicture) {
  let wanted = null; // a sample takes a moment to draw, and must not replace a picture chosen since
  const want = (source) => {
    wanted = source;
    SAMPLES.forEach((sample, index) => buttons[index].setAttribute("aria-pressed", sample === source));
  };
  const useFile = (file) => {
    if (!file) return;
    want(file);
    onPicture(file, false);
  };
  const useSample = async (sample) => {
    want(sample);
    const file = await (sample.file ??= toFile(sample.draw(), sample.name));
    if (wanted === sample) onPicture(file, true);
  };
  const buttons = SAMPLES.map((sample) =>
    element("button", { type: "button", onclick: () => useSample(sample) }, sample.label),
  );
  byId("samples").append(...buttons);

  byId("file").addEventListener("change", ({ target }) => {
    useFile(target.files[0]);
    target.value = ""; // or picking the same file again would go unnoticed
  });
  document.addEventListener("paste", (event) => useFile(event.clipboardData.files[0]));
  watchDrops(useFile);
  useSample(SAMPLES[0]);
}

function watchDrops(onFile) {
  const showTarget = (shown) => document.body.classList.toggle("dropping", shown);
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    showTarget(true);
  });
  document.addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) showTarget(false);
  });
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    showTarget(false);
    onFile(event.dataTransfer.files[0]);
  });
}

async function toFile(canvas, name) {
  const blob = await new Promise((resolve) => canvas.toBlob(resolve));
  return new File([blob], name, { type: blob.type });
}
