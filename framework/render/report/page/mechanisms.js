// Mechanisms side by side: what they keep for what they leak, and how a parameter moves a metric.

const byMethod = (one) => `${quantityOf(one)}, by ${one.method.name}`;
const isSideMetric = (one) => one.metric.includes(".");

// The exact values as one more method, so that they can be chosen like an estimator.
function exactSummaries(estimates) {
  const method = { name: "the exact law" };
  return groupsOf(estimates.filter(hasTruth), (one) => `${taskKey(one)}\0${one.metric}`).map(
    ([one]) => ({
      ...one,
      method,
      mean: one.truth,
      repeats: 1,
      interval: "",
      evidence: "",
      bounded: false,
      exact: true,
    }),
  );
}

// Groups by method, the most trusted first: the one that covers most mechanisms, then a bound,
// then the exact law, then the one that finds most, since estimators that do not fit err low.
function trustedFirst(rows, summaryOf) {
  const merit = (group) => {
    const first = summaryOf(group[0]);
    const information = QUANTITIES.has(first.metric);
    return [
      information,
      distinct(group, (row) => summaryOf(row).task).length,
      first.bounded,
      first.exact === true,
      information ? average(group, (row) => summaryOf(row).mean) : 0,
    ].map(Number);
  };
  const ranked = [...groupBy(rows, (row) => byMethod(summaryOf(row)))]
    .map((entry) => ({ entry, merit: merit(entry[1]) }))
    .sort((a, b) => b.merit.map((value, i) => value - a.merit[i]).find(Boolean) ?? 0);
  return new Map(ranked.map(({ entry }) => entry));
}

function frontierPoint({ leaked, kept }, xLimits, yLimits) {
  const { source, rows, mechanism, tuned, budget } = describe(leaked);
  const text = (one) =>
    `${numberText(one.mean)} ${one.unit}${one.interval ? `, ${intervalText(one)}` : ""}`;
  const { low: yLow, high: yHigh } = ends(kept, yLimits);
  return {
    series: leaked.mechanism.label,
    x: leaked.mean,
    y: kept.mean,
    ...ends(leaked, xLimits),
    yLow,
    yHigh,
    tip: {
      source,
      rows,
      mechanism,
      ...(tuned && { tuned }),
      ...(budget && { budget }),
      leakage: text(leaked),
      ...(leaked.evidence && { evidence: leaked.evidence }),
      ...(leaked.about && { about: leaked.about }),
      kept: text(kept),
    },
  };
}

function plotFrontier(chosen, notes, order) {
  const drawable = ({ leaked, kept }) => isFinite(leaked.mean) && isFinite(kept.mean);
  const pairs = thinned(finiteOnes(chosen, drawable, notes), notes);
  const xLimits = reach(pairs.map((pair) => pair.leaked));
  const yLimits = reach(pairs.map((pair) => pair.kept));
  const points = pairs.map((pair) => frontierPoint(pair, xLimits, yLimits));
  const { leaked, kept } = chosen[0];
  if (!leaked.exact) {
    for (const text of distinct(pairs, (pair) => pair.leaked.standing)) {
      notes.push(`Leakage, ${text}.`);
    }
  }
  if (leaked.about) notes.push(`The secret is ${leaked.about}.`);
  if (pairs.some((pair) => pair.leaked.high === Infinity || pair.kept.high === Infinity)) {
    notes.push("A bracket that runs to the edge has no upper end.");
  }
  const budgets = distinct(pairs, (pair) => pair.leaked.budget)
    .filter(isFinite)
    .map((x) => ({ x, text: numberText(x), tip: { budget: `${x} ${leaked.unit}` } }));
  const x = (field) => axis(field, byMethod(leaked));
  const y = (field) => axis(field, byMethod(kept));
  const { color, shape } = seriesStyle(points, "mechanism", order);
  const bracket = { strokeWidth: 1.5, opacity: 0.55 };
  return {
    height: 400,
    layer: [
      guides(budgets, { x: x("x") }),
      layer(
        budgets.length > 12 ? [] : budgets,
        { type: "text", y: -8, color: GUIDE },
        { x: x("x"), text: { field: "text" } },
      ),
      lines(points, { x: x("x"), y: y("y"), color }),
      bars(points, bracket, { x: x("low"), x2: { field: "high" }, y: y("y"), color }),
      bars(points, bracket, { x: x("x"), y: y("yLow"), y2: { field: "yHigh" }, color }, "yLow"),
      dots(points, { x: x("x"), y: y("y"), color, shape }),
    ],
  };
}

const mechanismLabels = (results) => distinct(results.summaries, (one) => one.mechanism.label);
const sampleOf = (one) => `${one.samples} ${one.source.name}`;

// Each choice of a leakage with each choice of what is kept, for one source and size.
function frontierPairs(summaries) {
  const estimates = summaries.filter((one) => QUANTITIES.has(one.metric));
  return groupsOf(summaries.concat(exactSummaries(estimates)), (one) => one.task).flatMap(
    (task) => {
      const kept = task.filter((one) => one.metric !== "leakage");
      return task
        .filter((one) => one.metric === "leakage")
        .flatMap((leaked) => kept.map((one) => ({ leaked, kept: one })));
    },
  );
}

function addFrontier(results) {
  const usable = results.summaries.filter((one) => one.repeats > 0 && !isSideMetric(one));
  const isPaired = (task) =>
    task.some((one) => one.metric === "leakage") && task.some((one) => one.metric !== "leakage");
  const tasks = groupsOf(usable, (one) => one.task).filter(isPaired);
  const rows = groupsOf(tasks, ([one]) => sampleOf(one))
    .filter((sample) => sample.length > 1 || isFinite(sample[0][0].budget))
    .flat(2);
  const order = mechanismLabels(results);
  addPanel({
    id: "frontier",
    title: "Leakage and utility",
    caption:
      "What each mechanism keeps for what it leaks; for utility, upper left is better. " +
      "Bars are brackets or intervals, and dashed lines are leakage budgets.",
    rows,
    controls: [
      BY_SOURCE,
      BY_SAMPLES,
      {
        name: "across",
        arrange: (shown) => trustedFirst(frontierPairs(shown), (pair) => pair.leaked),
      },
      { name: "up", arrange: (pairs) => trustedFirst(pairs, (pair) => pair.kept) },
    ],
    plot: (pairs, notes) => plotFrontier(pairs, notes, order),
  });
}

// For each mechanism that is a point of a numeric sweep: the parameter with most values, its
// value, and a name for the points that differ in nothing else.
function sweepPoints(setups) {
  const points = new Map();
  for (const family of groupsOf(
    setups.filter((one) => one.kind === "mechanism"),
    (one) => one.label,
  )) {
    const { label, parameters } = family[0];
    const outcomes = parameters.has("tuned") ? [parameters.get("tuned"), "budget"] : [];
    const values = (key) => distinct(family, (one) => one.parameters.get(key));
    const varying = [...parameters.keys()].filter(
      (key) => !outcomes.includes(key) && values(key).length > 1,
    );
    const [swept] = varying
      .filter((key) => values(key).every((value) => isFinite(Number(value))))
      .sort((a, b) => values(b).length - values(a).length);
    for (const one of swept ? family : []) {
      const others = varying
        .filter((key) => key !== swept)
        .map((key) => ` ${key}=${one.parameters.get(key)}`);
      points.set(one, {
        swept,
        x: Number(one.parameters.get(swept)),
        series: label + others.join(""),
      });
    }
  }
  return points;
}

function addSweeps(results) {
  const sweeps = sweepPoints(results.setups);
  const labels = mechanismLabels(results);
  addPanel({
    id: "sweeps",
    title: "Metrics against parameters",
    caption: "Means over the repeats, with their intervals. Dashed lines are exact, where known.",
    rows: results.summaries.filter(
      (one) =>
        sweeps.has(one.mechanism) && isFinite(one.mean) && !isSideMetric(one) && !isOfAudit(one),
    ),
    controls: [
      BY_SOURCE,
      BY_SAMPLES,
      { name: "metric", key: byMethod },
      { name: "against", key: (one) => sweeps.get(one.mechanism).swept },
    ],
    plot(chosen, notes) {
      const shown = thinned(chosen, notes);
      const limits = reach(shown);
      const points = shown.map((one) => ({
        ...sweeps.get(one.mechanism),
        y: one.mean,
        truth: one.truth,
        ...ends(one, limits),
        tip: describe(one),
      }));
      const x = axis("x", points[0].swept, fittingScale(points.map((point) => point.x)));
      const scale = QUANTITIES.has(shown[0].metric)
        ? {}
        : fittingScale(
            points.flatMap((point) => [point.y, point.low, point.high]),
            100,
          );
      const y = (field) => axis(field, quantityOf(shown[0]), scale);
      const order = distinct([...labels, ...points.map((point) => point.series)], (name) => name);
      const { color, shape } = seriesStyle(points, "mechanism", order);
      return {
        layer: [
          lines(
            points.filter((point) => isFinite(point.truth)),
            { x, y: y("truth"), color },
            DASHED,
          ),
          lines(points, { x, y: y("y"), color }),
          bars(points, {}, { x, y: y("low"), y2: { field: "high" }, color }),
          dots(points, { x, y: y("y"), color, shape }),
        ],
      };
    },
  });
}
