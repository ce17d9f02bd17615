// What accuracy costs: each estimator's error against the rows and the time that it takes.

// A point for each estimator and size, pooled over the tasks that gave a number.
function pooledErrors(rows) {
  const tasksAt = new Map(
    [...groupBy(rows, (one) => one.samples)].map(([samples, own]) => [
      samples,
      distinct(own, (one) => one.task).length,
    ]),
  );
  const done = rows.filter((one) => one.repeats > 0);
  return groupsOf(done, (one) => one.method)
    .flatMap((own) => groupsOf(own, (one) => one.samples))
    .map((tasks) => {
      const { method, samples, unit } = tasks[0];
      const error = Math.sqrt(average(tasks, (one) => one.rmse ** 2));
      const seconds = average(tasks, (one) => one.seconds);
      const all = tasksAt.get(samples);
      const lostRepeats = tasks.reduce((sum, one) => sum + one.missing, 0);
      const tip = {
        estimator: method.name,
        rows: countText(samples),
        RMSE: `${numberText(error)} ${unit}`,
        seconds: numberText(seconds),
        tasks: `${countText(tasks.length)} of ${countText(all)}`,
        ...(lostRepeats > 0 && { missing: counted(lostRepeats, "repeat") }),
      };
      const partial = tasks.length < all || lostRepeats > 0;
      return { series: method.name, samples, seconds, error, tasks: tasks.length, partial, tip };
    });
}

// Logarithmic or from zero, so that a small difference never fills the plot.
function ratioScale(values) {
  const scale = fittingScale(values, 4);
  return scale.type ? scale : { domain: [0, 1.15 * extent([0, ...values])[1] || 1], padding: 0 };
}

function errorPlot(field, title, order) {
  return (shown, notes) => {
    const finite = finiteOnes(pooledErrors(shown), (one) => isFinite(one.error), notes);
    const points = thinned(finite, notes);
    const partial = distinct(
      points.filter((point) => point.partial),
      (point) => point.series,
    );
    if (partial.length > 0) {
      notes.push(
        `Tasks or repeats are missing from ${partial.join(", ")}, whose error leaves them out; ` +
          "the tooltips give their number.",
      );
    } else if (distinct(points, (point) => point.tasks).length > 1) {
      notes.push("The points do not all cover the same tasks; the tooltips give their number.");
    }
    const x = axis(field, title, ratioScale(points.map((point) => point[field])));
    const y = axis(
      "error",
      withUnit("root mean squared error", shown[0].unit),
      ratioScale(points.map((point) => point.error)),
    );
    const style = seriesStyle(points, "estimator", order);
    const joined = distinct(points, (point) => point.samples).length > 1 ? points : [];
    return {
      height: 280,
      layer: [
        keyed(
          lines(joined, { x, y, color: style.color, order: { field: "samples" } }),
          "one estimator at each sample size",
        ),
        dots(points, { x, y, ...style }),
      ],
    };
  };
}

function addErrors(results) {
  const answered = new Set(
    results.estimates.filter((one) => one.repeats > 0).map((one) => one.task),
  );
  const rows = results.estimates.filter((one) => hasTruth(one) && answered.has(one.task));
  const order = estimatorNames(results);
  const controls = [BY_QUANTITY, orAll(BY_SOURCE), orAll(BY_MECHANISM)];
  const sizes = distinct(rows, (one) => one.samples).length;
  if (sizes > 1) {
    addPanel({
      id: "error-rows",
      title: "Error against rows",
      rows,
      controls,
      caption: "The root mean squared error over the repeats of the chosen tasks.",
      plot: errorPlot("samples", "sample size n (rows)", order),
    });
  }
  if (sizes > 1 || distinct(rows, (one) => one.method).length > 1) {
    addPanel({
      id: "error-time",
      title: "Error against time",
      rows,
      controls,
      caption: "Lower left is better.",
      plot: errorPlot("seconds", "time for one estimate (seconds)", order),
    });
  }
}
