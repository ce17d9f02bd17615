#include "information.hpp"

#include <cmath>
#include <initializer_list>

#include "neighbours/mixed_space.hpp"
#include "row_terms.hpp"

namespace leaklab::ksg {
namespace {

using columns::Row;
using columns::Values;
using neighbours::Axis;
using neighbours::Count;
using neighbours::MixedSpace;
using neighbours::Workers;

// A variable as axes to search along.
struct Coordinates {
  explicit Coordinates(const columns::Variable& variable)
      : axes(variable.numeric.begin(), variable.numeric.end()), codes(variable.codes) {}

  std::vector<Axis> axes;
  columns::Views codes;
};

MixedSpace space_of(std::initializer_list<Coordinates*> parts, std::size_t rows) {
  std::vector<Axis*> axes;
  columns::Views codes;
  for (Coordinates* part : parts) {
    for (Axis& axis : part->axes) axes.push_back(&axis);
    codes.insert(codes.end(), part->codes.begin(), part->codes.end());
  }
  return {axes, codes, rows};
}

// The counts of every row at the distance of its k-th neighbour.
class Neighbourhoods {
 public:
  Neighbourhoods(MixedSpace& joint, MixedSpace& a, MixedSpace& b, MixedSpace& given, Values radii,
                 const Workers& workers)
      : radii_(radii), a_(a.count(radii, workers)), b_(b.count(radii, workers)) {
    if (!given.numeric().empty()) given_ = given.count(radii, workers);
    // Without a tie in some margin, the joint count is known: k − 1 inside and one in the shell.
    std::vector<double> tied_radii;
    for (std::size_t row = 0; row < radii.size(); ++row) {
      if (!is_tied(row)) continue;
      tied_radii.resize(radii.size(), neighbours::no_radius);
      tied_radii[row] = radii[row];
    }
    if (!tied_radii.empty()) joint_ = joint.count(tied_radii, workers);
  }

  [[nodiscard]] bool is_tied(std::size_t row) const {
    return radii_[row] == 0 || a_[row].shell > 1 || b_[row].shell > 1 ||
           (!given_.empty() && given_[row].shell > 1);
  }

  [[nodiscard]] double term(std::size_t row, const RowTerms& terms) const {
    const auto others = static_cast<Row>(radii_.size() - 1);
    if (!is_tied(row)) {
      return terms.untied(a_[row].inside, b_[row].inside,
                          given_.empty() ? others : given_[row].inside);
    }
    const Count everyone = radii_[row] > 0 ? Count{others, 0} : Count{0, others};
    return terms.tied({joint_[row], a_[row], b_[row], given_.empty() ? everyone : given_[row]},
                      radii_[row]);
  }

 private:
  Values radii_;
  std::vector<Count> a_;
  std::vector<Count> b_;
  std::vector<Count> given_;
  std::vector<Count> joint_;
};

// The counts in one margin, out to the farthest there of each row's k joint neighbours. A row with
// no such extent gets an empty count.
std::vector<Count> count_in_rectangles(MixedSpace& margin, const neighbours::Nearest& nearest,
                                       std::size_t k, const Workers& workers) {
  std::vector<double> extents(nearest.kth_distance.size());
  for (const Values values : margin.numeric()) {
    for (std::size_t i = 0; i < nearest.rows.size(); ++i) {
      extents[i / k] = std::max(extents[i / k], std::abs(values[nearest.rows[i]] - values[i / k]));
    }
  }
  for (std::size_t row = 0; row < extents.size(); ++row) {
    if (extents[row] == 0 || std::isinf(nearest.kth_distance[row])) {
      extents[row] = neighbours::no_radius;
    }
  }
  return margin.count(extents, workers);
}

// Ignores the categorical columns of `given`, which are constant in a stratum.
Information information_in_stratum(const Sample& sample, Method method, const Workers& workers) {
  if (sample.rows < 2) return {0, sample.rows};
  const std::size_t k = std::min(method.k, sample.rows - 1);
  Coordinates a(sample.a);
  Coordinates b(sample.b);
  Coordinates given(sample.given);
  given.codes.clear();
  MixedSpace joint = space_of({&a, &b, &given}, sample.rows);
  MixedSpace margin_a = space_of({&a, &given}, sample.rows);
  MixedSpace margin_b = space_of({&b, &given}, sample.rows);
  MixedSpace margin_given = space_of({&given}, sample.rows);

  const bool rectangles =
      method.algorithm == 2 && !a.axes.empty() && !b.axes.empty() && given.axes.empty();
  const neighbours::Nearest nearest = joint.nearest(k, rectangles, workers);
  const Neighbourhoods around(joint, margin_a, margin_b, margin_given, nearest.kth_distance,
                              workers);
  std::vector<Count> in_a;
  std::vector<Count> in_b;
  if (rectangles) {
    in_a = count_in_rectangles(margin_a, nearest, k, workers);
    in_b = count_in_rectangles(margin_b, nearest, k, workers);
  }

  const RowTerms terms(sample.rows, k);
  Information result;
  for (std::size_t row = 0; row < sample.rows; ++row) {
    const double radius = nearest.kth_distance[row];
    const bool second =
        rectangles && !around.is_tied(row) && in_a[row].shell == 1 && in_b[row].shell == 1;
    const double term = second ? terms.in_rectangle(in_a[row], in_b[row]) : around.term(row, terms);
    result.nats += term;
    if (method.pointwise) result.terms.push_back(term);
    result.rare_rows += std::isinf(radius) || k < method.k ? 1 : 0;
  }
  result.nats /= static_cast<double>(sample.rows);
  return result;
}

}  // namespace

Sample subsample(const Sample& whole, std::span<const Row> rows) {
  columns::Table own_codes;
  const auto take = [&](const columns::Variable& variable) {
    columns::Variable part{columns::gather(columns::views_of(variable.numeric), rows), {}};
    for (const Values codes : variable.codes) {
      part.codes.emplace_back(own_codes.emplace_back(columns::gather(codes, rows)));
    }
    return part;
  };
  return {rows.size(), take(whole.a), take(whole.b), take(whole.given), std::move(own_codes)};
}

Information information(const Sample& sample, Method method, const Workers& workers) {
  if (sample.given.codes.empty()) return information_in_stratum(sample, method, workers);
  const columns::Groups strata = columns::groups_of_codes(sample.given.codes, sample.rows);
  const columns::Members members(strata);
  Information result{.terms = std::vector<double>(method.pointwise ? sample.rows : 0)};
  for (std::size_t stratum = 0; stratum < strata.count; ++stratum) {
    const Sample part = subsample(sample, members[stratum]);
    const Information own = information_in_stratum(part, method, workers);
    result.nats += own.nats * static_cast<double>(part.rows);
    result.rare_rows += own.rare_rows;
    for (std::size_t i = 0; i < own.terms.size(); ++i)
      result.terms[members[stratum][i]] = own.terms[i];
  }
  result.nats /= static_cast<double>(sample.rows);
  return result;
}

}  // namespace leaklab::ksg
