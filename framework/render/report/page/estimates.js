// The estimates themselves: one task at a time, against the truth, and as a map of all tasks.

const estimatorNames = (results) => distinct(results.estimates, (one) => one.method.name);
const hasTruth = (one) => isFinite(one.truth);

// With no truth, no estimator can be called the best. A bound is its ends, not its middle.
function estimatesAnswer(shown) {
  const endsOf = (one) => (one.interval === "bound" ? [one.low, one.high] : [one.mean]);
  const spanText = (values) =>
    distinct([Math.min(...values), Math.max(...values)], numberText).join(" to ");
  return {
    lead: `No exact value ranks the estimators. They put the ${metricName(shown[0].metric)} at`,
    name: `${spanText(shown.flatMap(endsOf))} ${shown[0].unit}`,
    facts: shown.map((one) => [one.method.name, `${spanText(endsOf(one))}: ${one.evidence}`]),
  };
}

function addEstimates(results) {
  const rows = results.estimates.filter((one) => isFinite(one.mean));
  const manyTruths = distinct(rows.filter(hasTruth), (one) => one.truth).length > 2;
  const oneEach =
    estimatorNames(results).length === 1 && distinct(rows, (one) => one.task).length > 1;
  if (manyTruths && rows.every(hasTruth)) return;
  const order = estimatorNames(results);
  const isAnswered = rows.some(hasTruth) || results.frontiers.some((one) => one.efficient.length);
  addPanel({
    id: "estimates",
    title: "Estimates",
    caption: "Means over the repeats.",
    answer: oneEach || isAnswered ? undefined : estimatesAnswer,
    rows,
    controls: oneEach
      ? [BY_QUANTITY, BY_METHOD, paged("tasks", (one) => one.task, 40)]
      : [
          BY_QUANTITY,
          BY_SOURCE,
          BY_SAMPLES,
          BY_MECHANISM,
          paged("estimators", (one) => one.method, 40),
        ],
    plot(shown) {
      const nameOf = oneEach ? taskNamer(shown) : (one) => one.method.name;
      const limits = reach(shown);
      const points = shown.map((one) => ({
        row: nameOf(one),
        series: one.method.name,
        x: one.mean,
        truth: one.truth,
        ...ends(one, limits),
        tip: describe(one),
      }));
      const x = (field) => axis(field, quantityOf(shown[0]), { padding: 30 });
      const y = rowAxis(points.map((point) => point.row));
      const { color, shape } = seriesStyle(points, null, order);
      const truths = points.filter((point) => isFinite(point.truth));
      return {
        height: 34 * points.length,
        layer: [
          keyed(
            layer(
              truths,
              { type: "tick", size: 34, color: INK, thickness: 1.5 },
              { x: x("truth"), y },
            ),
            "truth",
            UPRIGHT,
          ),
          keyed(
            bars(points, { strokeWidth: 2.5 }, { x: x("low"), x2: { field: "high" }, y, color }),
            "interval",
          ),
          dots(points, { x: x("x"), y, color, shape }),
        ],
      };
    },
  });
}

function addAgainstTruth(results) {
  const rows = results.estimates.filter((one) => hasTruth(one) && one.repeats > 0);
  if (distinct(rows, (one) => one.truth).length <= 2) return;
  const order = estimatorNames(results);
  addPanel({
    id: "truth",
    title: "Estimate against truth",
    caption: "Means over the repeats.",
    rows,
    controls: [BY_QUANTITY, orAll(BY_SAMPLES), orAll(BY_METHOD)],
    plot(chosen, notes) {
      const finite = finiteOnes(chosen, (one) => isFinite(one.mean), notes);
      const shown = thinned(finite, notes);
      const limits = reach(shown);
      const points = shown.map((one) => ({
        series: one.method.name,
        x: one.truth,
        y: one.mean,
        ...ends(one, limits),
        tip: describe(one),
      }));
      const x = axis("x", `true ${quantityOf(chosen[0])}`);
      const y = (field) => axis(field, withUnit("estimate", chosen[0].unit));
      const { color, shape } = seriesStyle(points, "estimator", order);
      return {
        height: 420,
        layer: [
          diagonal(extent(chosen.map((one) => one.truth)), x, y("y"), "estimate = truth"),
          keyed(
            bars(points, { opacity: 0.6 }, { x, y: y("low"), y2: { field: "high" }, color }),
            "interval",
            UPRIGHT,
          ),
          dots(points, { x, y: y("y"), color, shape }),
        ],
      };
    },
  });
}

// As a share of the truth, or of 0.3 nats if that is more: within 10% is what `compare` calls solved.
const scaledError = (one) => (one.mean - one.truth) / Math.max(one.truth, 0.3 * perNat(one.unit));

function heatMapCells(shown) {
  const nameOf = taskNamer(shown);
  const figure = (value) =>
    isFinite(value) ? value.toFixed(3).replace("-", "−") : numberText(value);
  // The space keeps it apart from an estimator of any name.
  const column = shown.some((one) => one.method.name === "truth") ? "exact value " : "truth ";
  const truths = groupsOf(shown, (one) => one.task).map(([one]) => ({
    row: nameOf(one),
    column,
    error: null,
    text: figure(one.truth),
    weight: "truth",
  }));
  return truths.concat(
    shown.map((one) => ({
      row: nameOf(one),
      column: one.method.name,
      tip: describe(one),
      error: one.repeats > 0 ? Math.max(-1, Math.min(1, scaledError(one))) : null,
      text: one.repeats > 0 ? figure(one.mean) : one.status,
      weight: Math.abs(scaledError(one)) <= 0.1 ? "solved" : "",
    })),
  );
}

const columnsRoom = (width) => width - rowLabelWidth(width) - (isNarrow(width) ? 16 : 90);
const mostColumns = (width) => Math.min(12, Math.max(2, Math.floor(columnsRoom(width) / 34) - 1));

function plotHeatMap(shown, notes, width) {
  const cells = heatMapCells(shown);
  const x = {
    field: "column",
    type: "nominal",
    scale: { domain: distinct(cells, (cell) => cell.column) },
    axis: { title: null, orient: "top", ticks: false, domain: false },
  };
  const y = rowAxis(distinct(cells, (cell) => cell.row));
  y.axis.grid = false;
  const fill = {
    field: "error",
    type: "quantitative",
    scale: { domain: [-1, 0, 1], range: ["#0072b2", "#f7f7f7", "#d55e00"], interpolate: "lab" },
    legend: { title: "error", format: ".0%", gradientLength: y.scale.domain.length > 8 ? 140 : 60 },
  };
  const ink = { expr: `abs(datum.error) > 0.7 ? 'white' : '${INK}'` };
  const fontWeight = { expr: "datum.weight === 'solved' ? 'bold' : 'normal'" };
  const step = Math.min(84, Math.floor(columnsRoom(width) / x.scale.domain.length));
  return {
    width: { step },
    height: { step: 22 },
    layer: [
      layer(
        cells.filter((cell) => cell.error !== null),
        { type: "rect", stroke: "white", strokeWidth: 1.5, tooltip: TIP },
        { x, y, fill },
      ),
      layer(
        cells,
        {
          type: "text",
          fontSize: step < 48 ? 10 : 12,
          limit: step - 1,
          color: ink,
          fontWeight,
          tooltip: TIP,
        },
        { x, y, text: { field: "text" } },
      ),
    ],
  };
}

function addHeatMap(results) {
  const rows = results.estimates.filter(hasTruth);
  if (distinct(rows, (one) => one.task).length < 3 || estimatorNames(results).length < 2) return;
  addPanel({
    id: "tasks",
    title: "Tasks by estimators",
    caption:
      "Mean estimates: blue is too low, orange too high, as a share of the truth (or of 0.3 " +
      "nats, if that is more). Bold is within 10% or 0.03 nats.",
    rows,
    controls: [
      BY_QUANTITY,
      BY_SAMPLES,
      paged("tasks", (one) => one.task, 50),
      paged("estimators", (one) => one.method, mostColumns),
    ],
    plot: plotHeatMap,
  });
}
