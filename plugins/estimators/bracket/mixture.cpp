#include "mixture.hpp"

#include <array>

#include "exponentials.hpp"
#include "tally/counts.hpp"

namespace leaklab::bracket {
namespace {

// Like take_rows, but borrows the names of the categories, which may far outnumber the rows.
class SomeRows {
 public:
  SomeRows(FrameView frame, std::span<const std::size_t> rows)
      : values_(frame.columns() * rows.size()) {
    double* next = values_.data();
    for (const ColumnView column : frame) {
      leaklab_column taken = column.raw();
      taken.values = next;
      for (const std::size_t row : rows) *next++ = column[row];
      frame_.borrow({taken, rows.size()});
    }
  }

  FrameView view() const { return frame_; }

 private:
  std::vector<double> values_;
  Frame frame_;
};

}  // namespace

// For each release of a batch, the sums over all strata but its origin's.
struct Mixture::Partial {
  std::vector<double> log_scales;
  std::vector<double> sums;      // for each release and class, in units of e^log_scale
  std::vector<double> left_out;  // ln p(y|x) of the row that stands for the origin's stratum
};

Mixture::Mixture(Mechanism mechanism, FrameView data, const columns::Groups& classes,
                 std::size_t strata)
    : mechanism_(std::move(mechanism)),
      data_(data),
      classes_(classes),
      strata_(stratify(data, classes, strata)),
      members_(strata_),
      class_ends_(classes.count) {
  for (const double share : tally::shares(classes)) log_class_shares_.push_back(std::log(share));
  for (std::size_t stratum = 0; stratum < strata_.count; ++stratum) {
    log_sizes_.push_back(log_of(members_[stratum].size()));
    class_ends_[classes.of_row[members_[stratum].front()]] = stratum + 1;
  }
}

bool Mixture::exact() const {
  for (const ColumnView column : data_) {
    for (std::size_t row = 0; row < data_.rows(); ++row) {
      if (column[row] != column[members_[strata_.of_row[row]].front()]) return false;
    }
  }
  return true;
}

std::vector<Sums> Mixture::sums(const Batch& batch, Context& context) const {
  std::vector<std::size_t> stand_ins(strata_.count);
  for (std::size_t stratum = 0; stratum < strata_.count; ++stratum) {
    stand_ins[stratum] = members_[stratum][context.random().below(members_[stratum].size())];
  }
  const Partial partial = other_strata(batch, SomeRows(data_, stand_ins).view(), context);
  const std::vector<double> own =
      paired_densities(mechanism_, SomeRows(data_, batch.origins).view(), batch.release, context);

  std::vector<Sums> result(own.size());
  for (std::size_t i = 0; i < own.size(); ++i) {
    const std::size_t origin = batch.origins[i];
    const std::size_t stratum = strata_.of_row[origin];
    const std::size_t label = classes_.of_row[origin];
    const auto by_class = std::span(partial.sums).subspan(i * classes_.count, classes_.count);
    const double scale = partial.log_scales[i];
    const double rest = scale + std::log(std::accumulate(by_class.begin(), by_class.end(), 0.0));
    const double peer =
        stand_ins[stratum] == origin ? peer_density(batch, i, context) : partial.left_out[i];

    const double with = own[i] + log_sizes_[stratum];
    const double without = peer + log_of(members_[stratum].size() - 1);
    const double blind = partial.left_out[i] + log_sizes_[stratum];
    Sums& sums = result[i];
    sums = {own[i], log_add(rest, with), log_add(rest, without), log_add(rest, blind)};
    if (std::isnan(rest) || !std::isfinite(sums.with_origin) || !std::isfinite(own[i])) {
      throw std::runtime_error("the mechanism's density is 0 or undefined at its own release");
    }
    if (classes_.count == 1) continue;
    const double alike = scale + std::log(by_class[label]);
    sums.class_with_origin = log_add(alike, with);
    sums.class_without_origin = log_add(alike, without);
    sums.class_blind = log_add(alike, blind);
    sums.divergence = divergence(by_class, scale - sums.with_origin, label,
                                 std::exp(sums.class_with_origin - sums.with_origin));
  }
  return result;
}

Mixture::Partial Mixture::other_strata(const Batch& batch, FrameView stand_ins,
                                       Context& context) const {
  constexpr std::size_t block_width = 128;  // keeps a block of densities in the cache
  const std::size_t releases = batch.origins.size();
  Partial partial{std::vector(releases, -infinity), std::vector<double>(releases * classes_.count),
                  std::vector<double>(releases)};
  std::vector<double> block(releases * block_width);
  std::array<float, block_width> terms{};
  for (std::size_t first = 0; first < strata_.count; first += block_width) {
    const std::size_t width = std::min(block_width, strata_.count - first);
    mechanism_.log_density(slice_rows(stand_ins, first, width), batch.release, block, context);
    for (std::size_t i = 0; i < releases; ++i) {
      const auto logs = std::span(block).subspan(i * width, width);
      const std::size_t own = strata_.of_row[batch.origins[i]];
      if (own >= first && own < first + width) {
        partial.left_out[i] = std::exchange(logs[own - first], -infinity);
      }
      double* sums = &partial.sums[i * classes_.count];
      double& scale = partial.log_scales[i];
      const double top = scaled_exponentials(logs, &log_sizes_[first], scale, terms.data());
      if (top > scale) {
        const double shrink = std::exp(std::exchange(scale, top) - top);
        for (std::size_t label = 0; label < classes_.count; ++label) sums[label] *= shrink;
      }
      add_by_class(std::span(terms).first(width), first, sums);
    }
  }
  return partial;
}

void Mixture::add_by_class(std::span<const float> terms, std::size_t first, double* sums) const {
  std::size_t label = classes_.of_row[members_[first].front()];
  for (std::size_t begin = 0; begin < terms.size(); ++label) {
    const std::size_t end = std::min(terms.size(), class_ends_[label] - first);
    sums[label] += sum_of(terms.subspan(begin, end - begin));
    begin = end;
  }
}

// The density at a random row of the origin's stratum, other than the origin.
double Mixture::peer_density(const Batch& batch, std::size_t index, Context& context) const {
  const std::size_t origin = batch.origins[index];
  const auto rows = members_[strata_.of_row[origin]];
  if (rows.size() == 1) return -infinity;
  std::size_t peer = rows[context.random().below(rows.size() - 1)];
  if (peer == origin) peer = rows.back();
  double density = 0;
  mechanism_.log_density(slice_rows(data_, peer, 1), slice_rows(batch.release, index, 1),
                         {&density, 1}, context);
  return density;
}

double Mixture::divergence(std::span<const double> sums, double log_scale, std::size_t own_class,
                           double own_share) const {
  const double scale = std::exp(log_scale);
  double total = 0;
  for (std::size_t label = 0; label < sums.size(); ++label) {
    const double share = label == own_class ? own_share : sums[label] * scale;
    if (share > 0) total += share * (std::log(share) - log_class_shares_[label]);
  }
  return total;
}

std::vector<double> paired_densities(const Mechanism& mechanism, FrameView data, FrameView release,
                                     Context& context) {
  constexpr std::size_t side = 32;  // densities come in blocks, of which the diagonal is wanted
  std::vector<double> block(side * side);
  std::vector<double> paired(data.rows());
  for (std::size_t first = 0; first < paired.size(); first += side) {
    const std::size_t count = std::min(side, paired.size() - first);
    mechanism.log_density(slice_rows(data, first, count), slice_rows(release, first, count), block,
                          context);
    for (std::size_t i = 0; i < count; ++i) paired[first + i] = block[i * (count + 1)];
  }
  return paired;
}

Frame apply_quietly(const Mechanism& mechanism, FrameView data, Context& context) {
  Recorder recorder;
  Context quiet = context.part(recorder, context.random().fork(), context.threads());
  return mechanism.apply(data, quiet);
}

}  // namespace leaklab::bracket
