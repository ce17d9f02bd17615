// The look that all plots share, as pieces of Vega-Lite specifications.
//
// Users' text goes only into data, scale domains and the titles of axes. Vega-Lite builds
// expressions from the names and titles of fields, so those stay our own.

// Okabe and Ito's colours, without the yellow that white paper swallows. Shapes repeat at another
// period, so that 42 series can be told apart, and the first 6 without any colour.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#333333"];
const SHAPES = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down"];
const INK = "#1c2430";
const GUIDE = "#6b7482";
const ALARM = "#d55e00";
const MOST_POINTS = 1000;

const THEME = {
  font: "Helvetica, Arial, sans-serif",
  background: "white",
  view: { stroke: null },
  axis: {
    labelFontSize: 12,
    titleFontSize: 13,
    titleFontWeight: "normal",
    titlePadding: 10,
    labelColor: "#3d4654",
    titleColor: INK,
    gridColor: "#edeff2",
    domainColor: "#9aa2ae",
    tickColor: "#9aa2ae",
    labelLimit: 380,
  },
  title: {
    anchor: "start",
    frame: "bounds",
    fontSize: 12,
    fontWeight: "normal",
    color: GUIDE,
    offset: 10,
  },
  axisQuantitative: { tickCount: 8, labelSeparation: 10 },
  // Fitting a plot to its width can bring a new label near the edge, where it would be cut.
  axisXQuantitative: { labelFlush: 12 },
  legend: {
    labelFontSize: 12,
    titleFontSize: 12,
    labelLimit: 260,
    symbolOpacity: 1,
    symbolLimit: 20,
    layout: { margin: 10, bottom: { direction: "vertical" } },
  },
};

const TIP = { expr: "datum.tip" };

function axis(field, title, scale = {}) {
  const log = scale.type === "log";
  return {
    field,
    type: "quantitative",
    scale: { ...(!log && { zero: false }), padding: 16, nice: false, ...scale },
    axis: {
      title,
      ...(log && { values: logTicks(scale.domain), format: ",~g", labelOverlap: true }),
    },
  };
}

function logTicks([least, most]) {
  const decades = Math.log10(most / least);
  const steps = decades > 3 ? [1] : decades > 1 ? [1, 2, 5] : [1, 1.5, 2, 3, 4, 5, 7];
  const ticks = [];
  for (let power = Math.floor(Math.log10(least)); power <= Math.log10(most) + 1; ++power) {
    ticks.push(...steps.map((step) => step * 10 ** power));
  }
  return ticks;
}

// Logarithmic if the values are positive and span at least the factor `wide`.
function fittingScale(values, wide = 10) {
  const [least, most] = extent(values);
  return least > 0 && most >= wide * least ? { type: "log", domain: [least, most] } : {};
}

function rowAxis(names) {
  return {
    field: "row",
    type: "nominal",
    scale: { domain: names },
    axis: { title: null, ticks: false, domain: false, labelPadding: 8, grid: true },
  };
}

// Colour and shape for the field `series`. A name keeps its look wherever `order` is the same.
function seriesStyle(points, title, order) {
  const domain = distinct(points, (point) => point.series);
  const places = new Map((order ?? domain).map((name, i) => [name, i]));
  const channel = (looks) => ({
    field: "series",
    type: "nominal",
    legend: title ? { title } : null,
    scale: { domain, range: domain.map((name) => looks[places.get(name) % looks.length]) },
  });
  return { color: channel(COLOURS), shape: channel(SHAPES) };
}

const layer = (values, mark, encoding) => ({ data: { values }, mark, encoding });

function dots(values, encoding) {
  const size = values.length > 300 ? 28 : 95;
  return layer(values, { type: "point", filled: true, size, opacity: 0.9, tooltip: TIP }, encoding);
}

const lines = (values, encoding, mark = {}) =>
  layer(values, { type: "line", strokeWidth: 1.6, ...mark }, encoding);

// Points that only answer to a pointer, along a line.
const pointerTargets = (values, encoding) =>
  layer(values, { type: "point", filled: true, size: 60, fillOpacity: 0, tooltip: TIP }, encoding);

const DASHED = { strokeDash: [5, 4], strokeWidth: 1.2 };

const UPRIGHT = { shape: "M0,-1L0,1", color: INK };
const DOT = { shape: "M-.4,0a.4,.4 0 1 0 .8,0a.4,.4 0 1 0 -.8,0", fill: GUIDE };
const BAND = { shape: "M-1,-.5H1V.5H-1Z", color: "#d9dde3", fill: "#d9dde3" };

// Gives a layer a line in the plot's key, whose symbol has this look.
const keyed = (one, label, look = {}) => ({ ...one, key: { ...look, label } });

function rings(values, encoding, label, color) {
  const look = { shape: "circle", color, strokeWidth: 1.5 };
  return keyed(
    layer(values, { type: "point", size: 340, opacity: 1, ...look }, encoding),
    label,
    look,
  );
}

function crosses(values, encoding, label) {
  const look = { shape: "M-.8,-.8L.8,.8M-.8,.8L.8,-.8", color: ALARM, strokeWidth: 2 };
  return keyed(
    layer(values, { type: "point", size: 340, opacity: 1, ...look }, encoding),
    label,
    look,
  );
}

const guides = (values, encoding) =>
  layer(values, { type: "rule", color: GUIDE, ...DASHED, tooltip: TIP }, encoding);

// A bar for each point that has an interval, whose lower end is the field `low`.
function bars(points, mark, encoding, low = "low") {
  const bounded = points.filter((point) => point[low] !== null);
  return layer(bounded, { type: "rule", ...mark }, encoding);
}

function diagonal([least, most], x, y, label = "equal") {
  const ends = [least, most].map((value) => ({ x: value, y: value }));
  return keyed(lines(ends, { x, y }, { color: GUIDE, ...DASHED }), label, DASHED);
}

// The ends of an interval as fields of a point. An infinite end is drawn to the limit given.
function ends(one, [least, most]) {
  if (!one.interval) return { low: null, high: null };
  return { low: Math.max(one.low, least), high: Math.min(one.high, most) };
}

// What the means and intervals span, with room for an infinite end to stand out.
function reach(summaries) {
  const [least, most] = extent(summaries.flatMap((one) => [one.mean, one.low, one.high]));
  const room = 0.1 * (most - least || 1);
  return [least - room, most + room];
}

// Keeps a plot quick to draw, and says so when it leaves points out. Steps of the golden ratio
// spread the choice evenly without falling into step with the grid of the experiment.
function thinned(rows, notes) {
  if (rows.length <= MOST_POINTS) return rows;
  const kept = rows.filter((_, i) => (i * 0.6180339887498949) % 1 < MOST_POINTS / rows.length);
  notes.push(
    `An even sample of ${countText(kept.length)} of the ${countText(rows.length)} points.`,
  );
  return kept;
}

function finiteOnes(rows, isDrawable, notes) {
  const kept = rows.filter(isDrawable);
  const lost = rows.length - kept.length;
  if (lost > 0) notes.push(`Not drawn, for want of a finite value: ${counted(lost, "point")}.`);
  return kept;
}
