// The parts of the page that are text: its heading, the tables, failures and provenance.

const MOST_TROUBLES = 100;
const TROUBLE_TITLES = { failed: "Failed", skipped: "Skipped", warned: "Warnings" };

// A report of several files has "spec", "spec.2" and so on.
function factsNamed(results, name) {
  return [...results.provenance].filter(([key, value]) => value && key.split(".")[0] === name);
}

function addHeading(results) {
  const name =
    factsNamed(results, "name")
      .map(([, value]) => value)
      .join(", ") || "Results";
  document.title = `${name}: leaklab report`;
  const counts = [counted(results.cells, "cell"), counted(results.rows, "result row")];
  if (results.failed > 0) counts.push(counted(results.failed, "failed cell"));
  const secrets = distinct(results.summaries, (one) => one.about).filter(Boolean);
  if (secrets.length > 0) counts.push(`leakage about ${secrets.join("; ")}`);
  const notices = [...results.caveats, ...factsNamed(results, "notice").map(([, text]) => text)].map(
    (text) => element("p", { className: "notice" }, text),
  );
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

function addTroubles({ troubles }) {
  if (troubles.length === 0) return;
  const kinds = [...groupBy(troubles, ([status]) => status)].map(([status, all]) => {
    const rows = all.slice(0, MOST_TROUBLES).map((trouble) => trouble.slice(1));
    const more = all.length - rows.length;
    return folded(
      `${TROUBLE_TITLES[status]}: ${counted(all.length, "message")}`,
      status === "failed" || all.length <= 3,
      table(["cells", "method", "message", "first in"], rows),
      more > 0 && note(`and ${countText(more)} more, which \`leaklab export\` shows`),
    );
  });
  addSection("troubles", troubles[0][0] === "failed" ? "Failed cells" : "Messages", kinds);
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
    table(null, facts),
    results.curvesLeftOut > 0 &&
      note(
        `To keep this page small, ${counted(results.curvesLeftOut, "curve")} stayed in the result file.`,
      ),
    folded("Licences of the plotting libraries", false, element("pre", {}, licences)),
  );
}
