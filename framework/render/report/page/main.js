// Lays out the page. Each part adds nothing unless the results hold something for it.

const results = readResults(document.getElementById("results").textContent);
const declared = declarePanels(results);
addHeading(results, declared);
const under = (panel) => declared.filter((one) => one.under === panel.id);
const shown = declared.filter((one) => !one.under).map((one) => new Panel(one, under(one)));
for (const add of [addTables, addTroubles, addProvenance]) add(results);
const fitAll = () => Promise.all(shown.map((panel) => panel.fit()));
await fitAll();
addEventListener("resize", fitAll);
document.body.dataset.ready = "true";
