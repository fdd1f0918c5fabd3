import { byId, clamp } from "./dom.js";

const PANEL_GRAYS = "";

export class Controls {
  #catalog;
  #stops = [];
  #method = byId("method");
  #dither = byId("dither");
  #device = byId("device");
  #automatic = byId("automatic");
  #number = byId("n");
  #slider = byId("n-slider");
  #n = null;
  #onChange;

  constructor(catalog, onChange) {
    this.#catalog = catalog;
    this.#onChange = onChange;
    this.#dither.replaceChildren(...catalog.dithers.map((name) => new Option(name)));
    this.#device.replaceChildren(new Option("none", ""), ...catalog.devices.map(({ name }) => new Option(name)));
    this.#adoptDevice();

    this.#method.addEventListener("change", () => this.chooseMethod(this.#method.value));
    this.#dither.addEventListener("change", onChange);
    this.#device.addEventListener("change", () => {
      this.#adoptDevice();
      onChange();
    });
    this.#automatic.addEventListener("change", () => {
      this.chooseN(this.#automatic.checked ? null : Number(this.#number.value));
    });
    this.#slider.addEventListener("input", () => this.chooseN(this.#stops[this.#slider.value]));
    // "1" may be on its way to "16", so a number out of range is only mended once it is committed.
    this.#number.addEventListener("input", () => {
      if (this.#number.validity.valid) this.chooseN(this.#number.valueAsNumber);
    });
    this.#number.addEventListener("change", () => {
      if (!this.#number.validity.valid) this.chooseN(this.#number.value ? this.#number.valueAsNumber : null);
    });
    byId("controls").disabled = false;
  }

  get choices() {
    const dither = this.#dither.value === this.#usualDither ? null : this.#dither.value;
    return { device: this.#chosenDevice, method: this.#method.value || null, n: this.#n, dither };
  }

  chooseMethod(method) {
    this.#method.value = method;
    // Left to itself, a method would choose more levels than the panel has.
    if (method !== PANEL_GRAYS) this.#n ??= this.#chosenDevice?.preset.levels.length ?? null;
    this.#limitN();
    this.#onChange();
  }

  chooseN(n) {
    this.#setN(n);
    this.#onChange();
  }

  /** Lets the controls show the number that the service chose. */
  showAutomaticN(n) {
    if (this.#n === null) this.#showN(this.#allowed(n));
  }

  get #chosenDevice() {
    return this.#catalog.devices.find(({ name }) => name === this.#device.value) ?? null;
  }

  get #usualDither() {
    return this.#chosenDevice?.preset.dither ?? this.#catalog.dithers[0];
  }

  /** A preset starts as the service defines it; the other controls then override it. */
  #adoptDevice() {
    const preset = this.#chosenDevice?.preset;
    const methods = this.#catalog.methods.map((name) => new Option(name));
    if (preset) methods.unshift(new Option("panel’s grays", PANEL_GRAYS));
    this.#method.replaceChildren(...methods);
    this.#method.selectedIndex = 0;
    this.#dither.value = this.#usualDither;
    byId("device-facts").textContent = preset
      ? `${preset.width} × ${preset.height}, ${preset.levels.length} grays, ${preset.format}`
      : "Sets a panel’s size, grays and format.";
    this.#n = null;
    this.#limitN();
  }

  #limitN() {
    const { fewest, most } = this.#catalog;
    const limit = this.#method.value === PANEL_GRAYS ? this.#chosenDevice.preset.levels.length : most;
    this.#stops = sliderStops(fewest, limit);
    this.#slider.max = this.#stops.length - 1;
    Object.assign(this.#number, { min: fewest, max: limit });
    this.#setN(this.#n);
  }

  #allowed(n) {
    return clamp(Math.round(n), this.#stops[0], this.#stops.at(-1));
  }

  #setN(n) {
    this.#n = n === null ? null : this.#allowed(n);
    this.#automatic.checked = n === null;
    if (n !== null) this.#showN(this.#n);
  }

  #showN(n) {
    if (this.#number.valueAsNumber !== n) this.#number.value = n;
    this.#slider.value = this.#stops.findLastIndex((stop) => stop <= n);
    this.#slider.setAttribute("aria-valuetext", n);
  }
}

/** Every number up to 16, where each one shows, then four to each doubling. */
function sliderStops(fewest, most) {
  const stops = [];
  for (let n = fewest; n < most; n += n < 16 ? 1 : 2 ** (Math.floor(Math.log2(n)) - 2)) stops.push(n);
  return [...stops, most];
}
