// Holds what is chosen, and keeps every part of the page in step with it.
import { analyze, render, renderBitmap } from "./api.js";
import { loadCatalog } from "./catalog.js";
import { showCurve } from "./charts/curve.js";
import { showHistogram } from "./charts/histogram.js";
import { Trace } from "./charts/trace.js";
import { Controls } from "./controls.js";
import { copyCurl, showCurl } from "./curl.js";
import { byId } from "./dom.js";
import { resultName, save, suffixFor } from "./download.js";
import { byteCount, decibels } from "./format.js";
import { Latest, settle } from "./latest.js";
import { Methods } from "./methods.js";
import { loadOriginal } from "./original.js";
import { isShownAsIs, optionsFor, previewOptionsFor } from "./requests.js";
import { watchSources } from "./sources.js";
import { Viewer } from "./viewer.js";

const main = byId("main");
const viewer = new Viewer();
const trace = new Trace(stepTo);
const latest = new Latest();

let catalog, controls, methods; // once the service has listed its choices
let file = null;
let outcome = null; // the original and the analysis for the present choices; null while they load
let step = null; // the row of the trace that is shown, unless it is the last

async function connect() {
  try {
    catalog = await loadCatalog();
  } catch (error) {
    return fail(error);
  }
  controls = new Controls(catalog, update);
  methods = new Methods(catalog.methods, (method) => controls.chooseMethod(method));
  update();
}

function usePicture(picture, isSample) {
  file = picture;
  byId("file-name").textContent = file.name;
  byId("save-sample").hidden = !isSample;
  viewer.reset();
  update();
}

function update() {
  if (!file || !controls) return;
  const { choices } = controls;
  const options = previewOptionsFor(choices);
  outcome = step = null;
  methods.pause();
  const load = async (signal) => {
    const original = await loadOriginal(file, choices.device, signal);
    const [result, analysis] = await Promise.all([renderBitmap(file, options, signal), analyze(file, options, signal)]);
    return { original, analysis, result };
  };
  refresh(load, ({ original, analysis, result }) => {
    outcome = { original, analysis };
    showResult(result, analysis, "Result");
    trace.show(analysis.trace);
    controls.showAutomaticN(analysis.n);
    methods.show(file, choices, choices.n ?? Math.max(analysis.n, catalog.fewest));
  });
}

function stepTo(iteration) {
  if (!outcome) return;
  const rows = outcome.analysis.trace;
  const row = rows[iteration - 1];
  step = iteration < rows.length ? row : null;
  const options = previewOptionsFor(controls.choices, step);
  refresh(
    (signal) => renderBitmap(file, options, signal),
    (result) => showResult(result, row, step ? `Iteration ${iteration} of ${rows.length}` : "Result"),
  );
}

function refresh(load, show) {
  const { choices } = controls;
  main.setAttribute("aria-busy", true);
  showProblem("");
  showCurl(file.name, optionsFor(choices, step), resultName(file, choices.device));
  byId("download").textContent = `Download .${suffixFor(choices.device)}`;
  latest.run((signal) => settle(signal).then(() => load(signal)), show, fail);
}

function showResult(result, classes, label) {
  const { original, analysis } = outcome;
  const { device } = controls.choices;
  setFinished(true);
  viewer.show(original.bitmap, result.bitmap);
  byId("before-tag").textContent = original.isGray ? "Original, in gray" : "Original";
  byId("after-tag").textContent = label;
  byId("figure-n").textContent = result.n;
  byId("figure-psnr").textContent = decibels(result.psnr);
  byId("figure-size").textContent = `${analysis.width} × ${analysis.height}`;
  byId("figure-file").textContent = isShownAsIs(device) ? byteCount(result.blob.size) : device.preset.format;
  showHistogram(analysis, classes);
  showCurve(analysis.curve, classes.n, (n) => controls.chooseN(n));
}

/** The last result goes too: it would pass for that of the new picture or options. */
function fail(error) {
  setFinished(false);
  showProblem(error.message);
}

function setFinished(hasResult) {
  main.setAttribute("aria-busy", false);
  main.classList.toggle("has-result", hasResult);
  byId("download").disabled = !hasResult;
}

function showProblem(detail) {
  byId("problem").hidden = !detail;
  byId("problem-detail").textContent = detail;
}

async function download() {
  const { choices } = controls;
  const name = resultName(file, choices.device);
  try {
    save((await render(file, optionsFor(choices, step))).blob, name);
  } catch (error) {
    showProblem(error.message);
  }
}

byId("download").addEventListener("click", download);
byId("copy").addEventListener("click", copyCurl);
byId("save-sample").addEventListener("click", () => save(file, file.name));
byId("retry").addEventListener("click", () => {
  showProblem("");
  if (controls) update();
  else connect();
});
connect();
watchSources(usePicture);
