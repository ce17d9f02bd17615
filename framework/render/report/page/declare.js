// Plots as data. Nothing here, in a control or in a plot touches the DOM: `report --figures` draws
// the same panels without a browser.

// A control is {name, key}: it offers the values of key(row) among the rows that the controls
// before it leave. `all` adds a first choice that keeps every row, `slider` makes it one, and
// `arrange` turns the rows into named groups in place of `key`.
const BY_QUANTITY = { name: "quantity", key: quantityOf };
const BY_SOURCE = { name: "source", key: (one) => one.source.name };
const BY_SAMPLES = { name: "rows", key: (one) => countText(one.samples) };
const BY_MECHANISM = { name: "mechanism", key: (one) => one.mechanism.name };
const BY_METHOD = { name: "method", key: (one) => one.method.name };
const orAll = (control) => ({ ...control, all: true });

// Offers the values of `key` a page at a time.
function paged(name, key, size) {
  const arrange = (rows) => {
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

function choicesOf(control, rows) {
  const groups = control.arrange ? control.arrange(rows) : groupBy(rows, control.key);
  return control.all && groups.size > 1 ? new Map([["all", rows], ...groups]) : groups;
}

// The Vega-Lite specification of a panel's plot, without its empty layers.
function specOf(plot, rows, notes, width) {
  const plotted = plot(rows, notes, width);
  const layers = plotted.layer.filter((one) => one.data.values.length > 0);
  const fitted = { width, autosize: { type: "fit-x", contains: "padding" } };
  return { ...(plotted.width ? {} : fitted), height: 340, ...plotted, layer: layers };
}

const panels = [];

// A panel is {id, title, caption, rows, controls, plot}. plot(rows, notes, width) gives
// {layer, height, width}, and may add remarks to `notes`.
function addPanel(panel) {
  if (panel.rows.length > 0) panels.push(panel);
}

// Each part adds nothing unless the results hold something for it.
function declarePanels(results) {
  for (const add of [
    addPrivacy,
    addFrontier,
    addEstimates,
    addAgainstTruth,
    addHeatMap,
    addErrors,
    addSweeps,
    addCurves,
  ]) {
    add(results);
  }
  return panels;
}
