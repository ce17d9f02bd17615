// Lays out the page. Each part adds nothing unless the results hold something for it.

const results = readResults(document.getElementById("results").textContent);
for (const add of [
  addHeading,
  addPrivacy,
  addFrontier,
  addEstimates,
  addAgainstTruth,
  addHeatMap,
  addErrors,
  addSweeps,
  addCurves,
  addTables,
  addTroubles,
  addProvenance,
]) {
  add(results);
}
await Promise.all(drawings);
document.body.dataset.ready = "true";
