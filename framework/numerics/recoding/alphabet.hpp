// The rows of a fit as a small table of probabilities, and what a channel does to it.
#pragma once

#include <leaklab/context.hpp>
#include <leaklab/parameters.hpp>

#include "linear/matrix.hpp"
#include "recoding/state.hpp"

namespace leaklab::recoding {

using linear::Matrix;

// Each box of the data is one symbol.
struct Alphabet {
  Partition partition;
  Matrix joint;  // [symbol][secret]
  std::vector<double> symbols;
  std::vector<double> secrets;
  double rows = 0;
  bool continuous_secret = false;
};

// Says so when the data or the secret have more values than are told apart.
Alphabet alphabet_of(FrameView secret, FrameView data, std::size_t most_symbols,
                     const Context& context);

struct Assessment {
  double leakage = 0;
  double utility = 0;
  double guarded = 0;  // the leakage that as many new rows may show
};

// `margin` counts standard errors. At 0, the rows of the fit are taken for the law itself.
Assessment assess(const Alphabet& alphabet, const Channel& channel, double margin);

void declare_margin(Parameters& parameters, double& margin);

// A number about the rows of the fit. The channel was chosen on them, so it bounds nothing.
Metric metric_of_fit(std::string name, double value, std::string unit);

// As the metrics `leakage` and `utility`. Warns if nothing is kept.
void report(const Assessment& assessment, const Context& context);

}  // namespace leaklab::recoding
