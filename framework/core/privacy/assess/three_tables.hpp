// Reads the tables of an assessment, so that they agree in names, types and spellings.
#pragma once

#include <leaklab/assess.hpp>
#include <leaklab/context.hpp>

namespace leaklab::host {

// Gaps have marks. The original and the control have the released columns, and any other secret.
struct ThreeTables {
  Frame original;
  Frame released;
  Frame control;  // has no columns if there is none
  std::vector<std::string> secret;
  std::vector<std::string> known;
  std::string target;
};

// Throws BadInput.
ThreeTables read_three_tables(const AssessRequest& request, Context& context);

}  // namespace leaklab::host
