// The "before" picture, on the same pixel grid as the result.
import { analyze, renderBitmap } from "./api.js";

let last = null;

export async function loadOriginal(file, device, signal) {
  if (last?.file === file && last.device === device) return last;
  const own = device ? null : await decodeInBrowser(file, signal);
  const bitmap = own ?? (await renderBitmap(file, { ...device?.sizing, n: 256, format: "png8" }, signal)).bitmap;
  signal.throwIfAborted();
  return (last = { file, device, bitmap, isGray: !own });
}

/** Null where the browser cannot read the file, or would not show what the service reads. */
async function decodeInBrowser(file, signal) {
  const bitmap = await createImageBitmap(file).catch(() => null);
  if (!bitmap || (await isWebpWithExif(file))) return null;
  const { range, width, height } = await analyze(file, { n: 2 }, signal);
  const isDeep = range !== undefined;
  return !isDeep && bitmap.width === width && bitmap.height === height ? bitmap : null;
}

/** The service turns such a file upright, and browsers may not. */
async function isWebpWithExif(file) {
  const header = new Uint8Array(await file.slice(0, 21).arrayBuffer());
  const EXIF_FLAG = 0x08;
  return String.fromCharCode(...header.slice(8, 16)) === "WEBPVP8X" && (header[20] & EXIF_FLAG) !== 0;
}
