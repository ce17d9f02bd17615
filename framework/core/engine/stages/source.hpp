// A source as the stages use it, with all its rows if it is a fixed set of them.
#pragma once

#include <set>

#include "columns/gaps.hpp"
#include "dependent/layout.hpp"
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

// A population is held once. Its gaps are the category LEAKLAB_GAP, or else stand-ins with marks.
class LoadedSource {
 public:
  LoadedSource(const Entry& entry, const Bench& bench);
  // A table that has been read already, and may have no secret. Its gaps are marked.
  LoadedSource(Use use, Sample rows, bool counts_gaps);
  LoadedSource(const LoadedSource&) = delete;
  LoadedSource& operator=(const LoadedSource&) = delete;

  // The table as a mechanism can take it, or null if that is this one: without the rows whose gaps
  // a step cannot take, and with marks for the gaps that are to pass one. A saved fit takes only
  // the gaps of the columns `known_to_fit`.
  std::unique_ptr<LoadedSource> for_mechanism(
      const Entry& mechanism, const Bench& bench,
      const std::optional<std::set<std::string>>& known_to_fit = {});

  // To a plugin that takes no gaps, a table has only its complete rows.
  const Source& handle(bool takes_gaps = true) const { return takes_gaps ? source_ : complete_; }
  const Use& use() const { return use_; }
  const std::string& identity() const { return identity_; }
  bool include_target() const { return include_target_; }

  // In the table's order, until it is arranged.
  const Sample* population() const { return population_ ? &*population_ : nullptr; }

  // The rows at these places of the table.
  Sample rows_at(std::span<const std::size_t> places) const;

  // Of a population, in the table's order; and of `sample`, which has the rows at those places.
  const Blocks& blocks() const { return blocks_; }
  Blocks blocks_at(std::span<const std::size_t> places, const Sample& sample) const;

  // Puts the population in an order, so that parts of it need no copy. Views of it change.
  void arrange(const std::string& name, std::span<const std::size_t> order);
  const std::string& arrangement() const { return arrangement_; }

  // Where a row stood before `for_mechanism` left others out.
  std::size_t origin(std::size_t place) const { return origins_.empty() ? place : origins_[place]; }

  bool serial() const { return draws_series_ || layout_.serial(); }
  bool independent() const { return !draws_series_ && layout_.independent(); }

  // Of release: a `window` of several rows, or else a group, or else a row.
  Evidence::Unit unit() const;
  std::optional<std::size_t> window() const;
  std::size_t groups() const { return layout_.groups.count; }
  std::size_t rows_in_file() const { return rows_in_file_; }

  // What an attacker knows of all rows, in the table's order. It may have no columns.
  FrameView known() const { return known_; }

  bool handed_over() const { return handed_over_; }
  std::optional<double> information() const { return information_; }
  bool has_gaps() const { return has_gaps_; }
  bool has_marks() const;

  // Whether a gap is a value to estimates; and the gaps that a plugin must be able to take.
  bool counts_gaps() const { return counts_gaps_; }
  columns::Gaps gaps() const { return counts_gaps_ ? columns::Gaps::marked : columns::Gaps::all; }

  // All rows' secret before any binning, in the table's order. It has no columns if the source
  // tells of none.
  FrameView exact_secret() const { return exact_secret_; }

  // What a leakage is about, given the secret of any rows of this source.
  Subject subject(FrameView secret) const;

  // Checked; with the target among the data if it is released too.
  Sample draw(std::size_t rows, Context& context) const;

  // The number that `samples` stands for, 0 being the default. Throws BadInput if too large.
  std::size_t rows_for(std::size_t samples) const;

 private:
  LoadedSource(const LoadedSource& whole, std::vector<std::size_t> rows,
               const std::set<std::string>& passed);

  void take_over(Context& context);
  void serve();
  void describe_secret(const Context& context);
  void lay_out(const Dependence& dependence, const Context& context);

  Use use_;
  Source source_;
  Source complete_;
  std::string identity_;
  bool include_target_;
  bool handed_over_ = false;
  bool has_gaps_ = false;
  bool counts_gaps_ = true;
  bool draws_series_ = false;
  std::optional<Sample> population_;
  Frame exact_secret_;
  dependent::Layout layout_;
  Blocks blocks_;
  Subject subject_;  // of a population
  std::string arrangement_;
  std::vector<std::size_t> held_at_;  // by place in the table; none if that is where it is held
  std::vector<std::size_t> origins_;
  Frame known_;
  bool grouped_ = false;
  std::size_t rows_in_file_ = 0;
  std::optional<double> information_;  // I(S;X), as the source that handed its rows over gave it
};

}  // namespace leaklab::host
