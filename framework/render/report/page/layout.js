// Turns what a plot declares into a Vega-Lite specification that fits a width.
//
// Labels reach expressions only as the values of parameters, so they stay text.

const isNarrow = (width) => width < 600;
const rowLabelWidth = (width) => (isNarrow(width) ? 0.34 * width : 260);

class Layout {
  constructor(plotted, width) {
    Object.assign(this, { width, height: plotted.height ?? 340, step: plotted.width?.step });
    this.params = [];
    this.labels = new Map();
  }

  // An expression for the value.
  parameter(value) {
    const name = `given${this.params.length}`;
    this.params.push({ name, value });
    return name;
  }

  // The labels of an axis or a legend, and the most lines that one of them takes.
  labelled(names, pixels) {
    const key = JSON.stringify([names, pixels]);
    if (!this.labels.has(key)) {
      const fitted = fittedLabels(names.map(String), lettersIn(pixels));
      const labelExpr = `${this.parameter(fitted)}[indexof(${this.parameter(names)}, datum.value)]`;
      const lines = Math.max(1, ...fitted.map((label) => label.length));
      this.labels.set(key, [{ labelExpr, labelLimit: 0 }, lines]);
    }
    return this.labels.get(key);
  }

  rows({ axis, scale }) {
    const [labels, lines] = this.labelled(scale.domain, rowLabelWidth(this.width));
    const step = lines * LINE_HEIGHT + 6;
    this.height = this.height.step
      ? { step: Math.max(this.height.step, step) }
      : Math.max(this.height, step * scale.domain.length);
    const labelOffset = { expr: `(1 - length(${labels.labelExpr})) * ${LINE_HEIGHT / 2}` };
    return { ...axis, ...labels, labelOffset };
  }

  columns({ axis, scale }) {
    const step = this.step ?? (this.width - rowLabelWidth(this.width)) / scale.domain.length;
    if (step < 60) {
      const [labels, lines] = this.labelled(scale.domain, 160);
      const labelOffset = ((1 - lines) * LINE_HEIGHT) / 2;
      return { ...axis, ...labels, labelAngle: -90, labelOffset };
    }
    const [labels, lines] = this.labelled(scale.domain, step - 4);
    const labelPadding = 6 + (axis.orient === "top" ? (lines - 1) * LINE_HEIGHT : 0);
    return { ...axis, ...labels, labelAngle: 0, labelPadding };
  }

  axis(channel, encoding) {
    const { axis, scale, type } = encoding;
    if (type === "nominal" && scale?.domain && !axis.labelExpr) {
      return channel === "y" ? this.rows(encoding) : this.columns(encoding);
    }
    const ticks = isNarrow(this.width) && channel === "x" && !axis.values && { tickCount: 4 };
    if (typeof axis.title !== "string") return { ...ticks, ...axis };
    const across = isNarrow(this.width) ? 0.7 * this.width : 500;
    const title = wrapped(axis.title, lettersIn(channel === "x" ? across : 300));
    return { ...ticks, ...axis, title: title.length > 1 ? title : axis.title };
  }

  legend({ legend, scale, type }) {
    const narrow = isNarrow(this.width);
    if (type !== "nominal") {
      return narrow
        ? { ...legend, orient: "bottom", direction: "horizontal", gradientLength: 160 }
        : legend;
    }
    const room = narrow ? this.width - 100 : 210;
    return {
      ...legend,
      ...(narrow && { orient: "bottom", direction: "vertical" }),
      ...(scale?.domain && this.labelled(scale.domain, room)[0]),
    };
  }

  layer({ key, encoding = {}, ...rest }) {
    const fitted = Object.entries(encoding).map(([channel, one]) => [
      channel,
      {
        ...one,
        ...(one.axis && { axis: this.axis(channel, one) }),
        ...(one.legend && { legend: this.legend(one) }),
      },
    ]);
    return { ...rest, encoding: Object.fromEntries(fitted) };
  }

  // A layer that draws nothing, for its legend: a line for each key.
  keys(keys) {
    const each = (of) => ({ expr: `${this.parameter(keys.map(of))}[datum.index]` });
    const legend = {
      title: null,
      symbolSize: 240,
      symbolType: each((key) => key.shape ?? "stroke"),
      symbolStrokeColor: each((key) => key.color ?? GUIDE),
      symbolFillColor: each((key) => key.fill ?? "transparent"),
      symbolStrokeWidth: 1.6,
    };
    const scale = {
      domain: keys.map((key) => key.label),
      range: keys.map((key) => key.strokeDash ?? [1, 0]),
    };
    return {
      ...layer([{}], "rule", { strokeDash: { field: "key", type: "nominal", scale, legend } }),
      transform: [{ filter: "false" }],
    };
  }
}

// The specification of a panel's plot, without its empty layers. What the plot or the caller
// `counts` stands above it, so that it stays with a download.
function specOf(plot, rows, notes, width, counts = []) {
  const { counts: own = [], ...plotted } = plot(rows, notes, width);
  const layout = new Layout(plotted, width);
  const layers = plotted.layer.filter((one) => one.data.values.length > 0);
  const keyed = layers.filter((one) => one.key).map((one) => one.key);
  const keys = groupsOf(keyed, (key) => key.label).map(([key]) => key);
  if (keys.length > 0) layers.push(layout.keys(keys));
  const layer = layers.map((one) => layout.layer(one));
  const text = [...own, ...counts].flatMap((line) =>
    wrapped(line.replace(COMMAND, "$1"), lettersIn(width - 10)),
  );
  return {
    ...(plotted.width ? {} : { width, autosize: { type: "fit-x", contains: "padding" } }),
    ...plotted,
    ...(text.length > 0 && { title: { text } }),
    height: layout.height,
    params: layout.params,
    layer,
  };
}
