// The risks and the fidelity of releases: from the measures of a run, or of one assessed table.

const RISK_PANEL = {
  id: "risks",
  title: "Risks",
  caption:
    "The share of the members that the best attack hits, beyond what it hits of a control. " +
    "Another attacker may do better.",
};
const RISK_WORDS = { title: "risk beyond the control's (0 to 1)", interval: "interval" };

const FIDELITY_PANEL = {
  id: "fidelity",
  title: "Fidelity",
  caption: "How far the release is from the real table, as a mean. Lower is better.",
};
const COLUMNS_PANEL = {
  id: "fidelity-columns",
  title: "Fidelity by column",
  caption: "How far the worst columns of the release are from the real ones. Lower is better.",
};
const FIDELITY_WORDS = {
  title: "total variation from the real table",
  ring: "between two real halves",
};
const MEANS_OF_FIDELITY = new Map([
  ["one_way", "single columns"],
  ["two_way", "pairs of columns"],
]);
const isOfColumn = (metric) => metric.startsWith("one_way.");
const columnOf = (metric) => metric.slice("one_way.".length);

// The summaries of wanted metrics, each with its method's `companion` metric, which it must have.
function withCompanions(results, isWanted, companionOf) {
  return groupsOf(results.summaries, (one) => one.task)
    .flatMap((task) => groupsOf(task, (one) => one.method))
    .flatMap((own) => {
      const named = new Map(own.map((one) => [one.metric, one]));
      return own
        .filter((one) => isWanted(one.metric) && isFinite(one.mean))
        .map((one) => ({ ...one, companion: named.get(companionOf(one.metric)) }))
        .filter((one) => one.companion);
    });
}

const BY_PAGE_OF_MECHANISMS = (size) => paged("mechanisms", (one) => one.mechanism.name, size);

function addRisks(results) {
  const rows = withCompanions(
    results,
    (metric) => metric === "risk",
    () => "members_hit",
  );
  const order = distinct(rows, (one) => one.method.name);
  addPanel({
    ...RISK_PANEL,
    caption: `${RISK_PANEL.caption} Means over the repeats.`,
    rows,
    controls: [BY_SOURCE, BY_SAMPLES, BY_PAGE_OF_MECHANISMS(12)],
    plot(shown, notes) {
      notes.push(...distinct(shown, (one) => one.evidence && `Evidence: ${one.evidence}.`));
      const spans = shown.map((one) => ({
        row: one.mechanism.name,
        series: one.method.name,
        x: one.mean,
        low: one.low,
        high: one.high,
        tip: describe(one),
      }));
      return plotSpans(spans, { ...RISK_WORDS, series: "attack", order });
    },
  });
}

function addFidelity(results) {
  const rowsOf = (isWanted) => withCompanions(results, isWanted, (metric) => `halves_${metric}`);
  const spanOf = (one, row, series) => ({
    row,
    series,
    x: one.mean,
    ring: one.companion.mean,
    tip: { ...describe(one), "two real halves": numberText(one.companion.mean) },
  });
  const controls = [BY_SOURCE, BY_SAMPLES, { ...BY_METHOD, quiet: true }];
  addPanel({
    ...FIDELITY_PANEL,
    rows: rowsOf((metric) => MEANS_OF_FIDELITY.has(metric)),
    controls: [...controls, BY_PAGE_OF_MECHANISMS(20)],
    plot: (shown) =>
      plotSpans(
        shown.map((one) => spanOf(one, one.mechanism.name, MEANS_OF_FIDELITY.get(one.metric))),
        { ...FIDELITY_WORDS, series: "mean over" },
      ),
  });
  addPanel({
    ...COLUMNS_PANEL,
    rows: rowsOf(isOfColumn),
    controls: [...controls, BY_PAGE_OF_MECHANISMS(6), paged("columns", (one) => one.metric, 20)],
    plot(shown, notes) {
      if (shown.some((one) => one.missing > 0)) {
        notes.push("A column's mean is over the repeats in which it was among the worst.");
      }
      const spans = shown.map((one) => spanOf(one, columnOf(one.metric), one.mechanism.name));
      return plotSpans(spans, { ...FIDELITY_WORDS, series: "mechanism" });
    },
  });
}
