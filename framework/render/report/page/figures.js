// Draws panels as SVG files for a paper, without a browser.

const FIGURE_WIDTH = 760;
const LONGEST_NAME = 120;

const panelsOfResults = (text) => declarePanels(readResults(text));

// A control's choices with their rows, and first the one with which the page opens.
function choicesToDraw(control, rows) {
  const choices = choicesOf(control, rows, FIGURE_WIDTH);
  const first = firstChoice(control, rows, [...choices.keys()]);
  const others = control.typed ? control.notable(rows).map(String) : choices.keys();
  return distinct([first, ...others], String).map((name) => [
    name,
    choices.get(name) ?? control.typed(rows, Number(name)),
  ]);
}

// Every way to set the controls.
function* settingsOf(controls, rows, chosen = []) {
  if (controls.length === 0) {
    return yield { rows, chosen, changes: chosen.filter((choice) => choice.changed) };
  }
  const [control, ...later] = controls;
  const choices = choicesToDraw(control, rows);
  for (const [i, [name, own]] of choices.entries()) {
    const choice = { control, name, alone: choices.length === 1, changed: i > 0 };
    yield* settingsOf(later, own, [...chosen, choice]);
  }
}

// Nothing but these letters reaches a file's name, so no label can leave the folder.
function slugOf(text) {
  const plain = text.replaceAll("ε", "epsilon").normalize("NFD").replace(/\p{M}/gu, "");
  return (plain.toLowerCase().match(/\d+(\.\d+)?|[a-z]+\d*/g) ?? []).join("-");
}

function fileNameOf(panel, changes, taken) {
  const parts = changes.map(({ control, name }) =>
    slugOf(/^[a-z]/i.test(name) ? name : `${control.name} ${name}`),
  );
  const stem = [panel.id, ...parts].join("_").slice(0, LONGEST_NAME);
  let name = stem;
  for (let number = 2; taken.has(name); ++number) name = `${stem}_${number}`;
  taken.add(name);
  return `${name}.svg`;
}

function captionOf(panel, { rows, chosen }, notes) {
  const choices = chosen
    .filter(({ control, name, alone }) => !(alone && (control.quiet || name === "none")))
    .map(({ control, name }) => `${control.name}: ${name}`);
  const title = choices.length > 0 ? `${panel.title} (${choices.join("; ")}).` : `${panel.title}.`;
  const answer = panel.answer?.(rows);
  const said = answer && `${answer.lead} ${answer.name ?? ""}`.trim().replace(/\.?$/, ".");
  const cautions = panel.cautions.map((text) => text.replace(/\.?$/, "."));
  const parts = [title, said, panel.caption, ...notes, ...cautions].filter(Boolean);
  return parts.join(" ").replace(COMMAND, "$1").toWellFormed();
}

async function svgOf(spec, caption) {
  const compiled = vegaLite.compile(spec, { config: THEME }).spec;
  // Paper has no tooltips, so no key leaves out a line.
  for (const key of compiled.legends ?? []) key.symbolLimit = 0;
  const view = new vega.View(vega.parse(compiled), { renderer: "none" });
  await view.runAsync();
  if (console.errors.length > 0) throw new Error(console.errors[0]);
  const svg = await view.toSVG();
  view.finalize();
  const text = caption.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const opened = svg.indexOf(">") + 1;
  // XML has no way to write these letters.
  return `${svg.slice(0, opened)}<desc>${text}</desc>${svg.slice(opened)}\n`
    .toWellFormed()
    .replace(/[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g, "\ufffd");
}

// Of each panel the `most` settings that are nearest to the one with which the page opens.
async function drawFigures(declared, most) {
  vega.textMetrics.width = widthOfText;
  const [figures, leftOut, taken] = [[], {}, new Set()];
  for (const panel of declared) {
    const settings = [...settingsOf(panel.controls, panel.rows)];
    settings.sort((a, b) => a.changes.length - b.changes.length);
    if (settings.length > most) leftOut[panel.id] = settings.length - most;
    for (const setting of settings.slice(0, most)) {
      const notes = [];
      const spec = specOf(panel.plot, setting.rows, notes, FIGURE_WIDTH, panel.cautions);
      if (spec.layer.length === 0) continue;
      const caption = captionOf(panel, setting, notes);
      const svg = await svgOf(spec, caption);
      figures.push({ name: fileNameOf(panel, setting.changes, taken), caption, svg });
    }
  }
  return JSON.stringify({ figures, leftOut });
}
