// What the plotting libraries expect of a browser, as far as figures need it.

globalThis.structuredClone = function copy(value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(copy);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copy(item)]));
};

// Vega logs an error and goes on, which would leave a figure half drawn.
globalThis.console = {
  errors: [],
  error: (...parts) => console.errors.push(parts.join(" ")),
  warn() {},
  log() {},
};

// The libraries name these as they load. Only animations and images would call them.
globalThis.setTimeout = globalThis.setInterval = () => {
  throw new Error("a figure cannot wait");
};
