// Seeded mutations of the saved fit of every mechanism. `tests/fuzz/run fits` searches further.
#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <set>

#include "fit_file_trial.hpp"
#include "fit_trial.hpp"
#include "loader/catalog.hpp"
#include "stages/chain.hpp"
#include "support/lab.hpp"
#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

host::Catalog bundled() {
  return {{build_dir() / "lib/leaklab/plugins"}, [](const std::string&) {}};
}

template <class Number>
std::string bytes_of(Number number) {
  const auto bytes = std::bit_cast<std::array<char, sizeof number>>(number);
  return {bytes.begin(), bytes.end()};
}

// Awkward values, as words for the fits that are text and as bytes for the others.
const std::vector<std::string> words{
    "0",      "1",     "2",      "3",       "-1",         "0.5",   "1e308",
    "-1e308", "1e299", "1e-299", "1e-320",  "4294967295", "1e18",  "nan",
    "inf",    "",      "\"\"",   "\"pay\"", "\"job\"",    "\"*\"", "2 0 0.5 1 0.5"};
const std::vector<std::string> numbers_as_bytes{
    bytes_of(0.0),    bytes_of(-1.0),      bytes_of(0.5),   bytes_of(1e308),
    bytes_of(1e-308), bytes_of(HUGE_VAL),  bytes_of(3e38F), bytes_of(1UL),
    bytes_of(3UL),    bytes_of(1UL << 32), bytes_of(~0UL)};

// The middle of a long file is the sketch of its table, in which any number will do.
std::size_t place_in(std::size_t size, Random& random) {
  constexpr std::size_t end = 1000;
  const std::size_t at = random.below(std::min(size, 2 * end));
  return at < end ? at : size - 1 - (at - end);
}

void mutate(std::string& bytes, Random& random) {
  if (bytes.empty()) return;
  const std::size_t at = place_in(bytes.size(), random);
  const std::size_t length = 1 + random.below(24);
  switch (random.below(8)) {
    case 0:
      bytes[at] = static_cast<char>(bytes[at] ^ (1 << random.below(8)));
      break;
    case 1:
      bytes.erase(at, random.below(4) == 0 ? std::string::npos : length);
      break;
    case 2:
      bytes.insert(at, bytes.substr(random.below(bytes.size()), length));
      break;
    case 3:
    case 4: {
      const std::string& number = numbers_as_bytes[random.below(numbers_as_bytes.size())];
      bytes.replace(at, number.size(), number);
      break;
    }
    default: {
      const std::size_t first = bytes.find_last_of(" \n", at) + 1;
      bytes.replace(first, bytes.find_first_of(" \n", first) - first,
                    words[random.below(words.size())]);
    }
  }
}

void expect_refused_or_valid(const std::string& sound, int mutants, Random& random,
                             const std::function<bool(const std::string&)>& accepts) {
  ASSERT_TRUE(accepts(sound));
  int accepted = 0;
  std::set<std::string> faults;
  for (int mutant = 0; mutant < mutants; ++mutant) {
    std::string bytes = sound;
    for (std::size_t left = 1 + random.below(2); left > 0; --left) mutate(bytes, random);
    faults.insert(error_of<std::exception>([&] { accepted += accepts(bytes) ? 1 : 0; }));
  }
  EXPECT_EQ(faults, std::set<std::string>{"no error"});
  // Some must get as far as being used, and some be refused.
  EXPECT_GT(accepted, mutants / 100);
  EXPECT_LT(accepted, mutants);
}

void expect_refused_or_valid(const FitTrial& trial, const std::string& label, Lab& lab) {
  SCOPED_TRACE(label);
  expect_refused_or_valid(trial.saved(), 4000, lab.random(),
                          [&](const auto& bytes) { return trial.accepts(bytes, lab.context()); });
}

TEST(SavedFits, ADamagedOneIsRefusedOrGivesAValidChannel) {
  for (const SavingMechanism& chosen : saving_mechanisms()) {
    Lab lab;
    expect_refused_or_valid(FitTrial(chosen, lab.context()), chosen.name, lab);
  }
}

TEST(SavedFits, OfAChainToo) {
  Lab lab;
  for (const std::string noised : {"pay", "age"}) {
    const auto make = [&](Context&) {
      return host::chain({{lab.mechanism("laplace", {{"relative", true}}), {noised}},
                          {lab.mechanism("generalize", {{"k", 30}}), {"age", "job"}},
                          {lab.mechanism("randomized_response"), {"land"}}});
    };
    expect_refused_or_valid(FitTrial(make, true, lab.context()), "noise on " + noised, lab);
  }
}

TEST(SavedFits, ADamagedFileIsRefused) {
  Lab lab;
  const FitFileTrial trial(source_dir() / "tests/fixtures", fit_fixtures.front(), lab.host());
  for (const std::string& sound : trial.saved()) {
    ASSERT_TRUE(trial.accepts(sound));
    // Each byte of the first line and the checksum, and some of the rest.
    for (std::size_t at = 0; at < sound.size(); at += at < 48 ? 1 : sound.size() / 16) {
      std::string damaged = sound;
      damaged[at] = static_cast<char>(damaged[at] ^ 3);  // which turns one format into the other
      EXPECT_FALSE(trial.accepts(damaged)) << at;
      EXPECT_FALSE(trial.accepts(sound.substr(0, at))) << at;
    }
  }
}

TEST(SavedFits, DamageBehindASoundChecksumIsRefusedOrReleased) {
  Lab lab;
  for (const char* name : fit_fixtures) {
    SCOPED_TRACE(name);
    const FitFileTrial trial(source_dir() / "tests/fixtures", name, lab.host());
    for (const std::string& sound : trial.saved()) {
      expect_refused_or_valid(sound, 200, lab.random(),
                              [&](const auto& bytes) { return trial.accepts(resealed(bytes)); });
    }
  }
}

TEST(SavedFits, ATunedValueNeedsATunedSpec) {
  Lab lab;
  const FitFileTrial trial(source_dir() / "tests/fixtures", "version-1-generalize", lab.host());
  for (std::string file : trial.saved()) {
    file.replace(file.find(bytes_of(unknown)), sizeof(double), bytes_of(2.0));
    EXPECT_FALSE(trial.accepts(resealed(file)));
  }
}

TEST(SavedFits, NoCategoryStandsTwice) {
  Lab lab;
  const FitFileTrial trial(source_dir() / "tests/fixtures", "version-1-generalize", lab.host());
  for (std::string file : trial.saved()) {
    file.replace(file.find("nurse"), 5, "clerk");
    EXPECT_FALSE(trial.accepts(resealed(file)));
  }
}

// State may depend on a switch, as it does on `relative`, so each is tried.
TEST(SavedFits, NoMechanismWithStateIsLeftOut) {
  std::set<std::string> covered;
  for (const SavingMechanism& chosen : saving_mechanisms()) covered.insert(chosen.name);
  host::Catalog catalog = bundled();
  Lab lab;
  int stateless = 0;
  for (const std::string& name : catalog.names(Kind::mechanism)) {
    if (covered.contains(name)) continue;
    const Settings needed =
        name == "command" ? Settings{{"program", std::vector<std::string>{"cat"}}} : Settings{};
    EXPECT_FALSE(lab.mechanism(name, needed).has(LEAKLAB_ABILITY_STATE)) << name;
    for (const Parameter& parameter : catalog.get(Kind::mechanism, name).parameters) {
      if (parameter.type != Value::Type::boolean) continue;
      Settings switched = needed;
      switched.emplace_back(parameter.name, true);
      EXPECT_FALSE(lab.mechanism(name, switched).has(LEAKLAB_ABILITY_STATE)) << name;
    }
    ++stateless;
  }
  EXPECT_GT(stateless, 0);
}

}  // namespace
}  // namespace leaklab::test
