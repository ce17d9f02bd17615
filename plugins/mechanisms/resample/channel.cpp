#include "channel.hpp"

#include <leaklab/parallel.hpp>
#include <numeric>

#include "archive.hpp"

namespace leaklab::resample {

std::size_t Channel::feature_count() const {
  std::size_t count = 1 + target.classes + (secret.classes * (strata.size() + 1));
  for (const Reading& reading : readings) count += reading.features();
  return count;
}

std::vector<Symbols> Channel::symbols_of(const std::vector<Field>& fields) const {
  std::vector<Symbols> symbols(readings.size());
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    symbols[i] = readings[i].scale.symbols_of(fields[i]);
  }
  return symbols;
}

Symbols Channel::kept_of(const std::vector<Symbols>& symbols, std::size_t row) const {
  Symbols kept;
  for (std::size_t i = 0; i < readings.size(); ++i) {
    if (readings[i].kept) kept.push_back(symbols[i][row]);
  }
  return kept;
}

void Channel::add_entries(const std::vector<Symbols>& symbols, std::size_t row,
                          std::span<const float> predicted, std::vector<Entry>& entries) const {
  entries.push_back({0, 1});
  std::uint32_t feature = 1;
  for (std::size_t i = 0; i < readings.size(); ++i) {
    const Reading& reading = readings[i];
    const Symbol symbol = symbols[i][row];
    if (reading.kept) continue;
    if (!reading.scale.numeric) {
      entries.push_back({feature + symbol, 1});
    } else if (symbol == reading.scale.gap()) {
      entries.push_back({feature + 1, 1});
    } else {
      entries.push_back({feature, reading.ranks[symbol]});
    }
    feature += static_cast<std::uint32_t>(reading.features());
  }
  for (const float share : predicted.first(target.classes)) entries.push_back({feature++, share});
  const Symbols kept = kept_of(symbols, row);
  auto stratum = std::ranges::lower_bound(strata, kept);
  if (stratum != strata.end() && *stratum != kept) stratum = strata.end();
  feature += static_cast<std::uint32_t>(stratum - strata.begin()) * secret.classes;
  for (const float share : predicted.last(secret.classes)) entries.push_back({feature++, share});
}

void Channel::probabilities(std::span<const Entry> row, std::span<double> out) const {
  softmax(row, weights, out);
  for (std::size_t cell = 0; cell < out.size(); ++cell) {
    out[cell] += erasure * (shares[cell] - out[cell]);
  }
}

std::vector<double> Channel::probabilities(const std::vector<Symbols>& symbols,
                                           const learners::Bins& bytes, std::size_t row) const {
  const std::size_t folds =
      std::max({std::size_t{1}, target.forests.size(), secret.forests.size()});
  std::vector<double> mean(shares.size());
  std::vector<double> of_fold(shares.size());
  std::vector<float> predicted;
  std::vector<Entry> entries;
  for (std::size_t fold = 0; fold < folds; ++fold) {
    predicted.clear();
    target.predict(fold, bytes.row(row), predicted);
    secret.predict(fold, bytes.row(row), predicted);
    entries.clear();
    add_entries(symbols, row, predicted, entries);
    probabilities(entries, of_fold);
    for (std::size_t cell = 0; cell < mean.size(); ++cell) {
      mean[cell] += of_fold[cell] / static_cast<double>(folds);
    }
  }
  return mean;
}

void Channel::check() const {
  constexpr std::size_t byte_values = 256;
  constexpr double largest_weight = 1e100;
  require_sound(!readings.empty() && fine.size() == readings.size());
  for (std::size_t i = 0; i < readings.size(); ++i) {
    const Scale& scale = readings[i].scale;
    scale.check();
    fine[i].check();
    require_sound(fine[i].numeric == scale.numeric && fine[i].count() <= byte_values);
    require_sound(readings[i].ranks.size() == (scale.numeric ? scale.known : 0));
  }
  target.check(fine.size());
  secret.check(fine.size());
  require_sound(target.classes == 0 || secret.classes == 0 ||
                target.forests.size() == secret.forests.size());
  require_sound(std::ranges::is_sorted(strata) && erasure >= 0 && erasure <= 1);
  require_sound(!shares.empty() && std::ranges::min(shares) > 0 &&
                std::abs(std::accumulate(shares.begin(), shares.end(), 0.0) - 1) < 1e-9);
  require_sound(weights.size() == feature_count() * shares.size());
  for (const double weight : weights) require_sound(std::abs(weight) < largest_weight);
}

std::vector<double> Sender::shares_of(const Channel& channel, const std::vector<Symbols>& symbols,
                                      const learners::Bins& bytes, std::size_t row) const {
  constexpr std::size_t most_bytes = std::size_t{1} << 27;
  constexpr std::size_t overhead = 128;
  std::u16string key(bytes.row(row), bytes.row(row) + symbols.size());
  for (const Symbols& column : symbols) key.push_back(static_cast<char16_t>(column[row]));
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
  }
  std::vector<double> shares = channel.probabilities(symbols, bytes, row);
  const std::scoped_lock lock(mutex_);
  const std::size_t each = overhead + (2 * key.size()) + (shares.size() * sizeof(double));
  if (known_.size() * each < most_bytes) known_.emplace(std::move(key), shares);
  return shares;
}

void Sender::send(const Channel& channel, const std::vector<Field>& fields, const Context& context,
                  const Visit& visit) const {
  constexpr std::size_t rows_at_once = 2048;
  const std::vector<Symbols> symbols = channel.symbols_of(fields);
  const learners::Bins bytes = bytes_of(channel.fine, fields);
  std::vector<std::vector<double>> shares;
  for (std::size_t first = 0; first < bytes.split.rows(); first += rows_at_once) {
    context.stop_if_cancelled();
    shares.resize(std::min(rows_at_once, bytes.split.rows() - first));
    parallel_for(shares.size(), shares.size() < rows_at_once ? 1 : context.threads(),
                 [&](std::size_t i) { shares[i] = shares_of(channel, symbols, bytes, first + i); });
    for (std::size_t i = 0; i < shares.size(); ++i) visit(first + i, shares[i]);
  }
}

}  // namespace leaklab::resample
