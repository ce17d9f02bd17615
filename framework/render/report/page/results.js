// Reads what report.cpp wrote, and puts its numbers and names into words.

const isFinite = Number.isFinite;

// JSON has null for an unknown number, and "inf" or "-inf" for an infinite one.
function decoded(value) {
  if (typeof value === "number") return value;
  return value === null ? NaN : value === "inf" ? Infinity : -Infinity;
}

function readResults(text) {
  const raw = JSON.parse(text);
  const setups = raw.setups.map(([kind, name, label, parameters]) => ({
    kind,
    name,
    label,
    parameters: new Map(parameters),
  }));
  // A task is a source at one size under one mechanism. Its rows share one object to group by.
  const tasks = remembered(() => remembered(() => remembered(() => ({}))));
  const placed = ([source, samples, mechanism, method]) => ({
    source: setups[source],
    samples,
    mechanism: setups[mechanism],
    method: setups[method],
    task: tasks(source)(samples)(mechanism),
  });
  const summaries = raw.summaries.map(([place, facts, numbers, words]) => {
    const one = placed(place);
    [one.metric, one.unit, one.status, one.repeats] = facts;
    [one.interval, one.tuned, one.bounded, one.missing] = facts.slice(4);
    [one.mean, one.spread, one.low, one.high, one.truth, one.rmse, one.seconds, one.budget] =
      numbers.map(decoded);
    [one.verdict, one.evidence, one.standing, one.about] = words.map((i) => raw.words[i]);
    return one;
  });
  const curves = raw.curves.map(([place, repeat, name, xLabel, yLabel, x, y]) => ({
    ...placed(place),
    repeat,
    name,
    xLabel,
    yLabel,
    x: x.map(decoded),
    y: y.map(decoded),
  }));
  const estimates = summaries.filter((one) => QUANTITIES.has(one.metric));
  return { ...raw, setups, summaries, curves, estimates, provenance: new Map(raw.provenance) };
}

function groupBy(rows, key) {
  const groups = new Map();
  for (const row of rows) {
    const name = key(row);
    if (groups.has(name)) groups.get(name).push(row);
    else groups.set(name, [row]);
  }
  return groups;
}

const groupsOf = (rows, key) => [...groupBy(rows, key).values()];
const distinct = (rows, key) => [...new Set(rows.map(key))];
const average = (rows, of) => rows.reduce((sum, row) => sum + of(row), 0) / rows.length;

// The least and the greatest of the finite values.
function extent(values) {
  const widen = ([least, most], value) => [Math.min(least, value), Math.max(most, value)];
  return values.filter(isFinite).reduce(widen, [Infinity, -Infinity]);
}

function numberText(value) {
  if (Number.isNaN(value)) return "unknown";
  if (!isFinite(value)) return value > 0 ? "∞" : "−∞";
  return String(Number(value.toPrecision(4)));
}

// Controls ask for a name once for each of many rows, and few of the names differ.
function remembered(compute) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}

const countText = remembered((count) => count.toLocaleString("en"));
const counted = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
const withUnit = (name, unit) => (unit ? `${name} (${unit})` : name);
const perNat = (unit) => (unit === "bits" ? 1 / Math.LN2 : 1);

const QUANTITIES = new Map([
  ["leakage", "leakage I(S;Y)"],
  ["utility", "utility I(X;Y)"],
]);
const isOfAudit = (one) => /^(epsilon_(lower|claimed|exact)|violated)$/.test(one.metric);
const quantityNames = remembered((metric) =>
  remembered((unit) => withUnit(QUANTITIES.get(metric) ?? metric, unit)),
);
const quantityOf = (one) => quantityNames(one.metric)(one.unit);

// Gives a function that names a task by only what differs among `rows`.
function taskNamer(rows) {
  const parts = [
    (one) => one.source.name,
    (one) => one.mechanism.name,
    (one) => `n=${one.samples}`,
  ];
  const varying = parts.filter((part) => rows.some((one) => part(one) !== part(rows[0])));
  return (one) => (varying.length > 0 ? varying : [parts[0]]).map((part) => part(one)).join(", ");
}

const taskKey = (one) => [one.source.name, one.samples, one.mechanism.name].join("\0");

const intervalText = (one) => `${numberText(one.low)} to ${numberText(one.high)}`;

// The tooltip of a summary. Its keys are never the user's text, since some keys have a meaning.
function describe(one) {
  const tip = {
    source: one.source.name,
    rows: countText(one.samples),
    mechanism: one.mechanism.name,
  };
  if (one.tuned) tip.tuned = one.tuned;
  if (one.verdict) tip.budget = one.verdict;
  tip.method = one.method.name;
  if (one.repeats === 0) return { ...tip, status: one.status };
  tip.mean = `${numberText(one.mean)} ${one.unit}`;
  if (one.interval) tip.interval = intervalText(one);
  if (one.evidence) tip.evidence = one.evidence;
  if (one.about) tip.about = one.about;
  if (one.missing > 0) tip.missing = counted(one.missing, "repeat");
  if (!Number.isNaN(one.truth)) tip.truth = `${numberText(one.truth)} ${one.unit}`;
  if (one.repeats > 1) tip.spread = `${numberText(one.spread)} over ${one.repeats} repeats`;
  return { ...tip, seconds: numberText(one.seconds) };
}
