// What the page opens with: the best mechanism within a budget, and the best estimator. `compare`
// has made both choices, and they are only looked up here.

const isPlaced = (point) => isFinite(point.leakage) && isFinite(point.utility);
const bestWithin = (frontier, budget) =>
  frontier.efficient.findLast((one) => one.leakage <= budget);
const cellText = ({ cell, file }) => (file ? `${cell} in ${file}` : cell);

// The least number of three digits that is not below the value.
function roundedUp(value) {
  const near = Number(value.toPrecision(3));
  if (near >= value) return near;
  return Number((near + 10 ** (Math.floor(Math.log10(Math.abs(value))) - 2)).toPrecision(3));
}

// Round numbers from 0 on, the budgets that were given, and one that each winner meets.
function budgetStops({ points, efficient, budgets }) {
  const most = extent([0, ...budgets, ...points.map((one) => one.leakage)])[1] || 1;
  const decade = 10 ** Math.floor(Math.log10(most / 30));
  const step = decade * [1, 2, 5, 10].find((factor) => 30 * decade * factor >= most);
  const round = Array.from({ length: Math.ceil(most / step) + 1 }, (_, i) => i * step);
  const winners = efficient.map((one) => one.leakage).filter((one) => isFinite(one) && one > 0);
  const stops = [...round.map((stop) => Number(stop.toPrecision(3))), ...winners.map(roundedUp)];
  return [...new Set([...stops, ...budgets])].sort((a, b) => a - b);
}

const atBudget = (points, asked) => points.map((point) => ({ ...point, asked }));

function budgetControl(unit) {
  return {
    name: withUnit("budget", unit),
    slider: true,
    typed: atBudget,
    notable: ([{ frontier }]) => frontier.budgets,
    arrange(points) {
      const { frontier } = points[0];
      const stops = budgetStops(frontier);
      return new Map(stops.map((stop) => [String(stop), atBudget(points, stop)]));
    },
    first([{ frontier }], names) {
      const middle = frontier.efficient[Math.floor(frontier.efficient.length / 2)].leakage;
      const first = frontier.budgets[0] ?? names.find((name) => Number(name) >= middle);
      return String(first ?? names.at(-1));
    },
  };
}

function describePoint(point) {
  const { frontier } = point;
  const mean = point.utilityIsMean ? ", a mean over the repeats" : "";
  const utility = `${point.utilityText} ${frontier.utilityUnit}`.trim();
  const worth = frontier.lowerIsBetter ? "loss" : "kept";
  return {
    mechanism: point.name,
    leakage: `${point.leakageText} ${frontier.unit}`,
    evidence: point.evidence,
    ...(point.about && { about: point.about }),
    ...(point.utilityText && { [worth]: `${utility}, by ${frontier.method}${mean}` }),
    ...(point.missed && { budget: `${numberText(point.budget)}, ${point.missed}` }),
    cell: cellText(point),
  };
}

const doubtOf = (point) => (point && !point.bounded ? ` (${point.standing})` : "");

// `release` takes a budget above 0, in the unit of the cell's own file.
function releaseCommand({ command, toOwnUnit }, asked) {
  const budget = toOwnUnit === 1 ? asked : Number((asked * toOwnUnit).toPrecision(12));
  return command && asked > 0 && isFinite(budget) ? `${command} --max-leakage ${budget}` : "";
}

function frontierAnswer([{ frontier, asked }]) {
  const best = bestWithin(frontier, asked);
  const shown = best ?? frontier.efficient[0];
  const { leakage, kept, loss, budget, cell } = describePoint(shown);
  const within = `a leakage of ${asked} ${frontier.unit}${doubtOf(shown)}`;
  return {
    lead: best ? `Best within ${within}:` : `None fits within ${within}. The least is that of`,
    name: shown.name,
    facts: [
      [metricName(frontier.metric), kept ?? loss],
      ["leakage", `${leakage}, ${shown.evidence}`],
      ["its own budget", budget],
      ["secret", shown.about],
      ["rows", shown.judged],
      ["caution", shown.useless && `its reconstruction is useless (${shown.useless})`],
      ["warning", warningText(shown.warning)],
      ["cell", cell],
    ],
    command: best && releaseCommand(best, asked),
  };
}

// The leakage of each point as `compare` has it, across; and whatever `y` says, up.
function leakagePlot(all, shown, y, order) {
  const { frontier } = all[0];
  const points = shown.map((point) => ({
    series: point.mechanism.label,
    x: point.leakage,
    y: point.up ?? point.utility,
    low: isFinite(point.low) ? point.low : null,
    high: isFinite(point.high) ? point.high : point.leakage,
    missed: point.missed,
    tip: { ...describePoint(point), ...point.more },
  }));
  const standing = distinct(shown, (point) => point.standing).join(" or ");
  const x = (field) => axis(field, withUnit(`leakage I(S;Y), ${standing}`, frontier.unit));
  const { color, shape } = seriesStyle(points, "mechanism", order);
  const lost = all.filter((point) => !isFinite(point.leakage + (point.up ?? point.utility)));
  return {
    x,
    counts: lost.length > 0 ? [`Not drawn, for want of a finite value: ${namesText(lost)}.`] : [],
    marks: [
      keyed(
        bars(points, { opacity: 0.55 }, { x: x("low"), x2: { field: "high" }, y, color }),
        "interval of the leakage",
      ),
      dots(points, { x: x("x"), y, color, shape }),
      crosses(
        points.filter((point) => point.missed),
        { x: x("x"), y },
        `own budget ${frontier.notMet} in some repeat`,
      ),
    ],
  };
}

function plotFrontier(all, notes, order) {
  const { frontier, asked } = all[0];
  const best = bestWithin(frontier, asked);
  const shown = thinned(all.filter(isPlaced), notes);
  if (best && !shown.some((point) => point.cell === best.cell)) shown.push(best);
  const y = axis("y", withUnit(metricName(frontier.metric), frontier.utilityUnit));
  const { x, counts, marks } = leakagePlot(all, shown, y, order);
  // The axis spans all stops of the slider, so that it stays still.
  const stops = budgetStops(frontier);
  const domain = extent([...stops, asked, ...shown.flatMap((one) => [one.low, one.leakage])]);
  const across = { ...x("x"), scale: { ...x("x").scale, domain } };
  const place = (point) => ({ x: point.leakage, y: point.utility });
  const steps = frontier.efficient.filter(isPlaced).map(place);
  const stairs = steps.length > 0 ? [...steps, { ...steps.at(-1), x: domain[1] }] : [];
  const ringed = `best within the budget${doubtOf(best)}`;
  const tread = { color: "#b4bbc6", strokeWidth: 2, interpolate: "step-after" };
  return {
    height: 320,
    counts,
    layer: [
      keyed(lines(stairs, { x: across, y }, tread), "the best at each budget", tread),
      keyed(guides([{ x: asked }], { x: across }), "budget", DASHED),
      ...marks,
      rings(best ? [place(best)] : [], { x: across, y }, ringed, INK),
    ],
  };
}

function addFrontier(results) {
  const frontiers = results.frontiers.filter((frontier) => frontier.efficient.length > 0);
  const order = mechanismLabels(results);
  addPanel({
    id: "frontier",
    title: "The best mechanism",
    caption: "What each mechanism keeps for what it leaks.",
    hint: "Move the budget, or type one.",
    noun: "mechanism",
    rows: frontiers.flatMap((frontier) => frontier.points),
    controls: [BY_SOURCE, BY_SAMPLES, budgetControl(frontiers[0]?.unit)],
    answer: frontierAnswer,
    plot: (points, notes) => plotFrontier(points, notes, order),
  });
}

const solvedText = (one) => `${countText(one.solved)} of ${counted(one.tasks, "task")}`;
const isPartial = (one) => one.answered < one.tasks || one.missing > 0;
const gapsText = (one) =>
  `${counted(one.tasks - one.answered, "task")} and ${counted(one.missing, "repeat")}`;

function rankingAnswer([{ rivals }]) {
  const [best, next] = rivals;
  const { worst, unit } = best;
  const mechanism = worst.mechanism.name === "none" ? "" : `, ${worst.mechanism.name}`;
  const task = `${worst.source.name}${mechanism}, ${counted(worst.samples, "row")}`;
  const found = `${numberText(worst.mean)} ${unit} for a truth of ${numberText(worst.truth)}`;
  const several = worst.repeats > 1;
  const mean = several ? `a mean over ${worst.repeats} repeats of ` : "";
  return {
    lead: `Best on ${best.tasks > 1 ? `these ${countText(best.tasks)} tasks` : "this task"}:`,
    name: best.method.name,
    facts: [
      ["solved", `${solvedText(best)}, to within 10% or 0.03 nats`],
      ["error", `${best.rmseText} ${unit} (root mean square)`],
      ["missing", isPartial(best) && gapsText(best)],
      [best.tasks > 1 ? "its worst task" : "it gave", `${mean}${found} (${task})`],
      ["evidence", worst.evidence],
      ["furthest repeat", several && `${numberText(best.value)} ${unit}`],
      ["cell", cellText(best)],
      ["next", `${next.method.name}: ${solvedText(next)}, error ${next.rmseText} ${unit}`],
    ],
  };
}

function plotRanking(ranked, notes, order) {
  const points = finiteOnes(ranked, (one) => isFinite(one.rmse), notes).map((one) => ({
    row: one.method.name,
    series: one.method.name,
    x: one.rmse,
    text: `${one.solved}/${one.tasks} solved${isPartial(one) ? "*" : ""}`,
    tip: {
      estimator: one.method.name,
      solved: solvedText(one),
      error: `${one.rmseText} ${one.unit}`,
      seconds: numberText(one.seconds),
      ...(isPartial(one) && { missing: gapsText(one) }),
    },
  }));
  const title = withUnit("root mean squared error", ranked[0].unit);
  const x = axis("x", title, { zero: true, padding: 0, nice: true });
  const y = rowAxis(points.map((point) => point.row));
  const { color } = seriesStyle(points, null, order);
  const beside = { type: "text", x: "width", dx: 8, align: "left", fontSize: 12, color: INK };
  const { absent } = ranked[0];
  const partial = counted(ranked.filter(isPartial).length, "estimator");
  return {
    height: 30 * points.length,
    counts: [
      ranked.some(isPartial) && `* Tasks or repeats are missing from ${partial}.`,
      absent.length > 0 && `Failed or skipped on every task: ${fewText(absent, "estimator")}.`,
    ].filter(Boolean),
    layer: [
      layer(points, { type: "bar", size: 14, tooltip: TIP }, { x, y, color }),
      layer(points, beside, { y, text: { field: "text" } }),
    ],
  };
}

function addRanking(results) {
  const order = estimatorNames(results);
  const absent = groupsOf(results.estimates, (one) => one.method)
    .filter((own) => own.every((one) => one.repeats === 0))
    .map(([one]) => one.method.name);
  addPanel({
    id: "ranking",
    title: "The best estimator",
    caption:
      "Ranked by tasks solved and then by error, with incomplete ones last. A small lead may be " +
      "chance: `compare --against` tests it.",
    noun: "estimator",
    rows: groupsOf(results.ranking, quantityOf)
      .filter((rivals) => rivals.length > 1)
      .flatMap((rivals) => rivals.map((one) => ({ ...one, rivals, absent }))),
    controls: [BY_QUANTITY, paged("estimators", (one) => one, 40)],
    answer: rankingAnswer,
    plot: (ranked, notes) => plotRanking(ranked, notes, order),
  });
}
