// All checks and the charge come before the first row is read, so that no message, status or
// refusal depends on the rows.
#include "shell/table_flags.hpp"
#include "digest/digest.hpp"
#include "evidence/words.hpp"
#include "ledger/ledger.hpp"
#include "printing.hpp"
#include "query/tally.hpp"
#include "text/text.hpp"

namespace leaklab::cli {
namespace {

using ledger::Amount;
using Text = std::optional<std::string>;

double number_from(const std::string& text, const std::string& flag) {
  double number = 0;
  try {
    read_into(text, number);
  } catch (const BadInput& error) {
    throw BadInput(flag + " " + error.what());
  }
  return number;
}

// A list may be typed with commas, as several words, or both.
std::vector<std::string> items_of(const std::vector<std::string>& words) {
  std::vector<std::string> items;
  for (const std::string& word : words) {
    for (const std::string& item : split_list(word)) items.push_back(item);
  }
  return items;
}

std::vector<double> numbers_of(const std::vector<std::string>& words, const std::string& flag) {
  std::vector<double> numbers;
  for (const std::string& item : items_of(words)) {
    const bool infinite = item == "inf" || item == "-inf";
    numbers.push_back(infinite ? std::stod(item) : number_from(item, flag));
  }
  return numbers;
}

exact::Bounds bounds_from(const std::string& text) {
  const std::size_t colon = text.find(':');
  if (colon != std::string::npos) {
    const exact::Bounds bounds{number_from(text.substr(0, colon), "LO"),
                               number_from(text.substr(colon + 1), "HI")};
    if (bounds.usable()) return bounds;
  }
  throw BadInput("must be LO:HI, with LO below HI and both within ±1e100, not \"" + text + "\"");
}

void need(bool holds, const std::string& message) {
  if (!holds) throw BadInput(message);
}

class QueryCommand : public Command {
 public:
  std::string summary() const override {
    return "Answer a question about a table with differential privacy";
  }

  void declare(Options& options) override {
    const auto parsed = [&](const char* name, const char* placeholder, const char* help,
                            const std::function<void(const std::string&)>& assign) -> Option& {
      return options.add({name, placeholder, help, Option::Takes::one, false, false, assign});
    };
    options.positional("DATA", file_, "A data file, or - for standard input").required();
    options.flag("count", count_, "Count the rows");
    options.value("histogram", "COL", columns_["histogram"], "Count a column's values by --edges");
    options.value("sum", "COL", columns_["sum"], "The sum of a column");
    options.value("mean", "COL", columns_["mean"], "The mean of a column");
    options.value("variance", "COL", columns_["variance"], "The variance of a column");
    options.value("quantile", "COL", columns_["quantile"], "The quantiles --q of a column");
    options.value("edges", "LIST", edges_, "Of the bins; values beyond them are not counted")
        .several();
    options.value("q", "LIST", levels_, "From 0 to 1, sharing the epsilon; 0.5 by default")
        .several();
    options.value("grid", "STEP", grid_, "Spacing of the values that a quantile can take");
    parsed("bounds", "LO:HI", "Clamp values to these; never take them from the data",
           [this](const std::string& text) { bounds_ = bounds_from(text); });
    options.value("unreadable", "VALUE|skip", unreadable_,
                  "What a cell that is no number counts as, before clamping; 0 by default");
    options.value("where", "TEST", conditions_,
                  "Only rows with COL=TEXT, COL>=NUMBER and the like");
    options.value("by", "COL", selection_.by, "Answer for each of --groups in this column");
    options.value("groups", "LIST", groups_, "The groups; other rows are left out").several();
    options.value("user", "COL", selection_.user, "Protect the person that this column names");
    options.value("max-rows", "K", max_rows_, "Use each person's first K rows");
    parsed("epsilon", "E", "What this query spends", [this](const std::string& text) {
      epsilon_ = Amount::parse(text);
    }).required();
    options.value("ledger", "FILE", ledger_, "Charge the query to this ledger");
    parsed("budget", "E", "The total that a new ledger allows",
           [this](const std::string& text) { budget_ = Amount::parse(text); });
    options.flag("json", json_, "Print JSON");
    options.flag("multiline", selection_.multiline,
                 "Let quoted cells hold line breaks; safe only if every quote is closed");
    declare_format_flags(options, format_);
  }

  int run(Session& /*session*/) override {
    const std::string kind = chosen_kind();
    check_flags(kind);
    complete_selection();
    const std::unique_ptr<query::Statistic> statistic = make_statistic(kind);
    query::Tally tally(file_, selection_, *statistic);

    const bool listed = selection_.by || kind == "histogram" || items_of(levels_).size() > 1;
    const Evidence proof =
        host::proof_for(selection_.user ? Evidence::Unit::person : Evidence::Unit::row, file_);
    QueryResult result{question(kind), selection_.groups, {}, listed, epsilon_, proof, {}, notes()};
    if (ledger_) result.remaining = ledger::charge(*ledger_, budget_, epsilon_, result.question);
    if (selection_.multiline) {
      warn("with --multiline, the guarantee holds only if every quote in the file is closed");
    }
    tally.read_rows();
    Random random = host::secure_stream();
    result.answers = tally.answer(random);
    json_ ? print_json(result) : print_text(result);
    return exit_done;
  }

 private:
  std::string chosen_kind() {
    std::vector<std::string> kinds(count_ ? 1 : 0, "count");
    for (const auto& [kind, column] : columns_) {
      if (!column) continue;
      kinds.push_back(kind);
      selection_.column = column;
    }
    need(kinds.size() == 1,
         "give one of --count, --histogram, --sum, --mean, --variance and --quantile");
    return kinds.front();
  }

  void check_flags(const std::string& kind) const {
    need(bounds_ || count_ || kind == "histogram",
         "--" + kind + " needs --bounds LO:HI, chosen without looking at the data");
    need(!count_ || !(bounds_ || unreadable_), "--count takes no --bounds or --unreadable");
    need(edges_.empty() == (kind != "histogram"), "--histogram and --edges go together");
    need(kind == "quantile" || (levels_.empty() && !grid_), "--q and --grid go with --quantile");
    need(selection_.by.has_value() != items_of(groups_).empty(),
         "--by and --groups go together: groups found in the data would give rows away");
    need(selection_.user.has_value() == max_rows_.has_value(), "--user and --max-rows go together");
    need(!max_rows_ || (*max_rows_ >= 1 && *max_rows_ <= 1'000'000),
         "--max-rows must be from 1 to 1000000");
    need(ledger_ || !budget_, "--budget needs --ledger FILE");
    need(!ledger_ || !ledger_->empty(), "--ledger needs a file name");
  }

  void complete_selection() {
    for (const std::string& condition : conditions_) selection_.conditions.emplace_back(condition);
    selection_.groups = items_of(groups_);
    selection_.max_rows = max_rows_.value_or(1);
    selection_.format = tables::format_from(format_);
    if (unreadable_ == "skip") {
      selection_.unreadable.reset();
    } else if (unreadable_) {
      selection_.unreadable = number_from(*unreadable_, "--unreadable, unless it is skip,");
    }
  }

  std::unique_ptr<query::Statistic> make_statistic(const std::string& kind) const {
    const query::Privacy privacy{epsilon_.rounded_down(), static_cast<double>(selection_.max_rows)};
    if (kind == "count") return query::make_count(privacy);
    if (kind == "histogram") {
      return query::make_histogram(numbers_of(edges_, "--edges"), bounds_, privacy);
    }
    const exact::Bounds bounds = bounds_.value_or(exact::Bounds{});
    if (kind == "sum") return query::make_sum(bounds, privacy);
    if (kind == "mean") return query::make_mean(bounds, privacy);
    if (kind == "variance") return query::make_variance(bounds, privacy);
    const auto levels = levels_.empty() ? std::vector{0.5} : numbers_of(levels_, "--q");
    return query::make_quantiles(levels, bounds, grid_, privacy);
  }

  std::string question(const std::string& kind) const {
    std::string text = kind + " of " + selection_.column.value_or("rows");
    if (bounds_) {
      text += " within " + host::exact_text(bounds_->low) + ":" + host::exact_text(bounds_->high);
    }
    text += " in " + file_;
    for (std::size_t i = 0; i < conditions_.size(); ++i) {
      text += (i == 0 ? " where " : " and ") + conditions_[i];
    }
    if (selection_.by) text += " by " + *selection_.by;
    if (!selection_.user) return text;
    return text + ", up to " + std::to_string(selection_.max_rows) + " rows per " +
           *selection_.user;
  }

  std::vector<std::string> notes() const {
    std::vector<std::string> lines;
    if (!count_) lines.push_back(unreadable_note());
    if (!selection_.format.dates &&
        std::ranges::any_of(selection_.conditions, &query::Condition::names_date)) {
      lines.emplace_back("A cell like 01/02/2024 is no date without --dates dmy or mdy.");
    }
    return lines;
  }

  std::string unreadable_note() const {
    if (!selection_.unreadable) return "Any cell that is no number or date is left out.";
    const double value = bounds_ ? bounds_->clamp(*selection_.unreadable) : *selection_.unreadable;
    return "Any cell that is no number or date counts as " + host::exact_text(value) +
           "; see --unreadable.";
  }

  std::string file_;
  bool count_ = false;
  std::map<std::string, Text> columns_;  // by statistic
  std::vector<std::string> edges_;
  std::vector<std::string> levels_;
  std::optional<double> grid_;
  std::optional<exact::Bounds> bounds_;
  Text unreadable_;
  std::vector<std::string> conditions_;
  std::vector<std::string> groups_;
  std::optional<std::size_t> max_rows_;
  Amount epsilon_;
  Text ledger_;
  std::optional<Amount> budget_;
  bool json_ = false;
  Value format_;
  query::Selection selection_;
};

}  // namespace

std::unique_ptr<Command> make_query_command() { return std::make_unique<QueryCommand>(); }

}  // namespace leaklab::cli
