// The plots of a record, as SVG. Each is "" if there is nothing to draw.
#pragma once

#include <leaklab/output.hpp>

namespace leaklab::host {

struct Span {
  std::string label{};
  double value = unknown;  // a dot
  double low = unknown;    // with `high`, a bar
  double high = unknown;
  double reference = unknown;  // a ring
};

// One line for each, on an axis from 0. A `limit`, such as a budget, is a dashed line.
std::string span_plot(std::vector<Span> spans, const std::string& axis, double limit = unknown);

// Of two shares, on logarithmic axes, beside the diagonal.
std::string trade_off_plot(const Curve& curve);

// Each column's total variation, from the metrics of `fidelity` with that prefix.
std::string fidelity_plot(const std::vector<Metric>& metrics, const std::string& prefix = "");
inline constexpr auto fidelity_caption =
    "How far the release is from the real table (dot), and one real half from the other (ring).";

}  // namespace leaklab::host
