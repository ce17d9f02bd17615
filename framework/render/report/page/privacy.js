// Differential privacy: audits of claims.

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
  return {
    height: 400,
    layer: [
      diagonal(extent(points.map((point) => point.x)), x, y, "audited = claimed"),
      rings(
        points.filter((point) => point.refuted),
        { x, y },
        "refuted in some repeat",
        ALARM,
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
      keyed(
        layer(
          points.filter((point) => isFinite(point.claimed)),
          { type: "tick", size: 24, thickness: 2.5, color: INK, opacity: 1, tooltip: TIP },
          { x: x("claimed"), y },
        ),
        "claimed ε",
        UPRIGHT,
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
        ? "A point above the dashed line refutes its claim. "
        : "A bar that passes the black mark, the claimed ε, refutes the claim. ") +
      "An audit errs as often as its confidence allows, and can never prove a claim.",
    rows,
    controls: swept
      ? [orAll(BY_SOURCE), orAll(BY_SAMPLES), orAll(BY_METHOD)]
      : [BY_METHOD, paged("audits", (audit) => audit, 40)],
    plot: swept ? (shown, notes) => plotAuditsByClaim(shown, notes, order) : plotAuditsByRow,
  });
}
