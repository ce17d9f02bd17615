// Differential privacy: the laws of the output on two neighbouring tables, and audits of claims.

const trialOf = (one) => `${taskKey(one)}\0${one.method.name}`;

// By trial: the summary of epsilon_lower, with the other metrics of its audit.
function auditsOf(summaries) {
  const wanted = summaries.filter((one) => one.repeats > 0 && isOfAudit(one));
  const audits = new Map();
  for (const [trial, metrics] of groupBy(wanted, trialOf)) {
    const named = (name) => metrics.find((one) => one.metric === name);
    if (!named("epsilon_lower")) continue;
    const [claimed, exact, violated] = ["epsilon_claimed", "epsilon_exact", "violated"].map(
      (name) => named(name)?.mean ?? NaN,
    );
    audits.set(trial, { ...named("epsilon_lower"), claimed, exact, violated });
  }
  return audits;
}

function describeAudit(audit) {
  const { source, rows, mechanism, method } = describe(audit);
  const tip = {
    source,
    rows,
    mechanism,
    method,
    "audited ε": numberText(audit.mean),
    evidence: audit.evidence,
    "claimed ε": numberText(audit.claimed),
    "exact ε": numberText(audit.exact),
  };
  if (isFinite(audit.violated)) {
    tip.refuted = `in ${Math.round(audit.violated * audit.repeats)} of ${counted(audit.repeats, "repeat")}`;
  }
  return tip;
}

// The slider's stops: the mechanisms that were run, by their claimed ε.
function stopsByEpsilon(curves, audits) {
  const stops = groupsOf(curves, (curve) => curve.mechanism).map((laws) => {
    const { mechanism } = laws[0];
    const claimed = audits.get(trialOf(laws[0]))?.claimed;
    const epsilon = isFinite(claimed)
      ? claimed
      : Number(mechanism.parameters.get("epsilon") ?? NaN);
    const name = isFinite(epsilon) ? `${numberText(epsilon)} (${mechanism.name})` : mechanism.name;
    return { epsilon, name, laws };
  });
  stops.sort((a, b) => a.epsilon - b.epsilon || 0);
  return new Map(stops.map(({ name, laws }) => [name, laws]));
}

function plotLaws(laws, notes, audits) {
  const bins = laws.flatMap((law) => {
    const series = law.name.endsWith("0") ? "original" : "neighbour";
    const width = law.x.length > 1 ? law.x[1] - law.x[0] : 1;
    return law.x.map((x, i) => ({
      series,
      low: x - width / 2,
      high: x + width / 2,
      y: law.y[i] / width,
      tip: {
        table: series,
        output: String(Number(x.toPrecision(7))),
        probability: numberText(law.y[i]),
      },
    }));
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
  const audit = audits.get(trialOf(laws[0]));
  if (audit) {
    const exact = Number.isNaN(audit.exact)
      ? ""
      : ` Its exact value here is ${numberText(audit.exact)}.`;
    notes.push(`The audited ε is ${numberText(audit.mean)} (${audit.evidence}).${exact}`);
  }
  const x = (field) => axis(field, "released answer", { padding: 0 });
  const y = axis("y", "probability per unit of the answer", { zero: true, padding: 0, nice: true });
  const { color } = seriesStyle(bins, "table");
  return {
    layer: [
      layer(
        bins,
        { type: "rect", opacity: 0.25, tooltip: TIP },
        { x: x("low"), x2: { field: "high" }, y, y2: { datum: 0 }, color },
      ),
      lines(outline, { x: x("x"), y, color, order: { field: "order" } }),
    ],
  };
}

function addOutputLaws(results, audits) {
  addPanel({
    id: "laws",
    title: "Outputs on neighbouring tables",
    caption:
      "How often each answer was released from two tables that differ in one row. The more " +
      "the two overlap, the less an answer says about that row.",
    rows: results.curves.filter(isOutputLaw),
    controls: [
      BY_SOURCE,
      BY_SAMPLES,
      { ...BY_METHOD, quiet: true },
      { name: "mechanism", key: (curve) => curve.mechanism.label },
      { name: "ε", slider: true, arrange: (curves) => stopsByEpsilon(curves, audits) },
    ],
    plot: (laws, notes) => plotLaws(laws, notes, audits),
  });
}

function plotAuditsByClaim(chosen, notes, order) {
  const points = thinned(chosen, notes).map((audit) => ({
    series: audit.mechanism.label,
    x: audit.claimed,
    y: audit.mean,
    refuted: audit.violated > 0,
    tip: describeAudit(audit),
  }));
  // One scale for both axes keeps the diagonal straight.
  const scale = fittingScale(points.flatMap((point) => [point.x, point.y]));
  const x = axis("x", "claimed ε", scale);
  const y = axis("y", "audited ε (lower bound)", scale);
  const ring = { type: "point", size: 320, color: ALARM, strokeWidth: 1.5 };
  return {
    height: 400,
    layer: [
      diagonal(extent(points.map((point) => point.x)), x, y),
      layer(
        points.filter((point) => point.refuted),
        ring,
        { x, y },
      ),
      dots(points, { x, y, ...seriesStyle(points, "mechanism", order) }),
    ],
  };
}

function plotAuditsByRow(audits) {
  const taskName = taskNamer(audits);
  const several = distinct(audits, (audit) => audit.task).length > 1;
  const nameOf = (audit) => (several ? taskName(audit) : audit.mechanism.name);
  const points = audits.map((audit) => ({
    row: nameOf(audit),
    x: audit.mean,
    claimed: audit.claimed,
    tip: describeAudit(audit),
    verdict:
      audit.violated > 0 ? "refuted" : Number.isNaN(audit.claimed) ? "no claim" : "not refuted",
  }));
  const x = (field) =>
    axis(field, "audited ε (lower bound)", { zero: true, padding: 0, nice: true });
  const y = rowAxis(points.map((point) => point.row));
  const colours = new Map([
    ["not refuted", COLOURS[0]],
    ["refuted", ALARM],
    ["no claim", GUIDE],
  ]);
  const domain = distinct(points, (point) => point.verdict);
  const color = {
    field: "verdict",
    type: "nominal",
    legend: { title: "claim" },
    scale: { domain, range: domain.map((verdict) => colours.get(verdict)) },
  };
  return {
    height: 30 * points.length,
    layer: [
      layer(points, { type: "bar", size: 14, tooltip: TIP }, { x: x("x"), y, color }),
      layer(
        points.filter((point) => isFinite(point.claimed)),
        { type: "tick", size: 24, thickness: 2.5, color: INK, opacity: 1, tooltip: TIP },
        { x: x("claimed"), y },
      ),
    ],
  };
}

function addPrivacy(results) {
  const audits = auditsOf(results.summaries);
  addOutputLaws(results, audits);
  const rows = [...audits.values()].filter((audit) => isFinite(audit.mean));
  const swept =
    rows.every((audit) => isFinite(audit.claimed)) &&
    distinct(rows, (audit) => audit.claimed).length > 2;
  const order = mechanismLabels(results);
  addPanel({
    id: "audit",
    title: "Audited against claimed ε",
    caption:
      (swept
        ? "A point above the dashed line refutes its claim; a ring marks one refuted in any repeat. "
        : "A bar that passes the black mark, the claimed ε, refutes the claim. ") +
      "An audit errs as often as its confidence allows, and can never prove a claim.",
    rows,
    controls: swept
      ? [orAll(BY_SOURCE), orAll(BY_SAMPLES), orAll(BY_METHOD)]
      : [BY_METHOD, paged("audits", (audit) => audit, 40)],
    plot: swept ? (shown, notes) => plotAuditsByClaim(shown, notes, order) : plotAuditsByRow,
  });
}
