// Shows the answers of a private query.
#pragma once

#include <leaklab/evidence.hpp>

#include "ledger/amount.hpp"
#include "query/statistic.hpp"

namespace leaklab::cli {

struct QueryResult {
  std::string question;
  std::vector<std::string> groups;                  // none without --by
  std::vector<std::vector<query::Answer>> answers;  // by group
  bool listed = false;                              // JSON holds lists, however short
  ledger::Amount epsilon;
  Evidence evidence;  // of that epsilon
  std::optional<ledger::Amount> remaining;
  std::vector<std::string> notes;  // on the settings, never on the rows
};

void print_json(const QueryResult& result);
void print_text(const QueryResult& result);

}  // namespace leaklab::cli
