import { address } from "./api.js";
import { byId } from "./dom.js";
import { currentKey } from "./key.js";

const quote = (word) => (/^[\w@./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

export function showCurl(inputName, options, outputName) {
  // --data-binary takes any name as it is, where -F gives commas and semicolons a meaning. "@-" alone is stdin.
  const input = inputName === "-" ? "./-" : inputName;
  const lines = [
    `curl --fail ${quote(address("v1/render", options))}`,
    ...(currentKey() ? ['-H "Authorization: Bearer $FEWTONE_KEY"'] : []),
    `--data-binary ${quote(`@${input}`)} -o ${quote(outputName)}`,
  ];
  byId("curl").textContent = lines.join(" \\\n  ");
  byId("copy-status").textContent = "";
}

export async function copyCurl() {
  const copied = await copy(byId("curl"));
  byId("copy-status").textContent = copied ? "Copied" : "Selected: copy it with your keyboard or menu";
}

async function copy(node) {
  try {
    await navigator.clipboard.writeText(node.textContent);
    return true;
  } catch {
    // Plain http has no clipboard API.
    getSelection().selectAllChildren(node);
    return document.execCommand("copy");
  }
}
