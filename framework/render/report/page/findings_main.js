// Lays out the page of one job that has no result file.

const text = document.getElementById("results").textContent;
const data = JSON.parse(text);
const { heading, findings = [] } = data;
const warnings = ["These figures come from the real rows, and are not private.", ...cautionsOf(data)];
const title = findings.length > 0 ? "Estimates" : "Assessment";
document.title = `${title}: leaklab report`;
document
  .querySelector("header")
  .append(
    element("h1", {}, title),
    element("p", {}, heading),
    ...warnings.map((warning) => element("p", { className: "notice" }, withCommands(warning))),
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
