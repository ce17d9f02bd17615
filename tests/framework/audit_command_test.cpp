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
  expect_violation({"geometric", "--inputs", "0,0", "1,1"});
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

}  // namespace
}  // namespace leaklab::test
