// The draw stage: which rows of a source each later stage sees.
#pragma once

#include "digest/digest.hpp"
#include "loader/plugin_host.hpp"
#include "spec/spec.hpp"

namespace leaklab::host {

// What every stage works with.
struct Bench {
  PluginHost& host;
  Recorder& recorder;
  std::size_t threads = 1;
  Monitor* monitor = nullptr;

  // Both tell of progress, and throw Cancelled if they are told to.
  void begin(const std::string& stage, std::size_t total = 0) const {
    if (monitor != nullptr) monitor->begin(stage, total);
    if (monitor != nullptr) monitor->stop_if_cancelled();
  }
  void advance() const {
    if (monitor != nullptr) monitor->advance();
    if (monitor != nullptr) monitor->stop_if_cancelled();
  }

  // A context whose random stream depends on `key` alone.
  Context context(const std::string& key) const { return context(key, recorder); }
  Context context(const std::string& key, Recorder& reports) const {
    return host.context(reports, seeded_stream(key), threads);
  }
};

template <class Handle>
Handle make(const Use& use, Context& context) {
  return create<Handle>(use.name, as_settings(use.settings), context);
}

inline Sample sample_at(const Sample& all, std::span<const std::size_t> rows) {
  return {take_rows(all.secret, rows), take_rows(all.data, rows), take_rows(all.target, rows)};
}

// A source, with all its rows if it is a fixed set of them.
class LoadedSource {
 public:
  LoadedSource(const Entry& entry, const Bench& bench);

  const Source& handle() const { return source_; }
  const Use& use() const { return use_; }
  const std::string& identity() const { return identity_; }
  bool include_target() const { return include_target_; }
  const Sample* population() const { return population_ ? &*population_ : nullptr; }

  // All rows' secret before any binning; it has no columns if the source tells of none.
  FrameView exact_secret() const { return exact_secret_; }

  // What a leakage is about, given the secret of any rows of this source.
  Subject subject(FrameView secret) const;

  // Checked; with the target among the data if it is released too.
  Sample draw(std::size_t rows, Context& context) const;

  // The number that `samples` stands for, 0 being the default. Throws BadInput if too large.
  std::size_t rows_for(std::size_t samples) const;

 private:
  Use use_;
  Source source_;
  std::string identity_;
  bool include_target_;
  std::optional<Sample> population_;
  Frame exact_secret_;
  Subject subject_;  // of a population
};

// The rows of one source, size and repeat. They do not depend on mechanisms or methods.
class Rows {
 public:
  Rows(const LoadedSource& source, std::size_t samples, std::int64_t seed, std::size_t repeat);

  const LoadedSource& source() const { return source_; }
  std::size_t count() const { return count_; }
  const std::string& key() const { return key_; }

  // The rows that methods see. A table keeps half of its rows back for a mechanism that learns.
  Sample judged(bool learns, const Bench& bench) const;

  // Rows that are never judged, in `parts` that share none.
  std::vector<Sample> training(std::size_t parts, const Bench& bench) const;

  // Of a law: rows that no other purpose gets.
  Sample drawn(const std::string& purpose, const Bench& bench) const;

  // Of a table: all its rows, the judged ones first; and the places of the first `count` of them.
  Sample all() const;
  std::vector<std::size_t> order(std::size_t count) const;

 private:
  Sample shuffled(std::size_t first, std::size_t count) const;

  const LoadedSource& source_;
  std::size_t count_;
  std::string key_;
};

}  // namespace leaklab::host
