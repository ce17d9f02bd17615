// This program uses LibTorch itself, as one that embeds leaklab might.
#include <ATen/Parallel.h>
#include <gtest/gtest.h>

#include <thread>

#include "support/lab.hpp"

namespace leaklab::test {
namespace {

// Batches large enough for LibTorch to share their sums among its threads.
double estimate_on_libtorch(std::size_t threads) {
  Lab lab(7, threads);
  const Sample sample = lab.source("gaussian", {}).draw(10'000, lab.context());
  const Settings settings{{"epochs", 3}, {"batch", 4000}, {"folds", 2}, {"fused", false}};
  return lab.estimate("mine", sample.secret, sample.data, settings).value;
}

TEST(LibTorchThreads, AreLeftAsTheProgramSetThem) {
  at::set_num_threads(3);
  const std::string before = at::get_parallel_info();  // with the counts of OpenMP and of MKL
  estimate_on_libtorch(2);
  EXPECT_EQ(at::get_num_threads(), 3);
  EXPECT_EQ(at::get_parallel_info(), before);
  std::jthread([] { EXPECT_EQ(at::get_num_threads(), 3) << "in a new thread"; }).join();
}

TEST(LibTorchThreads, DoNotChangeTheResult) {
  at::set_num_threads(1);
  const double alone = estimate_on_libtorch(1);
  at::set_num_threads(3);
  EXPECT_EQ(estimate_on_libtorch(1), alone);
  EXPECT_EQ(estimate_on_libtorch(2), alone);
}

}  // namespace
}  // namespace leaklab::test
