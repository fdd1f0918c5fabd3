// What can be chosen, as the service itself lists it.
import { get } from "./api.js";

export async function loadCatalog() {
  const [openapi, devices] = await Promise.all([get("openapi.json"), get("v1/devices")]);
  const optionsOf = (route) =>
    Object.fromEntries(openapi.paths[route].post.parameters.map(({ name, schema }) => [name, schema]));
  const { method, dither, n } = optionsOf("/v1/render");
  const comparable = optionsOf("/v1/compare");
  const describe = ({ name, options }) => ({
    name,
    preset: options,
    // A comparison takes no device, so it gets the part of the preset that shapes the picture.
    sizing: Object.fromEntries(Object.entries(options).filter(([option]) => option in comparable)),
  });
  return {
    methods: method.enum,
    dithers: dither.enum,
    fewest: n.minimum,
    most: n.maximum,
    devices: devices.map(describe),
  };
}
