// The rows of a data file, split by column into the secret, the data and a target.
//
// The rows are taken as independent draws from one population. Estimates are too confident where
// they are not, as when one person has many rows.
#include <leaklab/plugin.hpp>

#include <charconv>

namespace {

using namespace leaklab;
using Names = std::vector<std::string>;

std::string text_of(double value) {
  std::array<char, 32> letters{};
  return {letters.data(),
          std::to_chars(letters.data(), letters.data() + letters.size(), value).ptr};
}

// The largest value of each bin. Equal values share a bin, so there may be fewer bins than asked.
std::vector<double> bin_tops(const std::vector<double>& sorted, std::size_t bins) {
  std::vector<double> tops;
  for (auto start = sorted.begin(); start != sorted.end();) {
    const auto left = static_cast<std::ptrdiff_t>(bins - tops.size());
    const auto target = start + std::max<std::ptrdiff_t>((sorted.end() - start) / left, 1);
    const auto [below, above] = std::equal_range(start, sorted.end(), *(target - 1));
    start = below != start && target - below < above - target ? below : above;
    tops.push_back(*(start - 1));
  }
  return tops;
}

void add_binned(Frame& frame, const ColumnView& column, std::size_t bins) {
  std::vector<double> values(column.values().begin(), column.values().end());
  std::sort(values.begin(), values.end());
  const std::vector<double> tops = bin_tops(values, bins);
  Names levels;
  auto bottom = values.begin();
  for (const double top : tops) {
    levels.push_back(*bottom == top ? text_of(top) : text_of(*bottom) + " to " + text_of(top));
    bottom = std::upper_bound(bottom, values.end(), top);
  }
  for (std::size_t row = 0; row < values.size(); ++row) {
    const auto bin = std::lower_bound(tops.begin(), tops.end(), column[row]);
    values[row] = static_cast<double>(bin - tops.begin());
  }
  frame.add(column.name(), std::move(values), ColumnType::categorical, std::move(levels));
}

class Table {
 public:
  static constexpr auto name = "table";
  static constexpr auto summary = "The rows of a CSV, .npy or HDF5 file";

  void declare(Parameters& parameters) {
    parameters.add("path", path_, "The data file").path().required();
    parameters.add("secret", secret_names_, "The columns to protect").required();
    parameters.add("data", data_names_, "The columns to release; by default all others");
    parameters.add("target", target_names_, "The columns that the release should predict");
    parameters.add("types", types_, "The type of a column, where it should not be detected")
        .one_of({"continuous", "integer", "categorical", "time"});
    parameters.add("missing", missing_, "Drop rows with a missing value, or keep it as a category")
        .one_of({"drop", "keep"});
    parameters.add("secret_bins", secret_bins_, "Cut a numeric secret into bins of equal mass")
        .at_least(2);
    declare_format(parameters);
  }

  void start(Context& context) {
    if (secret_names_.empty()) throw BadInput("secret must name at least one column");
    if (data_names_ && data_names_->empty()) throw BadInput("data must name at least one column");
    require_one_role_each();
    table_ = context.read_table(path_, reader_options());
    const std::size_t named = secret_names_.size() + target_names_.size();
    target_.borrow(table_.view().slice_columns(secret_names_.size(), target_names_.size()));
    data_.borrow(table_.view().slice_columns(named, table_.columns() - named));
    if (data_.columns() == 0) throw BadInput(path_ + ": no column is left to be the data");
    bin_secret(exact_secret(), context);
  }

  std::size_t population() const { return table_.rows(); }

  FrameView exact_secret() const { return table_.view().slice_columns(0, secret_names_.size()); }

  void draw(std::size_t rows, const SampleBuilder& sample, Context& /*context*/) {
    if (rows > population()) {
      throw BadInput(path_ + " has " + std::to_string(population()) + " usable rows, not " +
                     std::to_string(rows));
    }
    sample.secret.copy(secret_.view().head(rows));
    sample.data.copy(data_.view().head(rows));
    sample.target.copy(target_.view().head(rows));
  }

 private:
  void declare_format(Parameters& parameters) {
    parameters.add("delimiter", words_["delimiter"],
                   "Between cells: comma, semicolon, tab, pipe or space");
    parameters.add("decimal", words_["decimal"], "The decimal mark: point or comma");
    parameters.add("header", header_,
                   "Whether a row names the columns; if not, they are named 1, 2, ...");
    parameters.add("encoding", words_["encoding"],
                   "The text encoding, such as utf-8 or windows-1251");
    parameters.add("skip", lines_["skip"], "Lines to ignore above the header");
    parameters.add("first_line", lines_["first_line"],
                   "Ignore the rows above this line, such as a row of units");
    parameters.add("last_line", lines_["last_line"],
                   "Ignore all below this line, such as footnotes");
    parameters.add("dates", words_["dates"], "The order in a date like 01/02/2024: dmy or mdy");
    parameters.add("dataset", words_["dataset"], "The dataset or group to read in an HDF5 file");
  }

  // The reader catches one column under two spellings.
  void require_one_role_each() const {
    const std::map<std::string, Names> roles = {{"secret", secret_names_},
                                                {"data", data_names_.value_or(Names())},
                                                {"target", target_names_}};
    std::map<std::string, std::string> role_of;
    for (const auto& [role, columns] : roles) {
      for (const std::string& column : columns) {
        const auto [first, is_new] = role_of.emplace(column, role);
        if (is_new) continue;
        throw BadInput("column \"" + column + "\" is named both in " + first->second + " and in " +
                       role + "; a column has one role");
      }
    }
  }

  Settings reader_options() const {
    Names columns = secret_names_;
    columns.insert(columns.end(), target_names_.begin(), target_names_.end());
    if (data_names_) columns.insert(columns.end(), data_names_->begin(), data_names_->end());
    Settings options = {{"columns", columns},
                        {"others", !data_names_},
                        {"distinct", true},
                        {"types", Value::table({types_.begin(), types_.end()})},
                        {"missing", missing_}};
    if (header_) options.emplace_back("header", *header_);
    for (const auto& [key, word] : words_) {
      if (word) options.emplace_back(key, *word);
    }
    for (const auto& [key, line] : lines_) {
      if (line) options.emplace_back(key, *line);
    }
    return options;
  }

  void bin_secret(FrameView secret, const Context& context) {
    bool binned = false;
    for (const ColumnView column : secret) {
      if (!secret_bins_ || column.categorical()) {
        secret_.borrow(column);
        continue;
      }
      add_binned(secret_, column, std::min(*secret_bins_, table_.rows()));
      binned = true;
    }
    if (secret_bins_ && !binned)
      context.warn("secret_bins does nothing: no secret column is numeric");
  }

  std::string path_;
  Names secret_names_;
  std::optional<Names> data_names_;
  Names target_names_;
  std::map<std::string, std::string> types_;
  std::string missing_ = "drop";
  std::optional<std::size_t> secret_bins_;
  std::optional<bool> header_;
  std::map<std::string, std::optional<std::string>> words_;
  std::map<std::string, std::optional<std::size_t>> lines_;

  Frame table_;  // the others borrow its columns
  Frame secret_;
  Frame data_;
  Frame target_;
};

}  // namespace

LEAKLAB_SOURCE(Table)
