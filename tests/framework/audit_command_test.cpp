#include <gtest/gtest.h>
#include <leaklab/random.hpp>

#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

using Words = std::vector<std::string>;

struct AuditCommand : testing::Test {
  Outcome audit(Words words) const {
    words.insert(words.begin(), "audit");
    return folder.leaklab(words);
  }

  void expect_pass(Words words) const {
    words.insert(words.end(), {"--draws", "30000"});
    const Outcome outcome = audit(words);
    EXPECT_EQ(outcome.status, 0) << words[0] << outcome.out << outcome.err;
    EXPECT_TRUE(contains(outcome.out, "no violation found"));
  }

  void expect_violation(const Words& words) const {
    const Outcome outcome = audit(words);
    EXPECT_EQ(outcome.status, 1) << testing::PrintToString(words) << outcome.out << outcome.err;
    EXPECT_TRUE(contains(outcome.out, "VIOLATION"));
  }

  // Draws of `row(side, random)` under a header, in two files.
  template <class Row>
  Words samples(const std::string& header, const Row& row) const {
    Random random(2);
    Words words{"--samples"};
    for (const int side : {0, 1}) {
      std::string text = header + "\n";
      for (int i = 0; i < 4000; ++i) text += row(side, random) + "\n";
      words.push_back(folder.write(std::to_string(side) + ".csv", text));
    }
    return words;
  }

  static Words with(Words words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  Workspace folder;
};

TEST_F(AuditCommand, CatchesEveryBrokenMechanism) {
  for (const std::string fault :
       {"bounded", "one_sided", "small_scale", "gaussian", "rare_leak", "exact_zero",
        "unshared_budget", "shared_noise", "noisy_max_value", "sparse_vector"}) {
    expect_violation({"broken", "--set", "fault=" + fault});
  }
}

TEST_F(AuditCommand, FloatingPointNoiseFailsOnlyByItsBits) {
  expect_pass({"broken", "--set", "fault=floating_point"});
  expect_violation({"broken", "--set", "fault=floating_point", "--bits"});
  expect_pass({"laplace", "--set", "epsilon=1"});
  expect_violation({"laplace", "--set", "epsilon=1", "--bits"});
}

TEST_F(AuditCommand, ExactMechanismsPassWithTheirBitsInView) {
  expect_pass({"geometric", "--bits"});
  expect_pass({"discrete_gaussian", "--set", "epsilon=1", "--set", "delta=1e-3", "--bits"});
  expect_pass({"exponential", "--bits"});
  expect_pass({"randomized_response", "--bits"});
}

TEST_F(AuditCommand, WhatCanBeReleasedPassesWithItsBitsInViewAndFailsWhenWeakened) {
  const std::string bounds = "bounds={age=[17, 90], pay=[-0.5, 3.3]}";
  for (Words words :
       std::vector<Words>{{"laplace", "--set", bounds},
                          {"gaussian", "--set", bounds, "--set", "delta=1e-6"},
                          {"geometric", "--set", bounds},
                          {"discrete_gaussian", "--set", bounds, "--set", "delta=1e-6"},
                          {"exponential", "--set", "bounds={a=[0, 1], b=[0, 1], c=[0, 1]}"},
                          {"randomized_response", "--set",
                           R"(categories={sex=["f", "m"], job=["a", "b", "c"]})"}}) {
    words.insert(words.end(), {"--bits", "--set", "epsilon=1"});
    expect_pass(words);
    words.back() = "epsilon=4";
    words.insert(words.end(), {"--claim", "1", "--draws", "30000"});
    expect_violation(words);
  }
}

TEST_F(AuditCommand, TheUserMayStateTheClaimAndTheNeighbours) {
  EXPECT_EQ(audit({"uniform"}).status, 2);
  expect_violation({"uniform", "--claim", "1"});
  expect_pass({"geometric", "--inputs", "3,0", "3,1"});
  expect_violation({"geometric", "--inputs", "0,0", "1,1", "--neighbours", "max"});
  expect_violation({"geometric", "--sensitivity", "2"});
  expect_violation({"randomized_response", "--inputs", "yes", "no", "--claim", "0.9"});
}

TEST_F(AuditCommand, AuditsFilesOfSamples) {
  Random random(1);
  std::array<std::string, 2> files{"y,tag\n", "y,tag\n"};
  for (const int side : {0, 1}) {
    for (int row = 0; row < 20000; ++row) {
      files[side] += std::to_string(side + random.laplace(1)) + (random.below(2) ? ",u\n" : ",v\n");
    }
  }
  const std::string first = folder.write("a.csv", files[0]);
  const std::string second = folder.write("b.csv", files[1]);
  expect_pass({"--samples", first, second, "--claim", "1"});
  expect_violation({"--samples", first, second, "--claim", "0.8"});
  EXPECT_EQ(audit({"--samples", first, folder.write("c.csv", "y\n1\n2\n")}).status, 2);
  EXPECT_EQ(audit({"--samples", first}).status, 2);
}

TEST_F(AuditCommand, PairsTheColumnsOfSamplesByName) {
  Random random(3);
  std::array<std::string, 2> rows;
  for (int row = 0; row < 4000; ++row) {
    rows[0] += std::to_string(random.laplace(1)) + ",9\n";
    rows[1] += "9," + std::to_string(random.laplace(1)) + "\n";
  }
  const auto under = [&](const std::string& header) {
    return audit({"--samples", folder.write("a.csv", "y,z\n" + rows[0]),
                  folder.write("b.csv", header + rows[1]), "--claim", "0.2"});
  };
  EXPECT_EQ(under("Z,y\n").status, 0);
  EXPECT_FALSE(contains(under("z,y\n").err, "by position"));
  const Outcome renamed = under("z,w\n");
  EXPECT_EQ(renamed.status, 1);
  EXPECT_TRUE(contains(renamed.err, "paired by position"));
}

TEST_F(AuditCommand, AnOutputThatIsNoFiniteNumberIsAnOutcome) {
  for (const std::string gap : {"NaN", "", "\"\"", "NA", "None", "inf", "-inf"}) {
    const auto row = [&](int side, Random& random) {
      return side == 0 && random.below(4) == 0 ? gap : std::to_string(random.laplace(1));
    };
    SCOPED_TRACE(gap);
    expect_violation(with(samples("y", row), {"--claim", "2", "--bits"}));
    expect_violation(with(samples("y", row), {"--claim", "2", "--missing", "drop"}));
    const auto both = [&](int side, Random& random) {
      return row(side, random) + "," + row(side, random);
    };
    expect_violation(with(samples("y,z", both), {"--claim", "2"}));
  }
}

TEST_F(AuditCommand, AnEmptyLineIsAnOutcomeAmongSeveralColumns) {
  const auto row = [](int side, Random& random) -> std::string {
    if (side == 0 && random.below(4) == 0) return "";
    return std::to_string(random.laplace(1)) + "," + std::to_string(random.laplace(1));
  };
  expect_violation(with(samples("y,z", row), {"--claim", "2"}));
}

TEST_F(AuditCommand, NamesEmptyRowsAndEmptySamples) {
  const Words words =
      samples("y", [](int side, Random&) { return std::string(side == 0 ? "" : "1"); });
  EXPECT_TRUE(contains(audit(words).err,
                       "0.csv:2: an empty row counts as a missing outcome; the file has 4000"));
  const Outcome none = audit({"--samples", folder.write("none.csv", "y\n"), words.back()});
  EXPECT_EQ(none.status, 2);
  EXPECT_TRUE(contains(none.err, "have 0 and 4000 rows"));
}

TEST_F(AuditCommand, AFileMayMissEveryValue) {
  const auto row = [](int side, Random& random) {
    return side == 0 ? "NaN" : std::to_string(random.laplace(1));
  };
  expect_violation(with(samples("y", row), {"--claim", "2"}));
}

// The outputs 1, 2 and none have the odds 1:8:11 under one input and 2:4:14 under the other. So
// epsilon is ln 2, but among the numbers alone it would be ln 3.
TEST_F(AuditCommand, GapsDoNotMakeACorrectMechanismLookWrong) {
  const auto row = [](int side, Random& random) -> std::string {
    const std::size_t lot = random.below(20);
    if (lot < (side == 0 ? 1U : 2U)) return "1";
    return lot < (side == 0 ? 9U : 6U) ? "2" : "";
  };
  expect_pass(with(samples("y", row), {"--claim", "0.6932"}));
}

// One file has a text in a third of its rows, and is read as categories; the other has none.
TEST_F(AuditCommand, SpellingsDoNotTellTheFilesApart) {
  const auto row = [](int side, Random& random) -> std::string {
    if (side == 0 && random.below(3) == 0) return "refused";
    return std::array{"1.50", "2.50", "None"}.at(random.below(3));
  };
  expect_pass(with(samples("y", row), {"--claim", "0.5", "--delta", "0.34"}));
  expect_violation(with(samples("y", row), {"--claim", "0.5"}));
}

TEST_F(AuditCommand, TextsThatNeverRepeatDoNotTellTheFilesApart) {
  const auto row = [](int /*side*/, Random& random) {
    return "t" + std::to_string(random.below(1'000'000'000)) + "," +
           std::to_string(random.laplace(1));
  };
  expect_pass(with(samples("token,y", row), {"--claim", "0.1"}));
}

TEST_F(AuditCommand, InputsSeveralStepsApartAreJudgedAgainstAsManyEpsilons) {
  const auto expect_steps = [&](const Words& words, const std::string& claim,
                                const std::string& steps) {
    const Outcome outcome = audit(with(words, {"--draws", "30000"}));
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_TRUE(contains(outcome.out, "are " + steps + " steps apart"));
    EXPECT_TRUE(contains(outcome.out, "Claim of epsilon " + claim + ":"));
  };
  expect_steps({"geometric", "--set", "epsilon=0.5", "--inputs", "7", "4"}, "1.5 at delta 0", "3");
  expect_steps({"geometric", "--inputs", "0,1", "1,0"}, "2 at delta 0", "2");
  expect_steps({"exponential", "--inputs", "0,2", "2,0"}, "2 at delta 0", "2");
  const Words laplace{"laplace", "--set", "epsilon=1", "--set", "sensitivity=0.1", "--inputs"};
  expect_steps(with(laplace, {"0.1", "0.4"}), "3 at delta 0", "3");
  expect_steps(with(laplace, {"0", "0.15"}), "2 at delta 0", "2");
  // Five steps in l2, where delta is 0.001 (1 + e^0.5 + ... + e^2).
  const Words gaussian{"gaussian", "--set", "epsilon=0.5", "--set", "delta=0.001", "--inputs"};
  expect_steps(with(gaussian, {"0,0", "3,4"}), "2.5 at delta 0.0172377", "5");

  const Outcome far = audit(with(gaussian, {"0", "50"}));
  EXPECT_EQ(far.status, 2);
  EXPECT_TRUE(contains(far.err, "50 steps apart, over which the claim promises nothing"));
  expect_violation({"geometric", "--inputs", "0", "3", "--claim", "0.8", "--draws", "30000"});
  expect_violation({"geometric", "--inputs", "0", "3", "--sensitivity", "3", "--draws", "30000"});
}

TEST_F(AuditCommand, SaysThatItsFigureIsALowerBound) {
  const Words words{"geometric", "--inputs", "0", "2", "--claim", "0.5", "--draws", "3000"};
  const std::string text = audit(words).out;
  EXPECT_TRUE(contains(text, "at 99% confidence (finite-sample)"));
  EXPECT_TRUE(contains(text, "but epsilon is at least 1."));
  const std::string json = audit(with(words, {"--json"})).out;
  EXPECT_TRUE(contains(json, R"("claim": 1, "delta": 0, "steps": 2)"));
  EXPECT_TRUE(contains(json, R"("evidence": "lower bound", "basis": "finite-sample")"));
}

}  // namespace
}  // namespace leaklab::test
