// The rows of a data file, split by column into the secret, the data and a target.
//
// The rows are taken as independent draws from one population, unless `group` or `serial` says how
// they depend on each other.
#include <leaklab/plugin.hpp>

#include "bins.hpp"
#include "certificate/known.hpp"
#include "columns/gaps.hpp"
#include "loose.hpp"

namespace {

using namespace leaklab;
using table::Loose;
using Names = std::vector<std::string>;

class Table {
 public:
  static constexpr auto name = "table";
  static constexpr auto summary = "The rows of a data file, such as CSV or Parquet";

  void declare(Parameters& parameters) {
    parameters.add("path", path_, "The data file").path().required();
    parameters.add("secret", secret_names_, "The columns to protect").required();
    parameters.add("data", data_names_, "The columns to release; by default all others");
    parameters.add("target", target_names_, "The columns that the release should predict");
    parameters.add("types", types_, "The type of a column, where it should not be detected")
        .one_of({"continuous", "integer", "categorical", "time"});
    parameters
        .add("missing", missing_,
             "Estimates leave a gap's row out, or count the gap; or the table drops the row")
        .one_of({"pass", "keep", "drop"});
    parameters.add("secret_bins", secret_bins_, "Cut a numeric secret into bins of equal mass")
        .at_least(2);
    parameters.add("group", group_name_, "The column that tells whose a row is, if some have many");
    parameters.add("serial", serial_, "Whether the rows, of each group, are in time order");
    parameters
        .add("window", window_, "So many rows of a series count as one release; 1 judges each row")
        .at_least(1);
    parameters.add("known", known_names_, "The columns that an attacker has from elsewhere");
    parameters.add("carry", carry_names_, "Columns, such as ids, that a release copies unjudged");
    parameters.add("truth", truth_, "I(S;X), if it is known, to score estimators against")
        .at_least(0)
        .information();
    declare_format(parameters);
  }

  void start(Context& context) {
    if (secret_names_.empty()) throw BadInput("secret must name at least one column");
    if (data_names_ && data_names_->empty()) throw BadInput("data must name at least one column");
    require_one_role_each();
    if (window_.value_or(1) > 1 && !serial_) throw BadInput("window needs serial = true");
    read_known(context);
    Loose secret;
    const std::array builders{secret.builder(), target_.builder(), data_.builder(),
                              groups_.builder(), carried_.builder()};
    std::vector tables{builders.data(), &builders[1], &builders[2]};
    // The other columns go to the last.
    if (group_stands_apart()) tables.insert(tables.begin(), &builders[3]);
    if (!carry_names_.empty()) tables.insert(tables.begin(), &builders[4]);
    context.read_roles(path_, reader_options(), tables);
    const Names carried = carried_.view().view().names();
    if (!std::ranges::is_permutation(carried, carry_names_)) {
      throw BadInput("carry must name each column as the header spells it, with no pattern");
    }
    secret.move_into(exact_secret_.builder());
    if (data_.view().columns() == 0) throw BadInput(path_ + ": no column is left to be the data");
    bin_secret(exact_secret_, context);
    check_known();
  }

  bool offers(std::string_view ability) const {
    return ability != LEAKLAB_ABILITY_INFORMATION || truth_;
  }

  double information() const { return truth_.value_or(unknown); }

  Dependence dependence() const {
    Dependence stated{Frame(groups_.view().view()), serial_};
    if (!group_name_ || group_stands_apart()) return stated;
    for (const Frame& role :
         {side_by_side(exact_secret_, {}), data_.view(), target_.view(), carried_.view()}) {
      if (const auto place = role.view().find(*group_name_))
        stated.groups.builder().copy(role[*place]);
    }
    if (stated.groups.columns() == 0) throw BadInput("group must name one column, and no pattern");
    return stated;
  }

  bool hand_over_rows(const SampleBuilder& rows, const FrameBuilder& exact_secret) {
    rows.secret.copy(secret_.view());
    if (binned_) exact_secret.copy(exact_secret_.view());
    data_.move_into(rows.data);
    target_.move_into(rows.target);
    certificate::add_known(rows.target, known_);
    return missing_ == "keep";
  }

  // A plugin that makes this source itself gets the complete rows.
  std::size_t population() const { return complete().rows().size(); }

  FrameView exact_secret() {
    complete_secret_ = columns::table_of_rows(exact_secret_, complete().rows());
    return complete_secret_;
  }

  void draw(std::size_t count, const SampleBuilder& sample, Context& context) const {
    const columns::UsableRows usable = complete();
    const std::vector<std::size_t> rows = usable.rows();
    if (count > rows.size()) {
      throw BadInput(path_ + " has " + std::to_string(rows.size()) + " usable rows, not " +
                     std::to_string(count));
    }
    if (!usable.all()) context.warn(path_ + ": " + usable.loss());
    sample.secret.copy(columns::table_of_rows(secret_, rows).view().head(count));
    sample.data.copy(columns::table_of_rows(data_.view(), rows).view().head(count));
    sample.target.copy(columns::table_of_rows(target_.view(), rows).view().head(count));
  }

 private:
  columns::UsableRows complete() const {
    columns::UsableRows usable(exact_secret_.rows());
    const auto gaps = missing_ == "keep" ? columns::Gaps::marked : columns::Gaps::all;
    usable.leave_out_gaps(exact_secret_, gaps);
    usable.leave_out_gaps(target_.view(), gaps);
    usable.leave_out_gaps(data_.view(), gaps);
    return usable;
  }

  void declare_format(Parameters& parameters) {
    parameters.add("delimiter", words_["delimiter"],
                   "Between cells: comma, semicolon, tab, pipe, space or whitespace");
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
    parameters.add("sheet", words_["sheet"], "The sheet to read in a workbook");
    parameters.add("read_as", words_["read_as"],
                   "The file's format: csv, jsonl, parquet, feather, xlsx, npy or hdf5");
    parameters.add("comment", words_["comment"], "Ignore the lines that start with this character");
    parameters.add("na", na_, "Texts or numbers that stand for a missing value");
  }

  // The reader catches one column under two spellings.
  void require_one_role_each() const {
    const std::map<std::string, Names> roles = {{"secret", secret_names_},
                                                {"data", data_names_.value_or(Names())},
                                                {"target", target_names_},
                                                {"carry", carry_names_}};
    std::map<std::string, std::string> role_of;
    for (const auto& [role, columns] : roles) {
      for (const std::string& column : columns) {
        const auto [first, is_new] = role_of.emplace(column, role);
        if (is_new || column.starts_with('!')) continue;
        throw BadInput("column \"" + column + "\" is named both in " + first->second + " and in " +
                       role + "; a column has one role");
      }
    }
  }

  // Unless a role names it too, the group's column is not released.
  bool group_stands_apart() const {
    const auto lists = [&](const Names& names) {
      return std::ranges::count(names, group_name_) > 0;
    };
    return group_name_ && !lists(secret_names_) && !lists(target_names_) && !lists(carry_names_) &&
           !lists(data_names_.value_or(Names()));
  }

  Settings reader_options() const {
    std::vector<Value> roles{secret_names_, target_names_, data_names_.value_or(Names())};
    if (group_name_ && group_stands_apart()) roles.insert(roles.begin(), Names{*group_name_});
    if (!carry_names_.empty()) roles.insert(roles.begin(), carry_names_);
    Settings options = {{"roles", Value::list(roles)},
                        {"others", !data_names_},
                        {"distinct", true},
                        {"types", Value::table({types_.begin(), types_.end()})},
                        {"missing", missing_ == "drop" ? "drop" : "pass"},
                        {"counts_gaps", missing_ == "keep"}};
    if (header_) options.emplace_back("header", *header_);
    if (na_) options.emplace_back("na", *na_);
    for (const auto& [key, word] : words_) {
      if (word) options.emplace_back(key, *word);
    }
    for (const auto& [key, line] : lines_) {
      if (line) options.emplace_back(key, *line);
    }
    return options;
  }

  // A known column keeps whatever role it has, so it is read apart; and its gaps drop no row.
  void read_known(Context& context) {
    if (known_names_.empty()) return;
    Settings options = reader_options();
    const auto set = [&](const std::string& key, const Value& value) {
      std::ranges::find(options, key, &Settings::value_type::first)->second = value;
    };
    set("missing", "pass");
    std::vector<std::size_t> complete_rows;
    if (missing_ == "drop") {
      Frame all;
      const FrameBuilder builder = all.builder();
      context.read_roles(path_, options,
                         std::vector(options.front().second.items().size(), builder.raw()));
      complete_rows = columns::rows_unless(columns::gap_rows(all));
    }
    set("roles", Value::list({Value(known_names_)}));
    set("others", false);
    const FrameBuilder builder = known_.builder();
    context.read_roles(path_, options, {builder.raw()});
    if (missing_ == "drop") known_ = take_rows(known_, complete_rows);
  }

  void check_known() const {
    if (known_.columns() > 0 && known_.rows() != exact_secret_.rows()) {
      throw BadInput(path_ + R"(: the known columns do not line up with the rows; set "types")");
    }
    for (const std::string& column : known_.view().names()) {
      if (!exact_secret_.view().find(column)) continue;
      throw BadInput("column \"" + column + "\" is both secret and known; leave it out of known");
    }
  }

  void bin_secret(FrameView secret, const Context& context) {
    for (const ColumnView column : secret) {
      if (!secret_bins_ || column.categorical()) {
        secret_.borrow(column);
        continue;
      }
      table::add_binned(secret_, column, std::min(*secret_bins_, secret.rows()));
      binned_ = true;
    }
    if (secret_bins_ && !binned_)
      context.warn("secret_bins does nothing: no secret column is numeric");
  }

  std::string path_;
  Names secret_names_;
  std::optional<Names> data_names_;
  Names target_names_;
  std::map<std::string, std::string> types_;
  std::string missing_ = "pass";
  std::optional<std::size_t> secret_bins_;
  std::optional<std::string> group_name_;
  bool serial_ = false;
  std::optional<std::size_t> window_;  // the host reads it
  Names known_names_;
  Names carry_names_;  // the host keeps their cells
  std::optional<double> truth_;
  std::optional<bool> header_;
  std::optional<Names> na_;
  std::map<std::string, std::optional<std::string>> words_;
  std::map<std::string, std::optional<std::size_t>> lines_;

  Frame exact_secret_;
  Frame secret_;  // it borrows the columns that are not binned
  bool binned_ = false;
  Loose data_;
  Loose target_;
  Loose groups_;
  Loose carried_;
  Frame known_;
  Frame complete_secret_;
};

}  // namespace

LEAKLAB_SOURCE(Table)
