import { byId } from "../dom.js";
import { decibels, levelCount } from "../format.js";
import { Chart } from "./chart.js";
import { psnrPlot } from "./psnr-plot.js";

const chart = new Chart(byId("curve"));

export function showCurve(curve, markedN, onPick) {
  const points = curve.map(({ n, psnr }) => ({ at: n, psnr, title: `${levelCount(n)}: ${decibels(psnr)}` }));
  const spoken = points.filter(({ at }) => at === markedN || Number.isInteger(Math.log2(at)));
  chart.show(`The best PSNR. ${spoken.map(({ title }) => title).join("; ")}.`, psnrPlot(points, markedN, onPick));
}
