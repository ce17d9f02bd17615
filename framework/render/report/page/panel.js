// A section with its answer, the controls that choose its rows, and its plots.

function sliderElements(control, names, chosen, choose) {
  const slider = element("input", { type: "range", min: 0, max: names.length - 1 });
  const shown = control.typed
    ? element("input", { type: "number", min: 0, step: "any", ariaLabel: control.name })
    : element("output");
  const nearest = (name) => names.findLastIndex((stop) => Number(stop) <= Number(name));
  const place = (name) => {
    slider.value = control.typed ? nearest(name) : names.indexOf(name);
    slider.ariaValueText = name;
  };
  slider.oninput = () => {
    place((shown.value = names[slider.value]));
    choose(shown.value);
  };
  shown.oninput = () => {
    if (!(shown.valueAsNumber >= 0)) return;
    place(shown.value);
    choose(shown.value);
  };
  place((shown.value = chosen));
  return [slider, shown];
}

function controlElement(control, names, chosen, choose) {
  const label = element("label", {}, element("span", { className: "name" }, control.name));
  if (names.length === 1) {
    label.hidden = control.quiet || names[0] === "none";
    label.append(names[0]);
  } else if (control.slider) {
    label.className = "slider";
    label.append(...sliderElements(control, names, chosen, choose));
  } else {
    const texts = fittedLabels(names, 20).map((lines) => lines.join(" "));
    const option = (name, i) =>
      element("option", { value: name }, name.length > 40 ? texts[i] : name);
    const menu = element("select", {}, names.map(option));
    menu.selectedIndex = names.indexOf(chosen);
    menu.onchange = () => choose(names[menu.selectedIndex]);
    label.append(menu);
  }
  return label;
}

function answerElements({ lead, name, facts, command }) {
  return [
    element("p", { className: "verdict" }, `${lead} `, element("strong", {}, name)),
    factList(facts),
    command && element("pre", {}, command),
  ].filter(Boolean);
}

// One plot, with its notes and its download.
class Figure {
  constructor({ id, title, plot, cautions }) {
    this.plot = plot;
    this.drawing = element("div", { className: "drawing" });
    const frame = element("div", { className: "figure" }, this.drawing);
    this.pointing = new Pointing(frame, title);
    this.note = note("");
    const save = async () => download(`${id}.svg`, "image/svg+xml", await this.svg(cautions));
    this.button = element("button", { onclick: save }, "Download SVG");
    this.elements = [frame, element("div", { className: "below" }, this.note, this.button)];
  }

  // Drawn anew, since the page has its cautions only once, at its top.
  async svg(cautions) {
    const { rows, width, counts } = this.shown;
    const spec = specOf(this.plot, rows, [], width, [...counts, ...cautions]);
    const compiled = vegaLite.compile(spec, { config: THEME }).spec;
    const view = new vega.View(vega.parse(compiled), { renderer: "none" });
    await view.runAsync();
    return view.toSVG();
  }

  async draw(rows, width, counts) {
    this.shown = { rows, width, counts };
    // Or the page would jump while a slider is dragged.
    this.drawing.style.minHeight = `${this.drawing.offsetHeight}px`;
    this.pointing.show(null);
    try {
      const notes = [];
      const spec = specOf(this.plot, rows, notes, width, counts);
      this.drawn?.finalize();
      this.button.hidden = spec.layer.length === 0;
      this.note.textContent = [
        ...(this.button.hidden ? (spec.title?.text ?? []) : []),
        ...notes,
      ].join(" ");
      if (this.button.hidden) return this.drawing.replaceChildren();
      const options = { renderer: "svg", actions: false, defaultStyle: false, tooltip: false };
      this.drawn = await vegaEmbed(this.drawing, spec, {
        ...options,
        mode: "vega-lite",
        config: THEME,
      });
    } catch (error) {
      this.drawing.replaceChildren();
      this.note.textContent = `This plot could not be drawn: ${error.message}`;
      console.error(error);
    } finally {
      this.drawing.style.minHeight = "";
    }
  }
}

class Panel {
  // The panels `under` it share its section and its controls.
  constructor(declared, under) {
    Object.assign(this, declared, { chosen: [], turn: Promise.resolve() });
    this.bar = element("div", { className: "controls" });
    this.said = element("div", { className: "answer", ariaLive: "polite" });
    this.figures = [declared, ...under].map((one) => new Figure(one));
    const [own, ...more] = this.figures.map((figure) => figure.elements);
    const caption = element("p", {}, withCommands(`${this.caption} ${this.hint ?? ""}`.trim()));
    const others = under.map(({ id, title, caption }, i) =>
      element("div", { id }, element("h3", {}, title), element("p", {}, caption), more[i]),
    );
    const parts = this.answer ? [this.bar, this.said, caption] : [caption, this.bar];
    this.section = addSection(this.id, this.title, parts, own, others);
  }

  // Draws it anew if its room has changed.
  fit() {
    const width = this.bar.clientWidth;
    if (width === this.width) return this.turn;
    this.width = width;
    return this.update(0);
  }

  // Controls before `firstChanged` stay as they are, so that a slider can be dragged.
  update(firstChanged) {
    while (this.bar.children.length > firstChanged) this.bar.lastChild.remove();
    let rows = this.rows;
    let hidden = 0;
    this.controls.forEach((control, i) => {
      const choices = choicesOf(control, rows, this.width);
      const names = [...choices.keys()];
      const own = this.chosen[i];
      const stands = choices.has(own) || (control.typed && own !== undefined);
      const chosen = stands ? own : firstChoice(control, rows, names);
      const kept = choices.get(chosen) ?? control.typed(rows, Number(chosen));
      if (!control.slider) hidden += rows.length - kept.length;
      rows = kept;
      if (i < firstChanged) return;
      this.bar.append(
        controlElement(control, names, chosen, (name) => {
          this.chosen[i] = name;
          this.update(i + 1);
        }),
      );
    });
    const all = counted(this.rows.length, this.noun ?? "result");
    const counts = hidden > 0 ? [`The menus hide ${countText(hidden)} of ${all}.`] : [];
    const wanted = (this.wanted = {});
    this.section.ariaBusy = "true";
    this.turn = this.turn.then(async () => {
      if (wanted !== this.wanted) return;
      const answer = this.answer?.(rows);
      this.said.replaceChildren(...(answer ? answerElements(answer) : []));
      for (const figure of this.figures) await figure.draw(rows, this.width, counts);
      if (wanted === this.wanted) this.section.ariaBusy = "false";
    });
    return this.turn;
  }
}
