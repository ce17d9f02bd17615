// Reads a table once, and folds its rows into the totals of each statistic, group by group.
#pragma once

#include <functional>
#include <unordered_map>

#include "query/condition.hpp"
#include "query/statistic.hpp"
#include "tables/stream_rows.hpp"

namespace leaklab::query {

// A statistic, and the rows that it is of.
struct Question {
  std::shared_ptr<const Statistic> statistic{};
  std::optional<std::string> column{};   // none, to count rows
  std::optional<double> unreadable = 0;  // stands in for a cell that is no number; none skips it
  std::vector<Condition> conditions{};
  std::vector<Grouping> by{};
  std::string origin{};  // starts a message about it

  std::size_t group_count() const;
};

// What the questions on one table share.
struct Survey {
  std::vector<Question> questions{};
  std::optional<std::string> user{};
  std::size_t max_rows = 1;  // of one user in one question, across all its groups
  tables::Format format{};
  bool multiline = false;

  // With each column that is named, once.
  tables::StreamOptions stream_options() const;
};

// Those of each key. Throws BadInput if two are one value in such a file.
std::vector<tables::Keys> groups_of(const Question& question, const tables::Format& format);

class Tally {
 public:
  // Reads the header alone. Throws BadInput.
  Tally(const Data& data, const Survey& survey);

  std::vector<std::string> warnings() const { return rows_.warnings(); }

  // No row can make it fail. `now_and_then` may throw to stop it.
  void read_rows(const std::function<void()>& now_and_then = {});

  // Group after group. A row counts in one group at most, so each gets the question's epsilon.
  std::vector<std::vector<Answer>> answer(std::size_t question, Random& random) const;

 private:
  // Its places count among the stream's columns.
  struct Counter {
    Question question;
    std::vector<tables::Keys> groups;
    std::vector<std::size_t> condition_places{};
    std::vector<std::size_t> key_places{};
    std::size_t value_place = 0;
    std::vector<std::int64_t> totals{};         // group after group
    std::vector<std::uint32_t> rows_by_user{};  // by the user's number
  };

  Tally(const Data& data, const Survey& survey, const tables::StreamOptions& options);

  std::optional<std::size_t> group_of_row(const Counter& counter) const;
  std::optional<double> value_of_row(const Counter& counter) const;
  bool admits_user(Counter& counter);

  tables::RowStream rows_;
  std::vector<Counter> counters_;
  std::optional<std::size_t> user_place_;
  std::size_t max_rows_;
  std::unordered_map<tables::Key, std::size_t, tables::Key::Hash> user_numbers_;
  std::optional<std::size_t> user_of_row_;  // once it is looked up
};

}  // namespace leaklab::query
