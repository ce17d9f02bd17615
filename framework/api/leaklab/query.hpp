// Statistics of a table under differential privacy, and the ledger that keeps their budget.
#pragma once

#include <leaklab/amount.hpp>
#include <leaklab/data.hpp>
#include <leaklab/observer.hpp>
#include <leaklab/value.hpp>

#include <filesystem>
#include <optional>
#include <stdexcept>

namespace leaklab {

// A column to group by, and the values in it that get an answer.
struct Grouping {
  std::string column;
  std::vector<std::string> groups;
};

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
  std::vector<std::string> where{};  // conditions such as "age>=40" and "race in 1,2"
  std::optional<std::string> by{};   // an answer for each of `groups` in this column
  std::vector<std::string> groups{};
  std::optional<std::string> user{};  // protects the person that this column names
  std::optional<std::size_t> max_rows{};
  std::optional<std::filesystem::path> ledger{};
  std::optional<Amount> budget{};  // the total that a new ledger allows
  bool multiline = false;          // quoted cells may hold line breaks; safe only if all are closed
  Settings reading{};              // the keys on format in docs/data-files.md
  std::vector<Grouping> then_by{};  // keys after `by`; each combination of groups gets an answer
};

// Statistics that share one epsilon, one charge and one pass over the table. A member means what it
// does in a QueryRequest.
struct QueryPlan {
  struct Item {
    QueryRequest::Statistic statistic = QueryRequest::Statistic::count;
    std::optional<std::string> column{};
    std::optional<std::pair<double, double>> bounds{};
    std::vector<double> edges{};
    std::vector<double> q{};
    std::optional<double> grid{};
    std::optional<double> unreadable{};
    std::vector<std::string> where{};
    std::vector<Grouping> by{};
    double weight = 1;  // its share of the epsilon is in proportion to this
    std::string name{};
    std::string origin{};  // such as "plan.toml:12", to start a message about it
  };

  Data data;
  std::vector<Item> statistics{};
  Amount epsilon{};
  std::optional<std::string> user{};
  std::optional<std::size_t> max_rows{};  // of one person, in each statistic
  std::optional<std::filesystem::path> ledger{};
  std::optional<Amount> budget{};
  bool multiline = false;
  Settings reading{};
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
  std::vector<std::string> groups;           // none without `by`; of several keys, as in "F, low"
  std::vector<std::vector<Answer>> answers;  // by group
  bool listed = false;                       // the question is of a kind with several answers
  Amount epsilon;
  Evidence evidence;  // of that epsilon
  std::optional<Amount> remaining;
  std::vector<std::string> notes;  // on the settings, never on the rows
  Messages warnings{};
  std::vector<Grouping> by{};  // the groups are their combinations; the last key runs fastest
  std::string name{};          // in a plan
};

struct QueryPlanResult {
  std::vector<QueryResult> statistics;  // each with its share of the epsilon
  Amount epsilon;
  Evidence evidence;
  std::optional<Amount> remaining;
  Messages warnings{};
};

// What a query would do, from its settings, the table's header and the ledger.
struct QueryPreview {
  // What the noise does to an answer, alike in every group.
  struct Error {
    enum class Scale : std::uint8_t {
      value,       // in the answer's own unit, and exact
      value_by_n,  // likewise once divided by the group's rows, to first order
      ranks        // how many rows lie between the answer and the true quantile
    };

    std::string label;
    Scale scale = Scale::value;
    double expected = 0;  // the mean absolute error, of values spread evenly between the bounds
    double within = 0;    // holds it at least 95 times in 100, of any values
  };

  struct Item {
    std::string name;
    std::string question;
    Amount epsilon;
    std::size_t answers = 0;
    std::vector<Error> errors;
    std::vector<std::string> notes;
  };

  struct Column {
    std::string name;          // as it was typed
    std::size_t position = 0;  // from 1
  };

  // What does not apply, or was not looked at, is empty.
  struct Reading {
    std::string data;
    std::string format;
    std::string delimiter{};
    std::string encoding{};
    std::optional<std::size_t> header_line{};
    std::vector<Column> columns{};
    std::vector<std::string> notes{};
  };

  Reading reading;
  std::vector<Item> statistics;
  Amount epsilon;
  std::optional<Amount> available{};  // in the ledger, before this query

  bool fits() const { return !available || epsilon <= *available; }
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
