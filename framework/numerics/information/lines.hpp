// Columns as the rows of a matrix, for linear methods.
#pragma once

#include <leaklab/random.hpp>

#include "information/problem.hpp"

namespace leaklab::information {

// Columns are often combined in their own units, which ranks hide; and often bent, which ranks
// undo. A column that is not tame always gives its scores.
enum class Form : bool { scores, values };

inline constexpr std::size_t kMostIndicators = 32;

// The commonest levels with at least `least_rows` rows.
std::vector<std::size_t> common_levels(const Levels& levels, std::size_t most,
                                       std::size_t least_rows);

Line indicator(const Levels& levels, std::size_t level);

// Standardised: a line for a number, and for a category one for each common level but the first.
Matrix lines_of(const Columns& side, Form form, std::size_t most_levels = kMostIndicators);

// For each of those lines, its column.
Columns owners_of(const Columns& side, std::size_t most_levels = kMostIndicators);

// The scores, and the values too unless they are much the same.
std::vector<Form> forms_of(const Columns& side);

// Each value's normal score, drawn from all those that its level covers. That keeps the
// information, and leaves a standard normal density even at ties.
Line dithered_scores(const Variable& number, Random& random);

// The squares of a line, standardised. They show a dependence that is not monotone.
Line bend_of(std::span<const double> line);

// Lines as the numeric columns of a frame.
Frame frame_of(const Matrix& lines);

// -ln of the density at each value, from the spacings of its neighbours (Vasicek 1976). A tie is
// an atom, which has no density, so spacings count as at least `least_spacing`.
Terms surprises(std::span<const double> values, double least_spacing = 1e-12);

// The same of normal scores, whose spacings are too even to be a sample's.
Terms normal_surprises(std::span<const double> scores);

}  // namespace leaklab::information
