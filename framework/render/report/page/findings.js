// The plots of one job that has no result file: a matrix, lags, a ranking or an assessment.

const MOST_NAMES = 40;
const MOST_WARNINGS = 8;

const sentenceOf = (text) => unmarked(text).replace(/\.?$/, ".");
const withNumbers = (one, ...keys) => ({
  ...one,
  ...Object.fromEntries(keys.map((key) => [key, decoded(one[key])])),
});

function describeFinding(one) {
  const tip = { of: one.label, value: `${numberText(one.value)} ${one.unit}` };
  if (one.ends) tip.interval = one.ends;
  if (one.p_adjusted !== null) tip["adjusted p"] = numberText(one.p_adjusted);
  return { ...tip, rows: countText(one.rows) };
}

function wordsOf(findings) {
  const [{ history, unit }] = findings;
  const name = history > 0 ? "transfer entropy" : "mutual information";
  const conditional = history === 0 && findings.some((one) => one.given.length > 0);
  const levels = distinct(
    findings.filter((one) => one.ends),
    (one) => one.confidence,
  );
  const level = levels.length === 1 && levels[0] ? `${numberText(100 * levels[0])}% ` : "";
  return {
    title: withUnit(conditional ? `conditional ${name}` : name, unit),
    interval: `${level}interval`,
    series: "estimator",
  };
}

const spanOfFinding = (one) => ({
  row: one.label,
  series: one.estimator,
  x: one.value,
  low: one.ends ? one.low : NaN,
  high: one.high,
  tip: describeFinding(one),
});

function drawnFindings(findings, notes) {
  if (findings.some((one) => one.high === Infinity)) {
    notes.push("An interval that runs to the edge has no upper end.");
  }
  return finiteOnes(findings, (one) => isFinite(one.value), notes);
}

function plotLags(findings, notes) {
  const words = wordsOf(findings);
  const spans = drawnFindings(findings, notes).map((one) => ({
    ...spanOfFinding(one),
    lag: one.lag,
  }));
  const points = closedSpans(spans);
  const x = axis("lag", "lag (rows)");
  Object.assign(x.axis, { tickMinStep: 1, format: "d" });
  const y = (field) => axis(field, words.title, { zero: true });
  const { color, shape } = seriesStyle(points, words.series);
  const intervals = bars(points, {}, { x, y: y("low"), y2: { field: "high" }, color });
  return {
    layer: [
      keyed(intervals, words.interval, { ...UPRIGHT, color: GUIDE }),
      lines(points, { x, y: y("x"), color }),
      dots(points, { x, y: y("x"), color, shape }),
    ],
  };
}

const matrixAxis = (field, names) => ({
  field,
  type: "nominal",
  scale: { domain: names },
  axis: { title: null, ticks: false, domain: false, labelPadding: 5 },
});

const LEAST_STEP = 16; // pixels: the room for a name that stands upright
const roomOfMatrix = (width) => width - rowLabelWidth(width) - 20;
const columnsThatFit = (width) =>
  isNarrow(width) ? Math.floor(roomOfMatrix(width) / LEAST_STEP) : MOST_NAMES;

function matrixText({ value, nearZero }, decimals) {
  if (!isFinite(value)) return Number.isNaN(value) ? "none" : numberText(value);
  const text = value.toFixed(decimals).replace("-", "−");
  return nearZero ? `(${text})` : text;
}

// `most` is the largest value of all pages, so that their colours agree.
function plotMatrix(shown, notes, width, most) {
  const [down, across] = ["down", "across"].map((key) => distinct(shown, (cell) => cell[key]));
  const longest = LETTER_WIDTH * extent(down.map((name) => name.length))[1];
  const room = roomOfMatrix(width) + Math.max(0, rowLabelWidth(width) - longest - 10);
  const step = Math.max(LEAST_STEP, Math.min(64, Math.floor(room / across.length)));
  const found = shown.filter((cell) => cell.finding);
  const cells = found.map(({ down, across, finding }) => ({
    down,
    across,
    value: finding.value,
    dark: finding.value > 0.55 * most,
    text: matrixText(finding, most < 10 ? 3 : 2),
    tip: describeFinding(finding),
  }));
  const written = step >= 38;
  const title = [wordsOf(found.map((cell) => cell.finding)).title];
  if (written && found.some(({ finding }) => finding.nearZero)) {
    title.push("in parentheses: consistent with 0");
  }
  const [x, y] = [matrixAxis("across", across), matrixAxis("down", down)];
  const fill = {
    field: "value",
    type: "quantitative",
    scale: { domain: [0, most], range: ["#eef4f9", "#004a75"], interpolate: "lab", clamp: true },
    legend: { title, orient: "bottom", titleLimit: 0, titleFontWeight: "normal", tickCount: 3 },
  };
  const color = { expr: `datum.dark ? 'white' : '${INK}'` };
  const text = { type: "text", fontSize: step < 50 ? 9 : 11, color };
  return {
    width: { step },
    height: { step: Math.min(step, 40) },
    layer: [
      layer(
        finiteOnes(cells, (cell) => isFinite(cell.value), notes),
        { type: "rect", stroke: "white", strokeWidth: 1, tooltip: TIP },
        { x, y, fill },
      ),
      layer(written ? cells : [], { ...text, tooltip: TIP }, { x, y, text: { field: "text" } }),
    ],
  };
}

// A cell for each row and column, in their order. The diagonal of a square has no finding.
function matrixCells(findings, square) {
  const pair = (a, b) => `${a}\0${b}`;
  const found = new Map(findings.map((one) => [pair(one.a[0], one.b[0]), one]));
  const [a, b] = ["a", "b"].map((side) => distinct(findings, (one) => one[side][0]));
  const both = distinct([...a, ...b], String);
  return (square ? both : a).flatMap((down) =>
    (square ? both : b).map((across) => ({
      down,
      across,
      finding: found.get(pair(down, across)) ?? (square && found.get(pair(across, down))),
    })),
  );
}

function addEstimatesOfTable({ form, heading, square, notes, findings: raw }) {
  const findings = raw.map((one) => withNumbers(one, "value", "low", "high"));
  const caption = [heading, ...notes.slice(0, 5)].map(sentenceOf).join(" ");
  const most = extent([0, ...findings.map((one) => one.value)])[1] || 1;
  if (form === "matrix") {
    addPanel({
      id: "matrix",
      title: "Information between columns",
      caption,
      rows: matrixCells(findings, square),
      controls: [
        paged("rows", (cell) => cell.down, MOST_NAMES),
        paged("columns", (cell) => cell.across, columnsThatFit),
      ],
      plot: (cells, remarks, width) =>
        cells.some((cell) => cell.finding)
          ? plotMatrix(cells, remarks, width, most)
          : { layer: [] },
    });
  } else if (form === "lags") {
    const title = "Information against lag";
    addPanel({ id: "lags", title, caption, rows: findings, controls: [], plot: plotLags });
  } else {
    addPanel({
      id: "columns",
      title: "Information by column",
      caption,
      rows: findings,
      controls: [paged("columns", (one) => one, MOST_NAMES)],
      plot: (shown, remarks) =>
        plotSpans(drawnFindings(shown, remarks).map(spanOfFinding), wordsOf(findings)),
    });
  }
}

function plotAttack(points, { xLabel, yLabel }) {
  const least = extent(points.flatMap((point) => [point.x, point.y]))[0];
  const scale = { type: "log", domain: [Math.min(least, 0.1), 1] };
  const [x, y] = [axis("x", xLabel, scale), axis("y", yLabel, scale)];
  const look = { color: COLOURS[0] };
  return {
    layer: [
      keyed(lines(points, { x, y, order: { field: "y" } }, look), "best attack", look),
      diagonal(scale.domain, x, y, "chance"),
      pointerTargets(points, { x, y }),
    ],
  };
}

function addAssessment({ risks, fidelity, tradeOff, notes }) {
  const judged = risks.map((one) => withNumbers(one, "value", "low", "high"));
  const spansPanel = (panel, rows, words) =>
    addPanel({
      ...panel,
      rows,
      controls: [paged("lines", (span) => span, MOST_NAMES)],
      plot: (spans) => plotSpans(spans, words),
    });
  spansPanel(
    {
      ...RISK_PANEL,
      caption: `${RISK_PANEL.caption} ${sentenceOf(`Note that ${notes.join("; ")}`)}`,
    },
    judged
      .filter((risk) => isFinite(risk.value))
      .map(({ name, value, low, high, attacks }) => ({
        row: name,
        series: "the best attack",
        x: value,
        low,
        high,
        tip: {
          risk: numberText(value),
          interval: intervalText({ low, high }),
          attack: attacks[0].attack,
        },
      })),
    { ...RISK_WORDS, series: "risk of" },
  );
  addPanel({
    id: "membership",
    title: "The attack on membership",
    caption: "The best attack at each of its thresholds. Both axes are logarithmic.",
    rows: tradeOff.x
      .map((x, i) => ({ x, y: tradeOff.y[i] }))
      .map(({ x, y }) => ({ x, y, tip: { control: numberText(x), members: numberText(y) } }))
      .filter((point) => point.x > 0 && point.y > 0),
    controls: [],
    plot: (points) => plotAttack(points, tradeOff),
  });
  const metrics = new Map(fidelity.map(([name, value]) => [name, decoded(value)]));
  const spansOf = (names, rowOf) =>
    names
      .filter((name) => isFinite(metrics.get(name)))
      .map((name) => {
        const [x, ring] = [metrics.get(name), metrics.get(`halves_${name}`) ?? NaN];
        const tip = { release: numberText(x), "two real halves": numberText(ring) };
        return { row: rowOf(name), series: "release", x, ring, tip };
      });
  const means = spansOf([...MEANS_OF_FIDELITY.keys()], (name) => MEANS_OF_FIDELITY.get(name));
  const words = { ...FIDELITY_WORDS, series: "table" };
  spansPanel(FIDELITY_PANEL, means, words);
  spansPanel(COLUMNS_PANEL, spansOf([...metrics.keys()].filter(isOfColumn), columnOf), words);
}

function cautionsOf({ warnings }) {
  const all = distinct(warnings, unmarked);
  const more = all.length - MOST_WARNINGS;
  return more > 0 ? [...all.slice(0, MOST_WARNINGS), `and ${countText(more)} more warnings`] : all;
}

function panelsOfFindings(text) {
  const data = JSON.parse(text);
  (data.form === "assessment" ? addAssessment : addEstimatesOfTable)(data);
  for (const panel of panels) panel.cautions = cautionsOf(data);
  return panels;
}
