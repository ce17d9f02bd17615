// Learning curves of estimators and of fits, and any other curve that a plugin gave.

const isOutputLaw = (curve) => /^output_law_[01]$/.test(curve.name);
const isOfFit = (curve) => curve.name.startsWith("fit.");

// The dashed line of a curve in nats: the truth that an estimator seeks, or a fit's budget.
function targetOf(curve, estimatesOfTask) {
  if (curve.yLabel !== "nats") return NaN;
  const estimates = estimatesOfTask.get(curve.task) ?? [];
  if (curve.name === "fit.leakage") {
    return estimates.length > 0 ? estimates[0].budget / perNat(estimates[0].unit) : NaN;
  }
  const sought = estimates.find((one) => curve.name.startsWith(`${one.metric}.`));
  return sought ? sought.truth / perNat(sought.unit) : NaN;
}

function plotCurves(curves, notes, estimatesOfTask, estimators) {
  const ofFit = isOfFit(curves[0]);
  const several = distinct(curves, (curve) => curve.mechanism).length > 1;
  const seriesOf = (curve) =>
    ofFit
      ? curve.mechanism.name
      : several
        ? `${curve.method.name}, ${curve.mechanism.name}`
        : curve.method.name;
  const all = curves.flatMap((curve) =>
    curve.x.map((x, i) => ({
      series: seriesOf(curve),
      x,
      y: curve.y[i],
      tip: {
        curve: seriesOf(curve),
        repeat: curve.repeat,
        x: numberText(x),
        y: numberText(curve.y[i]),
      },
    })),
  );
  const points = finiteOnes(all, (point) => isFinite(point.x) && isFinite(point.y), notes);
  const targets = distinct(curves, (curve) => targetOf(curve, estimatesOfTask))
    .filter(isFinite)
    .map((y) => ({ y, tip: { [ofFit ? "budget" : "truth"]: `${numberText(y)} nats` } }));
  const x = axis("x", curves[0].xLabel, { padding: 0 });
  const y = axis("y", withUnit(curves[0].name, curves[0].yLabel));
  const order = distinct(
    [...(ofFit || several ? [] : estimators), ...curves.map(seriesOf)],
    String,
  );
  const { color } = seriesStyle(points, ofFit ? "mechanism" : "method", order);
  const hidden = { type: "point", filled: true, size: 60, fillOpacity: 0, tooltip: TIP };
  return {
    layer: [
      guides(targets, { y }),
      lines(
        points,
        { x, y, color: { ...color, legend: { ...color.legend, symbolType: "stroke" } } },
        { strokeWidth: 2 },
      ),
      layer(points, hidden, { x, y }),
    ],
  };
}

function addCurves(results) {
  const rows = results.curves.filter((curve) => !isOutputLaw(curve) && curve.x.length > 0);
  if (rows.length === 0) return;
  const estimatesOfTask = groupBy(results.estimates, (one) => one.task);
  const estimators = estimatorNames(results);
  addPanel({
    id: "curves",
    title: rows.every((curve) => curve.xLabel === "epoch") ? "Learning curves" : "Curves",
    caption:
      "Of the first repeat. A dashed line is the truth that an estimator seeks, or a fit's budget.",
    rows,
    controls: [
      BY_SOURCE,
      BY_SAMPLES,
      { name: "curve", key: (curve) => curve.name },
      orAll(BY_MECHANISM),
      paged("curves", (curve) => curve, COLOURS.length),
    ],
    plot: (curves, notes) => plotCurves(curves, notes, estimatesOfTask, estimators),
  });
}
