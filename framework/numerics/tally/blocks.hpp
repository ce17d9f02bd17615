// Splits and errors for rows that come in blocks. With no blocks, each row is one.
#pragma once

#include <leaklab/blocks.hpp>
#include <leaklab/random.hpp>
#include <span>

namespace leaklab::tally {

// The rows in a random order that keeps each block together.
std::vector<std::size_t> shuffled_by_block(const Blocks& blocks, std::size_t rows, Random& random);

// For each row a fold below `folds`, at random and of nearly equal sizes. No block is split, so a
// fold is empty if there are fewer blocks than folds.
std::vector<std::uint32_t> folds_of(const Blocks& blocks, std::size_t rows, std::size_t folds,
                                    Random& random);

// The number of equal blocks that would weigh as evenly as these do.
double effective_count(const Blocks& blocks, std::size_t rows);

struct MeanError {
  double error = 0;    // the standard error; infinite with one block
  double degrees = 0;  // of freedom

  // Half the width of a 95% interval, by Student's law.
  [[nodiscard]] double margin() const;
};

// Of the mean of one value a row, from the sums over blocks (Liang and Zeger 1986).
MeanError mean_error(std::span<const double> values, const Blocks& blocks);

}  // namespace leaklab::tally
