import { askForKey, currentKey } from "./key.js";

export function address(route, options = {}) {
  const query = String(new URLSearchParams(options)).replaceAll("%2C", ",");
  return new URL(query ? `${route}?${query}` : route, document.baseURI).href;
}

export const get = async (route) => (await send(address(route))).json();

export const analyze = async (file, options, signal) => (await upload("v1/analyze", file, options, signal)).json();

export const compare = async (file, options, signal) => (await upload("v1/compare", file, options, signal)).json();

export async function render(file, options, signal) {
  const response = await upload("v1/render", file, options, signal);
  const psnr = response.headers.get("Fewtone-PSNR");
  return {
    blob: await response.blob(),
    n: Number(response.headers.get("Fewtone-N")),
    psnr: psnr === "inf" ? null : Number(psnr),
  };
}

export async function renderBitmap(file, options, signal) {
  const rendition = await render(file, options, signal);
  return { ...rendition, bitmap: await createImageBitmap(rendition.blob) };
}

const upload = (route, file, options, signal) => send(address(route, options), { method: "POST", body: file, signal });

async function send(url, request = {}) {
  const key = currentKey();
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const response = await fetch(url, { ...request, headers }).catch((cause) => {
    throw new Error("The service did not answer. Is it running, and is the file still there?", { cause });
  });
  if (response.ok) return response;
  const detail = await detailOf(response);
  if (response.status === 401 && (key !== currentKey() || (await askForKey()))) return send(url, request);
  throw new Error(detail);
}

async function detailOf(response) {
  const problem = await response.json().catch(() => null); // a proxy's error page is not JSON
  return problem?.detail ?? `The service answered with status ${response.status}.`;
}
