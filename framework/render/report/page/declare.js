// Plots as data. Nothing here, in a control or in a plot touches the DOM: `report --figures` draws
// the same panels without a browser.

// A control is {name, key}: it offers the values of key(row) among the rows that the controls
// before it leave. `all` adds a first choice that keeps every row, `slider` makes it one, and
// `arrange` turns the rows into named groups in place of `key`. first(rows, names) is the choice to
// start with, and typed(rows, number) gives the rows for a number that is none of the names. Of such a
// control, figures show only the numbers in notable(rows).
const BY_QUANTITY = { name: "quantity", key: quantityOf };
const BY_SOURCE = { name: "source", key: (one) => one.source.name };
const BY_SAMPLES = { name: "rows", key: (one) => countText(one.samples) };
const BY_MECHANISM = { name: "mechanism", key: (one) => one.mechanism.name };
const BY_METHOD = { name: "method", key: (one) => one.method.name };
const orAll = (control) => ({ ...control, all: true });

// Offers the values of `key` a page at a time. The size may be a function of the plot's width.
function paged(name, key, pageSize) {
  const arrange = (rows, width) => {
    const size = typeof pageSize === "function" ? pageSize(width) : pageSize;
    const groups = groupsOf(rows, key);
    const pages = new Map();
    for (let first = 0; first < groups.length; first += size) {
      const page = groups.slice(first, first + size);
      pages.set(`${first + 1} to ${first + page.length}`, page.flat());
    }
    return pages;
  };
  return { name, arrange, quiet: true };
}

function choicesOf(control, rows, width = Infinity) {
  const groups = control.arrange ? control.arrange(rows, width) : groupBy(rows, control.key);
  if (!control.all || groups.size < 2) return groups;
  let all = "all";
  while (groups.has(all)) all += " together"; // a user's label keeps its own choice
  return new Map([[all, rows], ...groups]);
}

const firstChoice = (control, rows, names) => control.first?.(rows, names) ?? names[0];

const panels = [];

// A panel is {id, title, caption, rows, controls, plot}. plot(rows, notes, width) gives
// {layer, height, width, counts}, and may add remarks to `notes`. A panel may also have a `noun`
// for its rows, an answer(rows) that gives {lead, name, facts, command}, and the id of a panel with
// the same controls that it stands `under`. Only a page shows its `hint`, and a picture that leaves
// the page carries its `cautions`. Each id is also in api/results/plots.hpp.
function addPanel(panel) {
  if (panel.rows.length > 0) panels.push(panel);
}

// Each part adds nothing unless the results hold something for it. The spec may choose the first.
function declarePanels(results) {
  for (const add of [
    addFrontier,
    addRanking,
    addPrivacy,
    addUtilityByBudget,
    addTradeOffs,
    addEstimates,
    addAgainstTruth,
    addHeatMap,
    addErrors,
    addRisks,
    addFidelity,
    addSweeps,
    addCurves,
  ]) {
    add(results);
  }
  const failed = `${counted(results.failed, "cell")} failed, and what failed is not drawn.`;
  const cautions = [...results.caveats.map(unmarked), ...(results.failed > 0 ? [failed] : [])];
  for (const panel of panels) {
    Object.assign(panel, { cautions, plot: cautioned(panel, results) });
  }
  const named = panels.find((panel) => panel.id === results.provenance.get("opening_plot"));
  const opens = (panel) => Number(panel.id === (named?.under ?? named?.id));
  return panels.sort((a, b) => opens(b) - opens(a));
}
