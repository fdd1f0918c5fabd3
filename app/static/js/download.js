import { element } from "./dom.js";

const SUFFIXES = { png8: "png", labels: "png", lvgl: "bin" }; // the other formats are named after theirs

export const suffixFor = (device) => SUFFIXES[device?.preset.format] ?? device?.preset.format ?? "png";

export function resultName(file, device) {
  const stem = file.name.replace(/\.[^.]*$/, "") || "picture";
  return `${stem}-${device?.name ?? "fewtone"}.${suffixFor(device)}`;
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000); // some browsers read it only after asking where to save
}
