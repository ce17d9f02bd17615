// Mechanisms side by side: what they keep for what they leak, and how a parameter moves a metric.

const byMethod = (one) => `${quantityOf(one)}, by ${one.method.name}`;
// A detail, or a yardstick from the real rows, which no mechanism moves.
const isSideMetric = (one) => /\.|^(halves|baseline)_/.test(one.metric);

const mechanismLabels = (results) => distinct(results.summaries, (one) => one.mechanism.label);
const sampleOf = (one) => `${one.samples} ${one.source.name}`;

// The estimates of I(X;Y), starting with those of the method that `compare` ranks by.
function utilitiesFirstAsCompared({ estimates, frontiers }) {
  const isCompared = (one) => Number(one.method.name === frontiers[0]?.method);
  const utilities = estimates.filter((one) => one.metric === "utility");
  return utilities.sort((a, b) => isCompared(b) - isCompared(a));
}

function plotUtilityByBudget(rows, notes, notMet) {
  const shown = thinned(
    finiteOnes(rows, (one) => isFinite(one.mean), notes),
    notes,
  );
  const limits = reach(shown);
  const repeated = shown.some((one) => one.repeats > 1);
  const points = shown.map((one) => ({
    series: one.mechanism.name.replace(/ max_leakage=\S+/, ""),
    x: one.budget,
    y: one.mean,
    truth: one.truth,
    missed: one.missed,
    ...(repeated ? { low: one.least ?? null, high: one.most } : ends(one, limits)),
    tip: describe(one),
  }));
  const x = axis("x", withUnit("budget of leakage I(S;Y)", rows[0].unit));
  const budgets = distinct(points, (point) => point.x);
  if (budgets.length <= 8) Object.assign(x.axis, { values: budgets, format: ".3~g" });
  const y = (field) => axis(field, quantityOf(rows[0]));
  const { color, shape } = seriesStyle(points, "mechanism");
  const exact = points.filter((point) => isFinite(point.truth));
  return {
    layer: [
      keyed(
        lines(points, { x, y: y("y"), color }),
        `${repeated ? "mean " : ""}by ${rows[0].method.name}`,
      ),
      keyed(lines(exact, { x, y: y("truth"), color }, DASHED), "exact value", DASHED),
      keyed(
        bars(points, {}, { x, y: y("low"), y2: { field: "high" }, color }),
        repeated ? "range of the repeats" : "interval",
        UPRIGHT,
      ),
      dots(points, { x, y: y("y"), color, shape }),
      crosses(
        points.filter((point) => point.missed),
        { x, y: y("y") },
        `budget ${notMet}${repeated ? " in some repeat" : ""}`,
      ),
    ],
  };
}

function addUtilityByBudget(results) {
  const rows = utilitiesFirstAsCompared(results).filter((one) => isFinite(one.budget));
  if (distinct(rows, (one) => one.budget).length < 2) return;
  addPanel({
    id: "utility-by-budget",
    title: "Utility by budget",
    caption: "What each mechanism keeps when it is tuned or trained for a budget.",
    rows,
    controls: [BY_SOURCE, BY_SAMPLES, BY_METHOD],
    plot: (shown, notes) => plotUtilityByBudget(shown, notes, results.notMet),
  });
}

function measureAt({ tunedRepeat }, measure) {
  if (tunedRepeat === null) return measure?.mean ?? NaN;
  return decoded(measure?.tunedValues.find(([repeat]) => repeat === tunedRepeat)?.[1] ?? null);
}

// Each measure of each mechanism, at the leakage that the frontier has for it.
function addTradeOffs(results) {
  const isMeasure = (one) => !QUANTITIES.has(one.metric) && !isSideMetric(one) && !isOfAudit(one);
  const measures = results.summaries.filter((one) => one.repeats > 0 && isMeasure(one));
  const ofSample = groupBy(measures, sampleOf);
  const order = mechanismLabels(results);
  // A mechanism that lacks the measure stays, to be counted.
  const arrange = (points) =>
    new Map(
      [...groupBy(ofSample.get(sampleOf(points[0])), byMethod)].map(([name, own]) => {
        const measureOf = new Map(own.map((one) => [one.mechanism, one]));
        const measured = (point) => {
          const up = measureAt(point, measureOf.get(point.mechanism));
          return { ...point, up, title: quantityOf(own[0]), more: { measure: numberText(up) } };
        };
        return [name, points.map(measured)];
      }),
    );
  addPanel({
    id: "trade-offs",
    title: "Measures against leakage",
    caption:
      "A measure at the leakage by which a budget judges: of the tuned setting's own repeat, or " +
      "else the mean over the repeats.",
    noun: "mechanism",
    rows: results.frontiers
      .filter((one) => ofSample.has(sampleOf(one)))
      .filter((one) => one.points.filter((point) => isFinite(point.leakage)).length > 1)
      .flatMap((one) => one.points),
    controls: [BY_SOURCE, BY_SAMPLES, { name: "measure", arrange }],
    plot(points, notes) {
      const shown = thinned(
        points.filter((one) => isFinite(one.leakage + one.up)),
        notes,
      );
      const { counts, marks } = leakagePlot(points, shown, axis("y", points[0].title), order);
      return { counts, layer: marks };
    },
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
  const unit = results.provenance.get("unit");
  addPanel({
    id: "sweeps",
    title: "Metrics against parameters",
    caption: "Means over the repeats.",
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
      const title =
        points[0].swept === "max_leakage"
          ? withUnit("budget of leakage", unit)
          : `the mechanism's ${inWords(points[0].swept)}`;
      const x = axis("x", title, fittingScale(points.map((point) => point.x)));
      const scale = QUANTITIES.has(shown[0].metric)
        ? {}
        : fittingScale(
            points.flatMap((point) => [point.y, point.low, point.high]),
            100,
          );
      const y = (field) => axis(field, quantityOf(shown[0]), scale);
      const order = distinct([...labels, ...points.map((point) => point.series)], (name) => name);
      const { color, shape } = seriesStyle(points, "mechanism", order);
      const exact = points.filter((point) => isFinite(point.truth));
      return {
        layer: [
          keyed(lines(exact, { x, y: y("truth"), color }, DASHED), "exact value", DASHED),
          keyed(lines(points, { x, y: y("y"), color }), `by ${shown[0].method.name}`),
          keyed(
            bars(points, {}, { x, y: y("low"), y2: { field: "high" }, color }),
            "interval",
            UPRIGHT,
          ),
          dots(points, { x, y: y("y"), color, shape }),
        ],
      };
    },
  });
}
