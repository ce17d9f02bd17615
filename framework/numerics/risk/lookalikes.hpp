// The rows most like a given one, by the sum of the fields' distances.
//
// A k-d tree is searched from the nearest box outwards, and given up after a fixed number of
// leaves, so the time is n log n in any dimension. A near copy lies in one of the
// first boxes. A row that is missed makes an attack weaker, and never its score unfair.
#pragma once

#include "risk/capped_sums.hpp"
#include "risk/lineup.hpp"

namespace leaklab::risk {

struct Match {
  float distance = HUGE_VALF;
  Row row = 0;  // of the lineup: a person, or after those a released row
};

// The same number for each row that was asked about, nearest first.
struct Matches {
  std::size_t each = 0;
  std::vector<Match> all;

  std::span<const Match> of(std::size_t asked) const { return {&all[asked * each], each}; }
};

class Lookalikes {
 public:
  static constexpr std::size_t leaf_size = block_rows;

  // Among these rows of the lineup, of which there is at least one.
  Lookalikes(const Lineup& lineup, const Places& fields, std::vector<Row> rows);

  // Gives `count` for each, or as many as there are rows; `count` is at most `leaf_size`.
  Matches nearest(std::span<const Row> asked, std::size_t count, const Context& context) const;

 private:
  struct Node {
    std::size_t first = 0;  // in `rows_`
    std::size_t last = 0;
    std::size_t children = 0;  // the first of two; 0 in a leaf
    std::size_t block = 0;     // of a leaf, in `blocks_`
  };
  using Queue = std::vector<std::pair<float, std::size_t>>;

  void grow(std::size_t index);
  std::size_t widest_axis(std::size_t index) const;
  void scan(std::span<const float> point, const Node& leaf, std::span<Match> best) const;
  void search(std::span<const float> point, std::span<Match> best, Queue& queue) const;

  std::vector<std::span<const float>> axes_;
  std::size_t padded_axes_;  // of a box, and of a point that is searched for
  std::vector<Row> rows_;
  std::vector<Node> nodes_;
  std::vector<float> boxes_;   // for each node, as distances_to_boxes takes them
  std::vector<float> blocks_;  // for each leaf, axis by axis
};

std::vector<Row> every_person(const Lineup& lineup);
std::vector<Row> every_released_row(const Lineup& lineup);

}  // namespace leaklab::risk
