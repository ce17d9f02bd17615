#include "fit_trial.hpp"

#include <cmath>
#include <cstring>
#include <set>

namespace leaklab::test {
namespace {

constexpr std::size_t used_rows = 24;

void expect(bool holds, const std::string& fault) {
  if (!holds) throw std::logic_error(fault);
}

Sample small_table() {
  Random random(1);
  std::vector<std::vector<double>> columns(4);
  for (int row = 0; row < 200; ++row) {
    const auto secret = static_cast<double>(random.below(2));
    columns[0].push_back(secret);
    columns[1].push_back(secret + random.normal());
    columns[2].push_back(secret + static_cast<double>(random.below(4)));
    columns[3].push_back(static_cast<double>(random.below(50)));
  }
  Sample table;
  table.secret.add("s", columns[0], ColumnType::categorical, {"no", "yes"});
  table.data.add("pay", columns[1]);
  table.data.add("job", columns[2], ColumnType::categorical, {"a", "b c", "\"d\"", "e", "?"});
  table.data.add("age", columns[3], ColumnType::integer);
  table.data.add("land", std::vector(columns[0].size(), 0.0), ColumnType::categorical, {"x"});
  return table;
}

// The fit of neural_funnel ends in the FNV-1a hash of the rest.
void reseal(std::string& bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  if (!bytes.starts_with("leaklab neural_funnel")) return;
  const std::size_t body = bytes.size() - sizeof hash;
  for (std::size_t i = 0; i < body; ++i) {
    hash = (hash ^ static_cast<unsigned char>(bytes[i])) * 0x100000001b3;
  }
  std::memcpy(&bytes[body], &hash, sizeof hash);
}

void expect_valid(FrameView frame) {
  expect(frame.columns() > 0 && frame.rows() == used_rows, "a release of another size");
  std::set<std::string> names;
  for (const ColumnView column : frame) {
    expect(names.insert(column.name()).second, "two columns of one name");
    expect(column.type() <= ColumnType::categorical, "a column of no type");
    const std::vector<std::string> levels = column.levels();
    expect(std::set(levels.begin(), levels.end()).size() == levels.size(), "a category twice");
    for (const double value : column.values()) {
      expect(std::isfinite(value), "a value that is not finite");
      expect(column.type() == ColumnType::continuous || value == std::floor(value), "a fraction");
      expect(!column.categorical() || (value >= 0 && value < static_cast<double>(levels.size())),
             "a code of no category");
    }
  }
}

}  // namespace

std::vector<SavingMechanism> saving_mechanisms() {
  const Settings relative{{"relative", true}};
  Settings neural{{"max_leakage", 0.3}, {"layers", 1}, {"width", 2}, {"epochs", 2}, {"outputs", 2}};
  std::vector<SavingMechanism> all{
      {"gaussian", {{"relative", true}, {"mean", 1e9}}},
      {"laplace", relative},
      {"uniform", relative},
      {"generalize", {{"k", 30}, {"l", 2}}, false},
      {"generalize", {{"k", 30}, {"numbers", "range"}}, false},
      {"merge_funnel", {{"symbols", 8}, {"max_leakage", 0.1}, {"margin", 0}}, false},
      {"optimal_funnel", {{"symbols", 8}, {"max_leakage", 0.02}, {"margin", 0}}},
      {"resample", {{"cells", 2}, {"max_leakage", 0.3}}},
      {"neural_funnel", neural}};
  neural.emplace_back("decode", true);
  neural.emplace_back("noise", "laplace");
  all.push_back({"neural_funnel", neural});
  return all;
}

FitTrial::FitTrial(Make make, bool random, Context& context)
    : make_(std::move(make)), random_(random), table_(small_table()) {
  const Mechanism mechanism = make_(context);
  mechanism.prepare(table_.data, context);
  if (mechanism.has(LEAKLAB_ABILITY_FIT)) mechanism.fit(table_.secret, table_.data, {}, context);
  saved_ = mechanism.save(context);
}

FitTrial::FitTrial(const SavingMechanism& chosen, Context& context)
    : FitTrial(
          [chosen](Context& in) { return create<Mechanism>(chosen.name, chosen.settings, in); },
          chosen.random, context) {}

bool FitTrial::accepts(std::string bytes, Context& context) const {
  reseal(bytes);
  const Mechanism mechanism = make_(context);
  mechanism.prepare(table_.data, context);
  try {
    mechanism.load(bytes, context);
    use(mechanism, context);
  } catch (const BadInput&) {
    return false;
  }
  return true;
}

void FitTrial::use(const Mechanism& mechanism, Context& context) const {
  const FrameView data = table_.data.view().head(used_rows);
  const Frame release = mechanism.apply(data, context);
  expect_valid(release);
  if (mechanism.has(LEAKLAB_ABILITY_DECODE)) expect_valid(mechanism.decode(release, context));
  if (mechanism.has(LEAKLAB_ABILITY_DENSITY)) {
    std::vector<double> logs(used_rows * used_rows);
    mechanism.log_density(data, release, logs, context);
    for (const double log : logs) expect(log < HUGE_VAL, "a density that is undefined");
    for (std::size_t row = 0; row < used_rows; ++row) {
      const double own = logs[row * (used_rows + 1)];
      expect(std::isfinite(own), "a release that is impossible under its own row");
      expect(random_ || std::abs(own) < 1e-8, "a random release where none may be");
    }
  }
  if (!mechanism.has(LEAKLAB_ABILITY_PROMISES)) return;
  try {
    mechanism.check_promises(table_.secret, table_.data, context);
  } catch (const std::runtime_error& error) {
    if (std::string_view(error.what()).find("asked for") == std::string_view::npos) throw;
  }
}

}  // namespace leaklab::test
