// A statistic of a table under differential privacy, and the ledger that keeps its budget.
#pragma once

#include <leaklab/amount.hpp>
#include <leaklab/data.hpp>
#include <leaklab/observer.hpp>
#include <leaklab/value.hpp>

#include <filesystem>
#include <optional>
#include <stdexcept>

namespace leaklab {

struct QueryRequest {
  enum class Statistic : std::uint8_t { count, histogram, sum, mean, variance, quantile };

  Data data;
  Statistic statistic = Statistic::count;
  std::optional<std::string> column{};
  std::optional<std::pair<double, double>> bounds{};  // to clamp to; never taken from the data
  Amount epsilon{};                                   // what this query spends
  std::vector<double> edges{};                        // of a histogram's bins
  std::vector<double> q{};                            // the quantiles; 0.5 by default
  std::optional<double> grid{};                       // the spacing of a quantile's values
  // What a cell that is no number counts as, before clamping: 0 by default; `unknown` skips it.
  std::optional<double> unreadable{};
  std::vector<std::string> where{};  // conditions such as "age>=40"
  std::optional<std::string> by{};   // an answer for each of `groups` in this column
  std::vector<std::string> groups{};
  std::optional<std::string> user{};  // protects the person that this column names
  std::optional<std::size_t> max_rows{};
  std::optional<std::filesystem::path> ledger{};
  std::optional<Amount> budget{};  // the total that a new ledger allows
  bool multiline = false;          // quoted cells may hold line breaks; safe only if all are closed
  Settings reading{};              // the keys on format in docs/data-files.md
};

struct QueryResult {
  // The interval holds the answer without noise, at least 95 times in 100.
  struct Answer {
    std::string label;
    double value = 0;
    double low = 0;
    double high = 0;
  };

  std::string question;
  std::vector<std::string> groups;           // none without `by`
  std::vector<std::vector<Answer>> answers;  // by group
  bool listed = false;                       // the question is of a kind with several answers
  Amount epsilon;
  Evidence evidence;  // of that epsilon
  std::optional<Amount> remaining;
  std::vector<std::string> notes;  // on the settings, never on the rows
  Messages warnings{};
};

struct Ledger {
  struct Entry {
    Amount epsilon;
    std::string time;
    std::string query;
  };

  Amount budget;
  std::vector<Entry> entries;

  Amount spent() const {
    Amount total;
    for (const Entry& entry : entries) total = total + entry.epsilon;
    return total;
  }
  Amount remaining() const { return budget - spent(); }
};

// The ledger has too little left. Nothing was charged, and no row was read.
struct OverBudget : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace leaklab
