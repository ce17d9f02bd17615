// Categories with many levels, in `counts` and `mixture`, and as `auto` chooses between them.
#include <gtest/gtest.h>

#include "laws.hpp"

namespace leaklab::test {
namespace {

// Both columns lack the same rows, and are otherwise independent.
TEST(Counts, OneSharedValueRevealsOnlyItself) {
  Lab lab;
  constexpr std::size_t rows = 4000;
  for (const std::uint64_t levels : {50, 200, 600}) {
    Numbers a = codes(rows, levels, lab.random());
    Numbers b = codes(rows, levels, lab.random());
    for (Numbers* side : {&a, &b}) std::fill_n(side->begin(), rows / 4, levels);
    for (const char* name : {"counts", "auto"}) {
      expect_solved(lab.estimate(name, categories(a), categories(b)),
                    -0.25 * std::log(0.25) - 0.75 * std::log(0.75));
    }
  }
}

// The other classes are noise, which must not gain credit from the one that is plain.
TEST(Counts, ClassifierAddsNoNoiseToOneSharedValue) {
  Lab lab;
  constexpr std::size_t rows = 1500;
  for (const std::uint64_t levels : {25, 50}) {
    Numbers a = codes(rows, levels, lab.random());
    Numbers b = codes(rows, levels, lab.random());
    for (Numbers* side : {&a, &b}) std::fill_n(side->begin(), rows / 4, levels);
    expect_solved(lab.estimate("classifier", categories(a), categories(b)),
                  -0.25 * std::log(0.25) - 0.75 * std::log(0.75));
  }
}

TEST(Mixture, SeesWhatLevelsOfFiveRowsReveal) {
  Lab lab;
  constexpr std::size_t rows = 30'000;
  const Numbers effects = normals(rows / 5, lab.random());
  const Numbers level = codes(rows, effects.size(), lab.random());
  const Numbers b = mapped(level, [&](double code) {
    return 0.5 * effects[static_cast<std::size_t>(code)] + lab.random().normal();
  });
  for (const char* name : {"mixture", "auto"}) {
    const Estimate found = lab.estimate(name, categories(level), numbers({b}));
    expect_solved(found, std::log(1.25) / 2);
    EXPECT_GT(found.low, 0.05);
  }
}

// Each answer repeats a hidden class or is drawn anew. Enough of them give the class away.
TEST(Mixture, FindsTheClassBehindManyAnswers) {
  Lab lab;
  const Numbers hidden = codes(1000, 3, lab.random());
  const auto answers = [&] {
    Frame frame;
    while (frame.columns() < 14) {
      frame.builder().copy(categories(mapped(hidden, [&](double code) {
        return lab.random().uniform() < 0.8 ? code : static_cast<double>(lab.random().below(3));
      })));
    }
    return frame;
  };
  const Frame first = answers();
  expect_solved(lab.estimate("mixture", first, answers()), std::log(3.0));
}

}  // namespace
}  // namespace leaklab::test
