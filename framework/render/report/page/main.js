// Lays out the page. Each part adds nothing unless the results hold something for it.

const results = readResults(document.getElementById("results").textContent);
addHeading(results);
for (const panel of declarePanels(results)) new Panel(panel);
for (const add of [addTables, addTroubles, addProvenance]) add(results);
await Promise.all(drawings);
document.body.dataset.ready = "true";
