// Mixtures of Gaussian laws, fitted by expectation-maximisation (Dempster, Laird and Rubin 1977).
// Within a component, categories are independent of all else.
#pragma once

#include <leaklab/context.hpp>

#include "information/problem.hpp"

namespace leaklab::information {

struct Points {
  Matrix lines;
  std::vector<Levels> categories{};  // their counts are of all rows

  [[nodiscard]] std::size_t rows() const { return lines.columns(); }
  [[nodiscard]] Points at(const Rows& rows) const;
};

struct Component {
  double weight = 0;
  Line mean{};
  Matrix covariance{};
  std::vector<Line> log_shares{};  // for each category, of each level

  [[nodiscard]] Matrix centred(Matrix lines) const;
};

// Consecutive lines and categories, such as those of one side.
struct Margin {
  std::size_t first_line;
  std::size_t lines;
  std::size_t first_category;
  std::size_t categories;
};

struct Beliefs {
  Matrix shares;  // of each component, in each row
  Terms log_densities;
};

struct Mixture {
  std::vector<Component> components{};
  double pull = 1;  // each covariance gets this many made-up rows of the pooled one

  [[nodiscard]] Beliefs beliefs(const Points& points, const Margin& margin) const;
  [[nodiscard]] Beliefs beliefs(const Points& points) const;

  // After at most so many more rounds on these points.
  [[nodiscard]] Mixture refitted(const Points& points, int rounds) const;
};

struct Search {
  Mixture mixture;
  double likelihood;  // of a validation row
  bool finished = false;
};

// One component, or one for each combination of a few categories if that is better.
Search start_search(const Points& training, const Points& validation);

// Adds components, up to `most`, while the validation rows gain.
void continue_search(Search& search, const Points& training, const Points& validation,
                     std::size_t most, Context& context);

}  // namespace leaklab::information
