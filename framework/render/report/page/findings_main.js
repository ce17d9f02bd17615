// Lays out the page of one job that has no result file.

const text = document.getElementById("results").textContent;
const { heading, notices = [], findings = [] } = JSON.parse(text);
const warnings = distinct([...notices, ...findings.flatMap((one) => one.warnings)], unmarked);
const MOST_WARNINGS = 8;
if (warnings.length > MOST_WARNINGS) {
  warnings.splice(
    MOST_WARNINGS,
    Infinity,
    `and ${countText(warnings.length - MOST_WARNINGS)} more`,
  );
}
const title = findings.length > 0 ? "Estimates" : "Assessment";
document.title = `${title}: leaklab report`;
document
  .querySelector("header")
  .append(
    element("h1", {}, title),
    element("p", {}, heading),
    ...warnings.map((warning) => element("p", { className: "notice" }, warning)),
    element("nav"),
  );
const shown = panelsOfFindings(text).map((panel) => new Panel(panel, []));
const licences = JSON.parse(document.getElementById("licences").textContent);
document
  .querySelector("main")
  .append(folded("Licences of the plotting libraries", false, element("pre", {}, licences)));
const fitAll = () => Promise.all(shown.map((panel) => panel.fit()));
await fitAll();
addEventListener("resize", fitAll);
document.body.dataset.ready = "true";
