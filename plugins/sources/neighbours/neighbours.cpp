// Two tables that differ by one row, and a query. S is a fair coin that picks the table, and X is
// the exact answer on it, so I(S;X) is ln 2 if the answers differ and 0 if not. Unless told, it
// takes the row that moves the answer most; that is the worst case for this table, not for all.
#include <leaklab/plugin.hpp>

#include <numbers>

namespace {

using namespace leaklab;
using Numbers = std::vector<double>;

constexpr double top_income = 100000;

// Whole incomes around a median of 30,000, the same in every run.
Numbers generated_incomes(std::size_t count) {
  Random random(1);
  Numbers incomes(count);
  for (double& income : incomes) {
    income = std::min(top_income, std::round(30000 * std::exp(0.6 * random.normal())));
  }
  return incomes;
}

// All that the answers depend on.
struct Totals {
  double rows = 0;
  double sum = 0;
  Numbers bins;
};

class Neighbours {
 public:
  static constexpr auto name = "neighbours";
  static constexpr auto summary = "A query's exact answer on a table, with or without one row";

  void declare(Parameters& parameters) {
    parameters.add("path", path_, "The table's file; generated incomes unless set").path();
    parameters.add("column", column_, "The file's numeric column to ask about");
    parameters.add("rows", rows_, "How many incomes to generate; 1000 unless set").at_most(1e7);
    parameters.add("change", change_, "What makes the neighbour").one_of({"add", "remove"});
    parameters.add("value", value_, "Of the row that changes; the most telling unless set");
    parameters.add("query", query_, "The question").one_of({"count", "histogram", "sum", "mean"});
    parameters.add("bounds", bounds_,
                   "[low, high]: a count takes low <= value < high; a sum or mean clamps to them");
    parameters.add("edges", edges_, "Of a histogram's bins, each with its lower edge");
    parameters.add("answers", answers_, "How many times the query is asked")
        .at_least(1)
        .at_most(1000);
  }

  void start(Context& context) {
    set_limits();
    const Numbers table = path_ ? read_column(context) : generated_incomes(rows_.value_or(1000));
    Totals totals{0, 0, Numbers(limits_.size() - 1)};
    for (const double value : table) count_in(totals, value, 1);
    answers_of_[0] = answer(totals);
    double widest = -1;
    for (const double value : candidates(table)) {
      Totals changed = totals;
      count_in(changed, value, change_ == "add" ? 1 : -1);
      const Numbers other = answer(changed);
      double gap = 0;
      for (std::size_t i = 0; i < other.size(); ++i) gap += std::abs(other[i] - answers_of_[0][i]);
      if (gap <= widest) continue;
      widest = gap;
      answers_of_[1] = other;
    }
    if (widest < 0) throw BadInput("the table has no such row to remove");
  }

  void draw(std::size_t rows, const SampleBuilder& sample, Context& context) const {
    const auto tables = sample.secret.add_categorical("table", rows, {"original", "neighbour"});
    for (double& table : tables) table = static_cast<double>(context.random().below(2));
    write_answers(tables, sample.data);
  }

  void draw_given(FrameView secret, const FrameBuilder& data, Context& /*context*/) const {
    if (secret.columns() != 1) throw BadInput("the secret must be one column");
    write_answers(secret[0].values(), data);
  }

  double information() const { return answers_of_[0] == answers_of_[1] ? 0 : std::numbers::ln2; }

  Atoms atoms() const {
    Atoms law{{}, {}, {0.5, 0.5}};
    law.secret.add("table", {0, 1}, ColumnType::categorical, {"original", "neighbour"});
    write_answers(law.secret[0].values(), law.data.builder());
    return law;
  }

 private:
  bool counts() const { return query_ == "count" || query_ == "histogram"; }

  void set_limits() {
    if (path_.has_value() != column_.has_value() || (path_ && rows_)) {
      throw BadInput(R"(give "path" and "column" for a file, or "rows" for generated incomes)");
    }
    if ((query_ == "histogram") != edges_.has_value() || (edges_ && bounds_)) {
      throw BadInput(R"(a histogram takes "edges", and the other queries take "bounds")");
    }
    if (path_ && !counts() && !bounds_) throw BadInput("a " + query_ + " needs \"bounds\"");
    const Numbers usual{counts() ? -HUGE_VAL : 0, counts() ? HUGE_VAL : top_income};
    limits_ = edges_.value_or(bounds_.value_or(usual));
    const bool rising = std::ranges::adjacent_find(limits_, std::greater_equal()) == limits_.end();
    if (!rising || limits_.size() < 2 || (bounds_ && limits_.size() > 2)) {
      throw BadInput(R"("bounds" are two rising numbers, and "edges" two or more)");
    }
  }

  Numbers read_column(Context& context) const {
    const std::string column = column_.value_or("");
    const Frame table = context.read_table(path_.value_or(""), {{"columns", std::vector{column}}});
    if (table[0].categorical()) throw BadInput("column \"" + column + "\" is not numeric");
    return {table[0].values().begin(), table[0].values().end()};
  }

  Numbers candidates(const Numbers& table) const {
    if (change_ == "add") return value_ ? Numbers{*value_} : limits_;
    if (!value_) return table;
    return std::ranges::count(table, *value_) > 0 ? Numbers{*value_} : Numbers{};
  }

  void count_in(Totals& totals, double value, double weight) const {
    totals.rows += weight;
    if (!counts()) {
      totals.sum += weight * std::clamp(value, limits_.front(), limits_.back());
    } else if (limits_.front() <= value && value < limits_.back()) {
      totals.bins[std::ranges::upper_bound(limits_, value) - limits_.begin() - 1] += weight;
    }
  }

  Numbers answer(const Totals& totals) const {
    if (counts()) return totals.bins;
    if (query_ == "sum") return {totals.sum};
    // An error on an empty table would itself tell the tables apart.
    return {totals.rows == 0 ? std::midpoint(limits_[0], limits_[1]) : totals.sum / totals.rows};
  }

  void write_answers(std::span<const double> tables, const FrameBuilder& data) const {
    const std::size_t width = answers_of_[0].size();
    const auto type = counts() ? ColumnType::integer : ColumnType::continuous;
    for (std::size_t i = 0; i < answers_ * width; ++i) {
      const std::string number = answers_ * width == 1 ? "" : std::to_string(i + 1);
      const auto values = data.add(query_ + number, tables.size(), type);
      for (std::size_t row = 0; row < values.size(); ++row) {
        values[row] = answers_of_[tables[row] == 0 ? 0 : 1][i % width];
      }
    }
  }

  std::optional<std::string> path_;
  std::optional<std::string> column_;
  std::optional<std::size_t> rows_;
  std::string change_ = "add";
  std::optional<double> value_;
  std::string query_ = "count";
  std::optional<Numbers> bounds_;
  std::optional<Numbers> edges_;
  std::size_t answers_ = 1;

  Numbers limits_;  // the edges, or the bounds
  std::array<Numbers, 2> answers_of_;
};

}  // namespace

LEAKLAB_SOURCE(Neighbours)
