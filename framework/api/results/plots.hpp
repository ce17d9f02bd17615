// The names of a report's plots, which a spec's [report] chooses from.
#pragma once

#include <string>
#include <vector>

namespace leaklab::host {

// The ids of the panels in render/report/page; a test holds the two together.
inline std::vector<std::string> plot_names() {
  return {
      "frontier",
      "ranking",
      "laws",
      "belief",
      "audit",
      "utility-by-budget",
      "trade-offs",
      "estimates",
      "truth",
      "tasks",
      "error-rows",
      "error-time",
      "risks",
      "fidelity",
      "fidelity-columns",
      "sweeps",
      "estimate-by-epoch",
      "utility-by-epoch",
      "curves",
  };
}

}  // namespace leaklab::host
