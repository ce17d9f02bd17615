// Reads what report.cpp wrote, and puts its numbers and names into words.

const isFinite = Number.isFinite;

// JSON has null for an unknown number, and "inf" or "-inf" for an infinite one.
function decoded(value) {
  if (typeof value === "number") return value;
  return value === null ? NaN : value === "inf" ? Infinity : -Infinity;
}

// Such a fit's "utility" is about the target, and not I(X;Y).
const keepsTarget = ({ parameters }) =>
  [...parameters].some(([key, value]) => /(^|\.)keep$/.test(key) && value === "target");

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
  const summaries = raw.summaries.map(([place, facts, numbers, words, tunedValues]) => {
    const one = placed(place);
    [one.metric, one.unit, one.status, one.repeats] = facts;
    [one.interval, one.tuned, one.bounded, one.missing, one.missed] = facts.slice(4);
    [one.mean, one.spread, one.low, one.high, one.truth, one.rmse, one.seconds, one.budget] =
      numbers.map(decoded);
    if (one.repeats > 1) [one.least, one.most] = numbers.slice(8).map(decoded);
    [one.verdict, one.evidence, one.standing, one.about, one.warning] = words.map(
      (i) => raw.words[i],
    );
    one.tunedValues = tunedValues;
    return one;
  });
  const curves = raw.curves.map(([place, repeat, name, xLabel, yLabel, x, y, ...range]) => ({
    ...placed(place),
    repeat,
    name: name === "fit.utility" && keepsTarget(setups[place[2]]) ? "fit.of_target" : name,
    xLabel,
    yLabel,
    x: x.map(decoded),
    y: y.map(decoded),
    least: range[0]?.map(decoded),
    most: range[1]?.map(decoded),
    counts: range[2],
  }));
  const estimates = summaries.filter((one) => QUANTITIES.has(one.metric));
  const unitOf = remembered((metric) => summaries.find((one) => one.metric === metric)?.unit ?? "");
  const frontiers = raw.frontiers.map((frontier) => readFrontier(frontier, raw, setups, unitOf));
  // So that all plots count the same mechanisms as having missed their budget.
  const missed = frontiers.flatMap((one) => one.points).filter((point) => point.missed);
  const missedTasks = new Set(missed.map(taskKey));
  if (missed.length > 0) for (const one of summaries) one.missed ||= missedTasks.has(taskKey(one));
  const ranking = raw.ranking.map((one) => {
    const worst = summaries[one.worst];
    const { method, metric, unit } = worst;
    return { ...one, worst, method, metric, unit, rmse: decoded(one.rmse), value: decoded(one.value) };
  });
  if (!raw.hasMechanism) QUANTITIES.set("leakage", "mutual information I(S;X)");
  const provenance = new Map(raw.provenance);
  return { ...raw, setups, summaries, curves, estimates, frontiers, ranking, provenance };
}

function readFrontier(given, { words, notMet }, setups, unitOf) {
  const [source, unit, utilityUnit] = [
    setups[given.source],
    unitOf("leakage"),
    unitOf(given.metric),
  ];
  const frontier = { ...given, source, unit, utilityUnit, notMet };
  frontier.points = given.points.map(([mechanism, facts, numbers, texts]) => {
    const one = { frontier, source, samples: given.samples, mechanism: setups[mechanism] };
    [one.name, one.cell, one.missed, one.utilityIsMean, one.leakageText, one.utilityText] = facts;
    [one.bounded, one.toOwnUnit, one.tunedRepeat] = facts.slice(6);
    [one.leakage, one.utility, one.low, one.high, one.budget] = numbers.map(decoded);
    const said = texts.map((i) => words[i]);
    [one.standing, one.evidence, one.about, one.judged, one.useless, one.file] = said;
    [one.command, one.warning] = said.slice(6);
    return one;
  });
  frontier.efficient = given.efficient.map((i) => frontier.points[i]);
  return frontier;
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
const fewText = (names, noun) =>
  `${counted(names.length, noun)} (${names.slice(0, 3).join("; ")}${names.length > 3 ? "; …" : ""})`;
// Our sentences put a command between backticks.
const COMMAND = /`((?:leaklab )?(?:compare|export|release|run)(?: --[a-z-]+)?)`/g;
// The library marks the name of a setting, as in ‹control›.
const unmarked = (text) => text.replace(/[‹›]/g, "");
const withUnit = (name, unit) => (unit ? `${name} (${unit})` : name);
const perNat = (unit) => (unit === "bits" ? 1 / Math.LN2 : 1);

const QUANTITIES = new Map([
  ["leakage", "leakage I(S;Y)"],
  ["utility", "utility I(X;Y)"],
]);
// The metrics whose names do not become plain words by themselves.
const METRIC_NAMES = new Map([
  ["auc", "area under the ROC curve"],
  ["cross_entropy", "cross-entropy"],
  ["hamming", "share of labels changed"],
  ["k", "size of the smallest group"],
  ["l", "fewest secrets in a group"],
  ["mean_absolute", "mean absolute error"],
  ["mean_squared", "mean squared error"],
  ["of_target", "information about the target"],
  ["one_way", "total variation of columns"],
  ["r2", "share of variance explained"],
  ["relative_squared", "squared error over variance"],
  ["t", "farthest distance of a group's secrets"],
  ["two_way", "total variation of pairs of columns"],
]);
const inWords = (name) => name.replace(/^epsilon$/, "ε").replace(/[_.]/g, " ");
function metricName(metric) {
  if (metric.startsWith("halves_")) return `${metricName(metric.slice(7))}, of two real halves`;
  const [, owner, rest] = metric.match(/^(baseline|model)_(.+)/) ?? [];
  if (owner) return `${metricName(rest)}, of the ${owner}`;
  return QUANTITIES.get(metric) ?? METRIC_NAMES.get(metric) ?? inWords(metric);
}
const isOfAudit = (one) => /^(epsilon_(lower|claimed|exact)|violated)$/.test(one.metric);
const quantityNames = remembered((metric) =>
  remembered((unit) => withUnit(metricName(metric), unit)),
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
