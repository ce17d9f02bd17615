// The parts of the page that are text: its heading, the tables, failures and provenance.

const MOST_TROUBLES = 100;
const TROUBLE_TITLES = { failed: "Failed", skipped: "Skipped", warned: "Warnings" };

// A report of several files has "spec", "spec.2" and so on.
function factsNamed(results, name) {
  return [...results.provenance].filter(([key, value]) => value && key.split(".")[0] === name);
}

// A secret that not all sources have is followed by those that do.
function secretsOf(summaries) {
  const sourcesOf = (rows) => distinct(rows, (one) => one.source.label);
  const all = sourcesOf(summaries).length;
  return [...groupBy(summaries, (one) => one.about)]
    .filter(([about]) => about)
    .map(([about, own]) => [about, sourcesOf(own)])
    .map(([about, own]) => (own.length < all ? `${about} in ${fewText(own, "source")}` : about));
}

function addHeading(results, plots = []) {
  const name =
    factsNamed(results, "name")
      .map(([, value]) => value)
      .join(", ") || "Results";
  document.title = `${name}: leaklab report`;
  const counts = [counted(results.cells, "cell"), counted(results.rows, "result row")];
  const secrets = secretsOf(results.summaries);
  const quantity = results.hasMechanism ? "leakage about" : "mutual information with";
  if (secrets.length > 0) counts.push(`${quantity} ${secrets.join("; ")}`);
  const texts = [...results.caveats, ...factsNamed(results, "notice").map(([, text]) => text)].map(
    withCommands,
  );
  const opening = results.provenance.get("opening_plot");
  if (opening && !plots.some((plot) => plot.id === opening)) {
    texts.push(`The spec opens on the plot "${opening}", for which these results hold nothing.`);
  }
  if (results.failed > 0) {
    const link = element("a", { href: "#troubles" }, counted(results.failed, "failed cell"));
    texts.push([link, ": what failed has no part in the plots and tables."]);
  }
  const notices = texts.map((text) => element("p", { className: "notice" }, text));
  document
    .querySelector("header")
    .append(
      element("h1", {}, name),
      element("p", {}, counts.join(" · ")),
      ...notices,
      element("nav"),
    );
}

function addTables({ tables }) {
  if (tables.length === 0) return;
  addSection(
    "tables",
    "Tables",
    tables.map(({ title, header, rows, keyColumns, notes }) =>
      folded(title, rows.length <= 12, table(header, rows, keyColumns), notes.map(note)),
    ),
  );
}

function troubleElement({ method, message, file, count, cells }) {
  const more = count - cells.length;
  return element(
    "div",
    { className: "trouble" },
    element("p", {}, element("strong", {}, method), `: ${message}`),
    folded(
      `${counted(count, "cell")}${file && ` in ${file}`}`,
      count <= 3,
      factList(cells),
      more > 0 && note(`and ${countText(more)} more, which \`leaklab export\` shows`),
    ),
  );
}

function addTroubles({ troubles }) {
  if (troubles.length === 0) return;
  const kinds = [...groupBy(troubles, (one) => one.status)].map(([status, all]) => {
    const more = all.length - MOST_TROUBLES;
    return folded(
      `${TROUBLE_TITLES[status]}: ${counted(all.length, "message")}`,
      status === "failed" || all.length <= 3,
      all.slice(0, MOST_TROUBLES).map(troubleElement),
      more > 0 && note(`and ${countText(more)} more, which \`leaklab export\` shows`),
    );
  });
  addSection("troubles", troubles[0].status === "failed" ? "Failed cells" : "Messages", kinds);
}

function addProvenance(results) {
  const specs = factsNamed(results, "spec");
  const elsewhere = /^(spec|name|notice)(\.|$)/;
  const facts = [...results.provenance].filter(([key, value]) => value && !elsewhere.test(key));
  const licences = JSON.parse(document.getElementById("licences").textContent);
  addSection(
    "provenance",
    "Spec and provenance",
    specs.map(([key, text]) => folded(key, specs.length === 1, element("pre", {}, text))),
    factList(facts),
    results.curvesLeftOut > 0 &&
      note(
        `To keep this page small, ${counted(results.curvesLeftOut, "curve")} stayed in the result file.`,
      ),
    folded("Licences of the plotting libraries", false, element("pre", {}, licences)),
  );
}
