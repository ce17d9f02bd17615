// What every plot says of the results behind it: their warnings, and the budgets that were missed.

const MOST_QUOTED_WARNINGS = 3;

const warningText = (message) => unmarked(message.replace(/^warning: /, ""));

function namesText(rows) {
  const names = distinct(rows, (one) => one.mechanism.name);
  return fewText(names, "mechanism");
}

// A summary or a point has its own warning. A curve has that of its task and method, and a ranked
// estimator the first of its method.
function warningFinder({ summaries }) {
  const warned = summaries.filter((one) => one.warning);
  const ofMethod = groupBy(warned, (one) => one.method);
  const ofTask = remembered((method) => groupBy(ofMethod.get(method) ?? [], (one) => one.task));
  return (row) =>
    row.warning ??
    (row.task ? ofTask(row.method).get(row.task) : ofMethod.get(row.method))?.[0].warning;
}

function cautioned({ plot, noun = "result" }, results) {
  const warningOf = warningFinder(results);
  const missed = results.summaries.filter((one) => one.missed);
  const missedTasks = groupsOf(missed, (one) => one.task).map(([one]) => one);
  return (rows, notes, width) => {
    const { counts = [], ...plotted } = plot(rows, notes, width);
    const lines = [];
    const warnings = rows.map(warningOf).filter(Boolean);
    if (warnings.length > 0) {
      lines.push(`Warnings: ${countText(warnings.length)} of ${counted(rows.length, noun)}.`);
      const quoted = distinct(warnings, warningText).slice(0, MOST_QUOTED_WARNINGS);
      notes.push(...quoted.map((text) => `Warning: ${text}.`));
    }
    // A mechanism that missed its budget may have no result among the rows.
    const placed = missed.length > 0 ? rows.filter((row) => row.source) : [];
    const samples = new Set(placed.map(sampleOf));
    const own = missedTasks.filter((one) => samples.has(sampleOf(one)));
    if (own.length > 0) lines.push(`Budget ${results.notMet}: ${namesText(own)}.`);
    return { ...plotted, counts: [...lines, ...counts] };
  };
}
