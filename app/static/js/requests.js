// From what the controls say to the options of a request.

/** `method`, `n` and `dither` are null where the service or the preset is left to decide. */
export function optionsFor({ device, method, n, dither }, step = null) {
  // Thresholds exclude the other ways to choose levels.
  const levels = step ? { thresholds: step.thresholds.join(",") } : { method, n };
  return Object.fromEntries(Object.entries({ device: device?.name, ...levels, dither }).filter(([, value]) => value));
}

/** Whether the preview is the very file that Download gives. */
export const isShownAsIs = (device) => !device || device.preset.format.startsWith("png");

export function previewOptionsFor(choices, step = null) {
  return { ...optionsFor(choices, step), ...(isShownAsIs(choices.device) ? {} : { format: "png" }) };
}
