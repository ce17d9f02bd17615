// The lesson on ε: the laws of the output on two neighbouring tables, and what an attacker who
// sees one output comes to believe.

const binWidth = (law) => (law.x.length > 1 ? law.x[1] - law.x[0] : 1);
const massOf = (law, holds) => law.y.reduce((sum, y, i) => sum + (holds(law.x[i]) ? y : 0), 0);
const percentText = (share) => `${(100 * share).toFixed(1)}%`;

// The ends of the bins that hold all but 5% on each side.
function bulkOf(law) {
  let below = 0;
  const inside = law.x.filter((_, i) => {
    below += law.y[i];
    return below > 0.05 && below - law.y[i] < 0.95;
  });
  return [inside[0] - binWidth(law) / 2, inside.at(-1) + binWidth(law) / 2];
}

// The slider's stops: the mechanisms that were run, by their claimed ε. All share their axes.
function stopsByEpsilon(curves, audits) {
  const [least, most] = extent(curves.flatMap(bulkOf));
  const room = 0.05 * (most - least);
  const axes = {
    x: [least - room, most + room],
    y: [0, 1.05 * extent(curves.flatMap((law) => law.y.map((y) => y / binWidth(law))))[1]],
  };
  const stops = groupsOf(curves, (curve) => curve.mechanism).map((laws) => {
    const { mechanism } = laws[0];
    const audit = audits.get(trialOf(laws[0]));
    const epsilon = isFinite(audit?.claimed)
      ? audit.claimed
      : Number(mechanism.parameters.get("epsilon") ?? NaN);
    const name = isFinite(epsilon) ? `${numberText(epsilon)} (${mechanism.name})` : mechanism.name;
    return { epsilon, name, laws: laws.map((law) => ({ ...law, axes, audit })) };
  });
  stops.sort((a, b) => a.epsilon - b.epsilon || 0);
  return new Map(stops.map(({ name, laws }) => [name, laws]));
}

function plotLaws(laws, notes) {
  const { axes, audit } = laws[0];
  const isShown = (x) => axes.x[0] <= x && x <= axes.x[1];
  const bins = laws.flatMap((law) => {
    const series = law.name.endsWith("0") ? "original" : "neighbour";
    const width = binWidth(law);
    const bin = (x, i) => ({
      series,
      x,
      low: Math.max(x - width / 2, axes.x[0]),
      high: Math.min(x + width / 2, axes.x[1]),
      y: law.y[i] / width,
      tip: {
        table: series,
        output: String(Number(x.toPrecision(7))),
        probability: numberText(law.y[i]),
      },
    });
    return law.x.map(bin).filter(({ x }) => isShown(x));
  });
  const outline = groupsOf(bins, (bin) => bin.series).flatMap((own) => {
    const steps = own.flatMap(({ low, high, y }) => [
      [low, y],
      [high, y],
    ]);
    return [[own[0].low, 0], ...steps, [own.at(-1).high, 0]].map(([x, y], order) => ({
      series: own[0].series,
      x,
      y,
      order,
    }));
  });
  const beyond = 1 - average(laws, (law) => massOf(law, isShown));
  if (beyond > 0.005) notes.push(`${percentText(beyond)} of the answers lie beyond the axis.`);
  if (audit) {
    const exact = Number.isNaN(audit.exact)
      ? ""
      : ` Its exact value here is ${numberText(audit.exact)}.`;
    notes.push(`The audited ε is ${numberText(audit.mean)} (${audit.evidence}).${exact}`);
  }
  const x = (field) => axis(field, "released answer", { domain: axes.x, padding: 0 });
  const y = axis("y", "probability per unit of the answer", { domain: axes.y, padding: 0 });
  const { color } = seriesStyle(bins, "table");
  return {
    height: 240,
    layer: [
      layer(
        bins,
        { type: "rect", opacity: 0.25, clip: true, tooltip: TIP },
        { x: x("low"), x2: { field: "high" }, y, y2: { datum: 0 }, color },
      ),
      lines(outline, { x: x("x"), y, color, order: { field: "order" } }, { clip: true }),
    ],
  };
}

// Bayes's rule from even odds, for the most telling set of high answers and of low ones. Each set
// is judged four standard errors short of what it shows, or a few draws in a tail would win.
function beliefsOf(laws) {
  const [original, neighbour] = ["0", "1"].map((end) => laws.find((law) => law.name.endsWith(end)));
  if (!original || !neighbour) return [];
  const edges = original.x.slice(1).map((x) => x - binWidth(original) / 2);
  const after = (side, edge) => {
    const holds = (x) => (side === "above" ? x > edge : x < edge);
    const [against, towards] = [original, neighbour].map((law) => massOf(law, holds));
    const [x, share] = [towards / (against + towards), (against + towards) / 2];
    const merit = Math.abs(x - 0.5) - (4 * 0.5) / Math.sqrt(share * original.samples);
    return { row: `after an answer ${side} ${Number(edge.toPrecision(6))}`, x, share, merit };
  };
  const afters = ["above", "below"].flatMap((side) =>
    edges
      .map((edge) => after(side, edge))
      .filter((one) => one.share > 0)
      .sort((a, b) => b.merit - a.merit)
      .slice(0, 1),
  );
  return [{ row: "before", x: 0.5 }, ...afters];
}

function plotBelief(laws) {
  const points = beliefsOf(laws).map((one, i) => ({
    ...one,
    colour: i === 0 ? "#b4bbc6" : COLOURS[one.x > 0.5 ? 1 : 0],
    text: percentText(one.x),
    tip: { when: one.row, belief: percentText(one.x) },
  }));
  const { exact = NaN, claimed = NaN } = laws[0].audit ?? {};
  // A claim that is too low is drawn, so that the bars can be seen to pass it.
  const ofClaim = Number.isNaN(exact) || exact > claimed * (1 + 1e-6);
  const epsilon = ofClaim ? claimed : exact;
  const premise = `ε = ${numberText(epsilon)}${ofClaim ? ", as claimed," : ""} and δ = 0`;
  const limits = [epsilon, -epsilon]
    .map((shift) => 1 / (1 + Math.exp(shift)))
    .filter(isFinite)
    .map((x) => ({ x, tip: { limit: percentText(x) } }));
  // The percentages stand beyond the end of the axis, where no bar or limit crosses them.
  const scale = { domain: [0, 1], padding: 0, range: [0, { expr: "width - 48" }] };
  const x = axis("x", "belief that the table is the neighbour", scale);
  x.axis.format = "%";
  const y = rowAxis(points.map((point) => point.row));
  const bar = { type: "bar", size: 16, color: { expr: "datum.colour" }, tooltip: TIP };
  const beside = { type: "text", x: "width", dx: -4, align: "right", fontSize: 12, color: INK };
  return {
    height: 32 * points.length,
    layer: [
      layer(points, bar, { x, y }),
      keyed(guides(limits, { x }), `limits, if ${premise}`, DASHED),
      layer(points, beside, { y, text: { field: "text" } }),
    ],
  };
}

function lawsAnswer(laws, errorOfTask) {
  const [, ...after] = beliefsOf(laws);
  if (after.length === 0) return null;
  const most = after.reduce((one, other) => (other.x > one.x ? other : one));
  const error = errorOfTask.get(laws[0].task)?.[0].mean;
  const { audit } = laws[0];
  const refuted = audit?.violated > 0;
  const verdict = refuted ? `The claim of ε = ${numberText(audit.claimed)} is refuted. ` : "";
  return {
    lead: `${verdict}An attacker's belief that the table is the neighbour goes`,
    name: `from 50% to ${percentText(most.x)}`,
    facts: [
      ["refuted", refuted && describeAudit(audit).refuted],
      ["audited ε", refuted && `${numberText(audit.mean)} (${audit.evidence})`],
      ["when", `${most.row}, as ${percentText(most.share)} of them are`],
      ["estimated", `from ${counted(laws[0].samples, "draw")}`],
      ["the price", isFinite(error) && `the answer is off by ${numberText(error)} on average`],
    ],
  };
}

function addOutputLaws(results, audits) {
  const rows = results.curves.filter(isOutputLaw);
  const errors = results.summaries.filter((one) => one.metric === "absolute_error");
  const errorOfTask = groupBy(errors, (one) => one.task);
  const controls = [
    BY_SOURCE,
    BY_SAMPLES,
    { ...BY_METHOD, quiet: true },
    { name: "mechanism", key: (curve) => curve.mechanism.label },
    {
      name: "ε",
      slider: true,
      arrange: (curves) => stopsByEpsilon(curves, audits),
      first: (_, names) => names[Math.floor(names.length / 2)],
    },
  ];
  addPanel({
    id: "laws",
    title: "Outputs on neighbouring tables",
    caption:
      "How often each answer was released from two tables that differ in one row. The more " +
      "the two overlap, the less an answer says about that row.",
    noun: "curve",
    rows,
    controls,
    answer: (laws) => lawsAnswer(laws, errorOfTask),
    plot: plotLaws,
  });
  addPanel({
    id: "belief",
    under: "laws",
    title: "The attacker's belief",
    caption:
      "The attacker knows both tables, starts from even odds, and sees one answer. The bars come " +
      "from the draws above, so they can pass a limit a little by chance.",
    rows,
    controls,
    plot: plotBelief,
  });
}
