// Learning curves of estimators and of fits, and any other curve that a plugin gave.

const isOutputLaw = (curve) => /^output_law_[01]$/.test(curve.name);
const isOfFit = (curve) => curve.name.startsWith("fit.");
const isEstimateCurve = (curve) => /^(leakage|utility)\.validation$/.test(curve.name);
const isUtilityCurve = (curve) => curve.name === "fit.utility";
const inNats = (one, value) => value / perNat(one.unit);

// "fit.utility" is "utility I(X;Y) in training", and "leakage.validation" likewise in words.
function curveTitle({ name, yLabel }) {
  const [owner, ...rest] = name.split(".");
  const own = rest.join(".");
  if (owner === "fit") return withUnit(`${metricName(own)} in training`, yLabel);
  if (!QUANTITIES.has(owner)) return withUnit(metricName(name), yLabel);
  if (own === "validation") return withUnit(`estimate of ${metricName(owner)}`, yLabel);
  if (own === "training") return `training objective for ${metricName(owner)}`;
  return withUnit(`${metricName(own)} of ${metricName(owner)}`, yLabel);
}

// The dashed line of a curve in nats: the truth that an estimator seeks, or a fit's budget.
function targetOf(curve, estimatesOfTask) {
  if (curve.yLabel !== "nats") return NaN;
  const estimates = estimatesOfTask.get(curve.task) ?? [];
  if (curve.name === "fit.leakage") {
    return estimates.length > 0 ? inNats(estimates[0], estimates[0].budget) : NaN;
  }
  const sought = estimates.find((one) => curve.name.startsWith(`${one.metric}.`));
  return sought ? inNats(sought, sought.truth) : NaN;
}

// Names each curve by only what differs among them; the legend's title says what that is.
function curveNamer(curves) {
  const ofFit = isOfFit(curves[0]);
  const parts = ofFit ? ["source", "mechanism"] : ["source", "mechanism", "method"];
  const varying = parts.filter((part) => curves.some((one) => one[part] !== curves[0][part]));
  const used = varying.length > 0 ? varying : parts.slice(-1);
  const name = (curve) => used.map((part) => curve[part].name).join(", ");
  return [(curve) => name(curve).replace(" max_leakage=", " budget="), used.join(", ")];
}

function curvePoints(curve, series) {
  return curve.x.map((x, i) => {
    const tip = { curve: series, x: numberText(x), y: numberText(curve.y[i]) };
    if (!curve.counts) {
      return { series, x, y: curve.y[i], low: null, tip: { ...tip, repeat: curve.repeat } };
    }
    const [low, high] = [curve.least[i], curve.most[i]];
    tip.range = `${numberText(low)} to ${numberText(high)}`;
    tip.training = counted(curve.counts[i], "repeat");
    return { series, x, y: curve.y[i], low, high, tip };
  });
}

// The layers of some curves, and their axis for more layers.
function curveLayers(curves, notes, nameOf, style) {
  const all = curves.flatMap((curve) => curvePoints(curve, nameOf(curve)));
  const points = finiteOnes(all, (point) => isFinite(point.x) && isFinite(point.y), notes);
  const averaged = curves.filter((curve) => curve.counts);
  if (averaged.some((curve) => new Set(curve.counts).size > 1)) {
    notes.push("A repeat that stopped early counts with its last value.");
  }
  const x = axis("x", curves[0].xLabel, { padding: 0 });
  const y = (field) => axis(field, curveTitle(curves[0]));
  const { color } = style;
  const ranged = points.filter((point) => point.low !== null);
  const band = { x, y: y("low"), y2: { field: "high" }, color };
  const mean = lines(points, { x, y: y("y"), color }, { strokeWidth: 2 });
  const layers = [
    keyed(layer(ranged, { type: "area", opacity: 0.2 }, band), "range of the repeats", BAND),
    averaged.length > 0 ? keyed(mean, "mean of the repeats") : mean,
    pointerTargets(points, { x, y: y("y") }),
  ];
  return { y, layers };
}

function plotCurves(curves, notes, estimatesOfTask, estimators) {
  const [nameOf, title] = curveNamer(curves);
  const named = curves.map((curve) => ({ series: nameOf(curve) }));
  const order = distinct(
    [...(title === "method" ? estimators : []), ...curves.map(nameOf)],
    String,
  );
  const style = seriesStyle(named, title, order);
  style.color.legend.symbolType = "stroke";
  const { y, layers } = curveLayers(curves, notes, nameOf, style);
  const word = isOfFit(curves[0]) ? "budget" : "truth";
  const aims = curves
    .map((curve) => ({ series: nameOf(curve), y: targetOf(curve, estimatesOfTask) }))
    .filter((aim) => isFinite(aim.y))
    .map((aim) => ({ ...aim, tip: { [word]: `${numberText(aim.y)} nats` } }));
  const targets = groupsOf(aims, (aim) => aim.y).map(([aim]) => aim);
  const own = targets.length === curves.length && { color: style.color };
  return { layer: [keyed(guides(targets, { y: y("y"), ...own }), word, DASHED), ...layers] };
}

// Each fit's course, then the utility that every mechanism was found to have, fitted or not.
function plotUtilityByEpoch(rows, notes) {
  const curves = rows.filter((row) => row.x);
  const [nameOf, title] = curveNamer(rows);
  const style = seriesStyle(
    rows.map((row) => ({ series: nameOf(row) })),
    title,
  );
  const course = curves.length > 0 ? curves : [{ ...rows[0], x: [], xLabel: "epoch" }];
  const { layers } = curveLayers(course, notes, nameOf, style);
  const y = (field) => axis(field, withUnit(metricName("utility"), "nats"));
  // The final values stand side by side beyond the last epoch, so that equal ones both show.
  const room = 12 + 11 * rows.length;
  const x = axis("x", "epoch", { padding: 0, range: [0, { expr: `width - ${room}` }] });
  for (const { encoding } of layers) Object.assign(encoding, { x, y: y(encoding.y.field) });
  const finals = rows
    .filter((row) => isFinite(row.final?.mean))
    .map(({ final, ...row }, i) => ({
      series: nameOf(row),
      y: inNats(final, final.mean),
      low: final.repeats > 1 ? inNats(final, final.least) : null,
      high: inNats(final, final.most),
      shift: 16 + 11 * i - room,
      fitted: Boolean(row.x),
      tip: describe(final),
    }));
  const beside = { x: { expr: "width + datum.shift" } };
  const final = dots(finals, { y: y("y"), ...style });
  Object.assign(final.mark, beside);
  const level = { strokeDash: [2, 3], strokeWidth: 1.6 };
  const plain = finals.filter((one) => !one.fitted);
  const method = rows.find((row) => row.final)?.final.method.name;
  return {
    layer: [
      ...layers,
      keyed(
        layer(plain, { type: "rule", ...level }, { y: y("y"), color: style.color }),
        "a mechanism that is not trained",
        level,
      ),
      bars(finals, beside, { y: y("low"), y2: { field: "high" }, color: style.color }),
      keyed(final, `at the right: the final value, by ${method}`, DOT),
    ],
  };
}

function addUtilityByEpoch(results, curves) {
  const utilities = utilitiesFirstAsCompared(results);
  const finalOf = new Map(groupsOf(utilities, (one) => one.task).map(([one]) => [one.task, one]));
  const fitted = new Set(curves.map((curve) => curve.task));
  const samples = new Set(curves.map(sampleOf));
  const plain = [...finalOf.values()]
    .filter((one) => !fitted.has(one.task) && samples.has(sampleOf(one)))
    .map(({ source, samples, mechanism, task }) => ({ source, samples, mechanism, task }));
  addPanel({
    id: "utility-by-epoch",
    title: "Utility by epoch",
    caption: "Each fit's own estimate while it trains, and what an estimator found afterwards.",
    noun: "mechanism",
    rows: [...curves, ...plain].map((row) => ({
      ...row,
      name: "fit.utility",
      final: finalOf.get(row.task),
      warning: finalOf.get(row.task)?.warning,
    })),
    controls: [BY_SOURCE, BY_SAMPLES, paged("mechanisms", (row) => row, 10)],
    plot: plotUtilityByEpoch,
  });
}

function addCurves(results) {
  const all = results.curves.filter((curve) => !isOutputLaw(curve) && curve.x.length > 0);
  if (all.length === 0) return;
  const estimatesOfTask = groupBy(results.estimates, (one) => one.task);
  const estimators = estimatorNames(results);
  const plot = (curves, notes) => plotCurves(curves, notes, estimatesOfTask, estimators);
  const pages = paged("curves", (curve) => curve, COLOURS.length);
  addPanel({
    id: "estimate-by-epoch",
    title: "Estimate by epoch",
    caption: "What a neural estimator finds on rows that it does not train on.",
    noun: "curve",
    rows: all.filter(isEstimateCurve),
    controls: [
      { name: "quantity", key: (curve) => metricName(curve.name.split(".")[0]) },
      orAll(BY_SOURCE),
      BY_SAMPLES,
      orAll(BY_MECHANISM),
      pages,
    ],
    plot,
  });
  addUtilityByEpoch(results, all.filter(isUtilityCurve));
  const rows = all.filter((curve) => !isEstimateCurve(curve) && !isUtilityCurve(curve));
  addPanel({
    id: "curves",
    title: rows.every((curve) => curve.xLabel === "epoch") ? "Learning curves" : "Curves",
    caption: "A curve by epoch is a mean over the repeats, and any other is of the first repeat.",
    noun: "curve",
    rows,
    controls: [
      BY_SOURCE,
      BY_SAMPLES,
      { name: "curve", key: curveTitle },
      orAll(BY_MECHANISM),
      pages,
    ],
    plot,
  });
}
