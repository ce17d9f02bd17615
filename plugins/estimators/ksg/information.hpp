// The KSG estimate of I(A; B | given) on plain columns.
#pragma once

#include <span>

#include "columns/inputs.hpp"
#include "neighbours/space.hpp"

namespace leaklab::ksg {

struct Sample {
  std::size_t rows = 0;
  columns::Variable a;
  columns::Variable b;
  columns::Variable given;
  columns::Table own_codes{};  // a subsample borrows these, and so would a copy of it
};

Sample subsample(const Sample& whole, std::span<const columns::Row> rows);

struct Method {
  std::size_t k = 3;
  int algorithm = 1;
  bool pointwise = false;
};

struct Information {
  double nats = 0;
  std::size_t rare_rows = 0;    // rows whose combination of categories has at most k rows
  std::vector<double> terms{};  // of each row, if the method asks for them
};

// Algorithm 2 holds only for two numeric sides with nothing given, and for rows that meet no tie.
// Everything else takes algorithm 1.
Information information(const Sample& sample, Method method, const neighbours::Workers& workers);

}  // namespace leaklab::ksg
