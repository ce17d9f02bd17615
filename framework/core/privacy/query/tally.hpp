// Reads a table once and folds its rows into a statistic's totals, group by group.
#pragma once

#include <unordered_map>

#include "query/statistic.hpp"
#include "system/monitor.hpp"
#include "tables/cell.hpp"
#include "tables/stream_rows.hpp"

namespace leaklab::query {

// A test on one cell of a row, such as "age>=40".
class Condition {
 public:
  // Takes COL=TEXT, COL!=TEXT, or <, <=, > or >= with a number or date. Throws BadInput.
  explicit Condition(const std::string& text);

  const std::string& column() const { return column_; }
  bool names_date() const;

  // Reads the typed value as the cells of such a file are read. Call it before `holds`.
  void adopt(const tables::Format& format);

  // A cell that is no number or date fails every test of order.
  bool holds(const tables::Cell& cell) const;

 private:
  std::string column_;
  std::string typed_;
  tables::Key threshold_;
  tables::Keys wanted_{{}, {}};
  bool if_less_ = false;
  bool if_equal_ = false;
  bool if_greater_ = false;
};

struct Selection {
  std::optional<std::string> column{};   // none, to count rows
  std::optional<double> unreadable = 0;  // stands in for a cell that is no number; none skips it
  std::vector<Condition> conditions{};
  std::optional<std::string> by{};
  std::vector<std::string> groups{};
  std::optional<std::string> user{};
  std::size_t max_rows = 1;  // of one user, across all groups
  tables::Format format{};
  bool multiline = false;
};

class Tally {
 public:
  // Reads the header alone. Throws BadInput. The statistic must outlive the tally.
  Tally(const Data& data, Selection selection, const Statistic& statistic);

  // No row can make it fail. `now_and_then` may throw to stop it.
  void read_rows(const std::function<void()>& now_and_then = {});

  // Group after group. A row counts in one group at most, so each gets the whole epsilon.
  std::vector<std::vector<Answer>> answer(Random& random) const;

 private:
  bool meets_conditions() const;
  std::optional<std::size_t> group_of_row() const;
  std::optional<double> value_of_row() const;
  bool admits_user();

  Selection selection_;
  std::size_t by_position_ = selection_.conditions.size();  // among the stream's columns
  std::size_t user_position_ = by_position_ + (selection_.by ? 1 : 0);
  std::size_t value_position_ = user_position_ + (selection_.user ? 1 : 0);
  const Statistic& statistic_;
  tables::RowStream rows_;
  tables::Keys groups_;
  std::unordered_map<tables::Key, std::size_t, tables::Key::Hash> rows_by_user_;
  std::vector<std::vector<std::int64_t>> totals_;
};

// The job of Session::query.
QueryResult ask(const QueryRequest& request, host::Monitor& monitor);

}  // namespace leaklab::query
