// Mechanisms that treat each column on its own, through one channel a column.
#pragma once

#include <leaklab/handles.hpp>

#include <memory>
#include <span>
#include <vector>

namespace leaklab::noise {

class Channel {
 public:
  virtual ~Channel() = default;

  virtual void apply(const ColumnView& data, const FrameBuilder& release, Random& random) const = 0;

  // Adds ln p(release[i] | data[j]) to out[i * data's rows + j].
  virtual void add_log_density(const ColumnView& data, const ColumnView& release,
                               std::span<double> out) const = 0;
};

// Adds term(data[j], release[i]) to out[i * data's rows + j], in a loop that vectorises.
template <class Term>
void add_to_pairs(std::span<const double> data, std::span<const double> release,
                  std::span<double> out, Term term) {
  double* row = out.data();
  for (const double released : release) {
    for (std::size_t j = 0; j < data.size(); ++j) row[j] += term(data[j], released);
    row += data.size();
  }
}

inline constexpr double log_of_zero = -std::numeric_limits<double>::infinity();

// A null channel leaves its column untouched.
using Channels = std::vector<std::unique_ptr<Channel>>;

// The base of such a mechanism, whose `prepare` sets the channels.
class Columnwise {
 public:
  static GapTreatment gap_treatment() { return GapTreatment::passed; }
  void apply(FrameView data, const FrameBuilder& release, Context& context) const;
  void log_density(FrameView data, FrameView release, std::span<double> out,
                   Context& context) const;

 protected:
  void set_channels(Channels channels, std::vector<std::string> names);

  // A claim covers the whole row, so this throws Skipped if any column is untouched.
  void require_all_touched() const;

 private:
  void check_columns(FrameView frame) const;

  Channels channels_;
  std::vector<std::string> names_;
};

}  // namespace leaklab::noise
