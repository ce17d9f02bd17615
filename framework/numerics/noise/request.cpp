#include "noise/request.hpp"

namespace leaklab::noise {
namespace {

exact::Bounds bounds_of(const std::string& name, const BoundsByName& bounds) {
  const auto found = bounds.find(name);
  if (found == bounds.end()) {
    throw BadInput(R"("bounds" lacks the column ")" + name + "\": give [low, high] for each");
  }
  const std::vector<double>& ends = found->second;
  if (ends.size() != 2 || !exact::Bounds{ends[0], ends[1]}.usable()) {
    throw BadInput("the bounds of \"" + name + "\" must be [low, high], with low below high " +
                   "and both within ±1e100");
  }
  return {ends[0], ends[1]};
}

void refuse_if(bool contradiction, const char* message) {
  if (contradiction) throw BadInput(message);
}

}  // namespace

void Request::declare_relative(Parameters& parameters) {
  parameters.add("relative", relative, "Give the noise in each column's standard deviations");
}

void Request::declare_privacy(Parameters& parameters, const std::string& size_name) {
  parameters
      .add("epsilon", epsilon, "In place of `" + size_name + "`: the epsilon of the whole row")
      .positive();
  if (gaussian()) {
    parameters.add("delta", delta, "The delta of the claim; `epsilon` needs it")
        .positive()
        .below(1);
  } else {
    parameters.add("delta", delta, "The delta of the claim; 0 unless set").at_least(0).below(1);
  }
  declare_neighbours(parameters);
}

void Request::declare_neighbours(Parameters& parameters) {
  const std::string norm = gaussian() ? "L2" : "L1";
  parameters
      .add("sensitivity", sensitivity,
           "The " + norm + " distance between neighbouring rows; 1 unless set")
      .positive();
  parameters.add("bounds", bounds,
                 "In place of `sensitivity`: [low, high] by column. Values are clamped, and the "
                 "claim covers any two rows");
  const std::string usual = integer ? "1" : "a power of ten";
  parameters.add("grid", grid, "Spacing of the output under `bounds`; " + usual + " unless set")
      .positive();
}

void Request::check() const {
  refuse_if(epsilon && size, R"(set either "epsilon" or the size of the noise, not both)");
  refuse_if(epsilon && relative, R"("epsilon" fixes the noise, so it cannot be "relative")");
  refuse_if(epsilon && gaussian() && !delta,
            R"(Gaussian noise needs a "delta" with its "epsilon", such as 1e-6)");
  refuse_if(sensitivity && bounds, R"(set either "sensitivity" or "bounds", not both)");
  refuse_if(grid && !(bounds && on_grid()), R"("grid" needs "bounds" and "epsilon")");
  refuse_if(integer && relative, R"(integer noise cannot be "relative")");
  refuse_if(on_grid() && mean != 0, R"(noise under "epsilon" and "bounds" takes no "mean")");
}

Claim Request::outline_claim() const {
  if (family == Noise::Family::uniform) throw Skipped("bounded noise has no finite epsilon");
  if (gaussian() && !delta)
    throw Skipped("Gaussian noise has an epsilon only at a given \"delta\"");
  Claim claim;
  claim.epsilon = epsilon.value_or(unknown);
  claim.delta = delta.value_or(0);
  claim.exact = on_grid();
  claim.from_data = relative;
  if (!bounds) {
    claim.neighbours = gaussian() ? Claim::Neighbours::l2 : Claim::Neighbours::l1;
    claim.sensitivity = sensitivity.value_or(1);
  }
  return claim;
}

std::vector<Column> columns_of(FrameView data, const std::optional<BoundsByName>& bounds) {
  std::vector<Column> columns;
  for (const ColumnView column : data) columns.push_back({column.name(), column.type(), {}, 1});
  if (std::ranges::none_of(columns, &Column::numeric)) {
    throw BadInput("there is no numeric column; for categories use \"randomized_response\"");
  }
  if (!bounds) return columns;
  for (const auto& [name, ends] : *bounds) {
    const auto index = data.find(name);
    if (!index || data[*index].categorical()) {
      throw BadInput(R"("bounds" names ")" + name + "\", which is no numeric column of the data");
    }
  }
  for (Column& column : columns) {
    if (column.numeric()) column.bounds = bounds_of(column.name, *bounds);
  }
  return columns;
}

}  // namespace leaklab::noise
