// A section with one plot, the controls that choose its rows, and a download button.

const drawings = [];

function controlElement(control, names, chosen, choose) {
  const label = element("label", {}, element("span", { className: "name" }, control.name));
  if (names.length === 1) {
    label.hidden = control.quiet || names[0] === "none";
    label.append(names[0]);
  } else if (control.slider) {
    const shown = element("output", {}, chosen);
    const slider = element("input", { type: "range", min: 0, max: names.length - 1 });
    slider.value = names.indexOf(chosen);
    slider.oninput = () => choose((shown.textContent = names[slider.value]));
    label.className = "slider";
    label.append(slider, shown);
  } else {
    const menu = element(
      "select",
      {},
      names.map((name) => element("option", {}, name)),
    );
    menu.selectedIndex = names.indexOf(chosen);
    menu.onchange = () => choose(names[menu.selectedIndex]);
    label.append(menu);
  }
  return label;
}

class Panel {
  constructor({ id, title, caption, rows, controls, plot }) {
    Object.assign(this, { rows, controls, plot, chosen: [], turn: Promise.resolve() });
    this.bar = element("div", { className: "controls" });
    this.figure = element("div", { className: "scroll" });
    this.note = note("");
    const save = async () => download(`${id}.svg`, "image/svg+xml", await this.drawn.view.toSVG());
    this.button = element("button", { onclick: save }, "Download SVG");
    addSection(id, title, this.button, element("p", {}, caption), this.bar, this.figure, this.note);
    drawings.push(this.update(0));
  }

  // Controls before `firstChanged` stay as they are, so that a slider can be dragged.
  update(firstChanged) {
    while (this.bar.children.length > firstChanged) this.bar.lastChild.remove();
    let rows = this.rows;
    this.controls.forEach((control, i) => {
      const choices = choicesOf(control, rows);
      const names = [...choices.keys()];
      if (!choices.has(this.chosen[i])) this.chosen[i] = names[0];
      rows = choices.get(this.chosen[i]);
      if (i < firstChanged) return;
      this.bar.append(
        controlElement(control, names, this.chosen[i], (name) => {
          this.chosen[i] = name;
          this.update(i + 1);
        }),
      );
    });
    this.wanted = rows;
    this.turn = this.turn
      .then(() => rows === this.wanted && this.draw(rows))
      .catch((error) => {
        this.figure.replaceChildren();
        this.note.textContent = `This plot could not be drawn: ${error.message}`;
        console.error(error);
      });
    return this.turn;
  }

  async draw(rows) {
    const notes = [];
    const spec = specOf(this.plot, rows, notes, Math.max(this.figure.clientWidth - 2, 600));
    this.note.textContent = notes.join(" ");
    this.drawn?.finalize();
    this.button.hidden = spec.layer.length === 0;
    if (spec.layer.length === 0) return this.figure.replaceChildren();
    const options = { mode: "vega-lite", renderer: "svg", actions: false, defaultStyle: false };
    this.drawn = await vegaEmbed(this.figure, spec, { ...options, config: THEME });
  }
}
