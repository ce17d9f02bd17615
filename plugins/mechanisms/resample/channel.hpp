// q(cell | row): a softmax over the row's columns and its predicted secret and target. It is
// the mean of one softmax for each fold's forests, and so is to a new row just what it was to the
// rows of the fit. A softmax of the forests' mean would be another channel, of unknown leakage.
#pragma once

#include <functional>
#include <mutex>
#include <unordered_map>

#include "ascent.hpp"
#include "posterior.hpp"

namespace leaklab::resample {

// What the channel reads of one column.
struct Reading {
  Scale scale{};
  bool kept = false;
  std::vector<float> ranks{};  // of a number: each bin's middle rank, from -1/2 to 1/2

  // A rank and a gap, or each category. A kept column is not described again.
  std::size_t features() const { return kept ? 0 : scale.numeric ? 2 : scale.count(); }

  static void fields(auto& self, auto& archive) { archive(self.scale, self.kept, self.ranks); }
};

struct Channel {
  std::vector<Reading> readings{};
  std::vector<Scale> fine{};  // for the trees
  Posterior target{};
  Posterior secret{};
  // The commonest values of the kept columns, ascending. The secret has weights for each, and for
  // the rest, since the cell must hide it among rows that show the same.
  std::vector<Symbols> strata{};
  std::vector<double> weights{};  // [feature][cell]
  std::vector<double> shares{};   // of the cells
  double erasure = 0;

  std::size_t feature_count() const;
  std::vector<Symbols> symbols_of(const std::vector<Field>& fields) const;
  Symbols kept_of(const std::vector<Symbols>& symbols, std::size_t row) const;

  // Appends a row's entries. `predicted` has the probabilities of the target, then of the secret.
  void add_entries(const std::vector<Symbols>& symbols, std::size_t row,
                   std::span<const float> predicted, std::vector<Entry>& entries) const;

  void probabilities(std::span<const Entry> row, std::span<double> out) const;
  std::vector<double> probabilities(const std::vector<Symbols>& symbols,
                                    const learners::Bins& bytes, std::size_t row) const;
  void check() const;

  static void fields(auto& self, auto& archive) {
    archive(self.readings, self.fine, self.target, self.secret, self.strata, self.weights,
            self.shares, self.erasure);
  }
};

// Runs rows through a channel. An estimator asks about the same rows many times and the trees are
// most of the work, so it remembers the answers. Threads may share it.
class Sender {
 public:
  using Visit = std::function<void(std::size_t row, std::span<const double> probabilities)>;

  void send(const Channel& channel, const std::vector<Field>& fields, const Context& context,
            const Visit& visit) const;
  void forget() { known_.clear(); }

 private:
  std::vector<double> shares_of(const Channel& channel, const std::vector<Symbols>& symbols,
                                const learners::Bins& bytes, std::size_t row) const;

  mutable std::mutex mutex_;
  mutable std::unordered_map<std::u16string, std::vector<double>> known_;
};

}  // namespace leaklab::resample
