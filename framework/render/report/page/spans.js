// A plot with a line for each of some numbers: a dot, its interval, and a ring to compare it with.

// An interval with no upper end is drawn to a little beyond all else.
function closedSpans(spans) {
  const ceiling = 1.1 * extent([0, ...spans.flatMap((span) => [span.x, span.low, span.high])])[1];
  return spans.map((span) => ({
    ...span,
    low: isFinite(span.low) ? span.low : null,
    high: Math.min(span.high, ceiling),
  }));
}

// A span is {row, series, x, low, high, ring, tip}. `words` has the `title` of the axis, what the
// key calls the `series`, the `interval` and the `ring`, and perhaps the `order` of the series.
function plotSpans(spans, words) {
  const points = closedSpans(spans);
  const names = distinct(points, (point) => point.series);
  const x = (field) => axis(field, words.title, { zero: true, padding: 8 });
  const y = rowAxis(distinct(points, (point) => point.row));
  const { color, shape } = seriesStyle(points, words.series, words.order);
  const place = { y };
  if (names.length > 1) {
    // The series of one name stand together, above a line of the grid.
    Object.assign(y.scale, { type: "band", paddingInner: 0.3, paddingOuter: 0.15 });
    Object.assign(y.axis, { bandPosition: 1.2, gridColor: "#c3c9d2" });
    place.yOffset = { field: "series", type: "nominal", scale: { domain: names } };
  }
  const interval = { x: x("low"), x2: { field: "high" }, ...place, color };
  const ring = { shape: "circle", color: GUIDE, strokeWidth: 1.3 };
  const ringed = points.filter((point) => isFinite(point.ring));
  const ringMark = { type: "point", size: 130, opacity: 1, tooltip: TIP, ...ring };
  return {
    height: y.scale.domain.length * (16 * names.length + 14),
    layer: [
      keyed(bars(points, { strokeWidth: 2.5 }, interval), words.interval),
      keyed(layer(ringed, ringMark, { x: x("ring"), ...place }), words.ring, ring),
      dots(points, { x: x("x"), ...place, color, shape }),
    ],
  };
}
