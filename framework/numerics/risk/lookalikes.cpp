#include "risk/lookalikes.hpp"

#include <bit>
#include <leaklab/parallel.hpp>

namespace leaklab::risk {
namespace {

constexpr std::size_t most_leaves = 40;  // the benchmark part `assess` measures what this finds

float capped(float distance) { return distance < 1 ? distance : 1; }

}  // namespace

Lookalikes::Lookalikes(const Lineup& lineup, const Places& fields, std::vector<Row> rows)
    : padded_axes_((fields.size() + axes_a_step - 1) / axes_a_step * axes_a_step),
      rows_(std::move(rows)),
      nodes_{{0, rows_.size()}} {
  for (const std::size_t field : fields) axes_.emplace_back(lineup.fields()[field].placed);
  for (std::size_t index = 0; index < nodes_.size(); ++index) grow(index);
}

// By the mean distance within some pairs, and where those are all alike, by the box.
std::size_t Lookalikes::widest_axis(std::size_t index) const {
  constexpr std::size_t pairs = 32;
  const Node& node = nodes_[index];
  const std::size_t half = (node.last - node.first) / 2;
  std::size_t widest = axes_.size();
  float most = 0;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const float* least = &boxes_[(2 * index * padded_axes_) + axis];
    float sum = capped(least[padded_axes_] - *least);
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      const std::size_t at = node.first + (pair * half / pairs);
      sum += capped(std::abs(axes_[axis][rows_[at]] - axes_[axis][rows_[at + half]]));
    }
    if (sum > most) std::tie(most, widest) = std::pair(sum, axis);
  }
  return widest;
}

void Lookalikes::grow(std::size_t index) {
  const Node node = nodes_[index];
  const std::span<Row> rows = std::span(rows_).subspan(node.first, node.last - node.first);
  boxes_.resize(2 * (index + 1) * padded_axes_);
  float* box = boxes_.data() + (2 * index * padded_axes_);
  for (const auto axis : axes_) {
    float least = HUGE_VALF;
    float most = -HUGE_VALF;
    for (const Row row : rows) {
      least = std::min(least, axis[row]);
      most = std::max(most, axis[row]);
    }
    box[padded_axes_] = most;
    *box++ = least;
  }
  const std::size_t widest = rows.size() > leaf_size ? widest_axis(index) : axes_.size();
  if (widest == axes_.size()) {
    const std::size_t kept = std::min(rows.size(), leaf_size);  // any more are the same row again
    nodes_[index] = {node.first, node.first + kept, 0, blocks_.size()};
    for (const auto axis : axes_) {
      for (std::size_t i = 0; i < leaf_size; ++i) blocks_.push_back(axis[rows[i % kept]]);
    }
    return;
  }
  // Equal values stay together, on the side that leaves the halves more even.
  const auto axis = axes_[widest];
  std::vector<float> values = columns::gather(axis, std::span<const Row>(rows));
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::ranges::nth_element(values, middle);
  const float median = *middle;
  const auto below = std::ranges::count_if(values, [&](float value) { return value < median; });
  const auto above = std::ranges::count_if(values, [&](float value) { return value > median; });
  const auto right = std::ranges::stable_partition(
      rows, [&](Row row) { return below < above ? axis[row] <= median : axis[row] < median; });
  nodes_[index].children = nodes_.size();
  nodes_.push_back({node.first, node.last - right.size()});
  nodes_.push_back({node.last - right.size(), node.last});
}

void Lookalikes::scan(std::span<const float> point, const Node& leaf, std::span<Match> best) const {
  std::array<float, leaf_size> sums;
  std::uint64_t nearer =
      nearer_in_block(point.first(axes_.size()), &blocks_[leaf.block], best.back().distance, sums);
  for (; nearer != 0; nearer &= nearer - 1) {
    const auto i = static_cast<std::size_t>(std::countr_zero(nearer));
    if (i >= leaf.last - leaf.first) return;
    if (sums[i] >= best.back().distance) continue;
    std::size_t at = best.size() - 1;
    for (; at > 0 && best[at - 1].distance > sums[i]; --at) best[at] = best[at - 1];
    best[at] = {sums[i], rows_[leaf.first + i]};
  }
}

void Lookalikes::search(std::span<const float> point, std::span<Match> best, Queue& queue) const {
  queue.assign(1, {0.0F, 0});
  for (std::size_t leaves = 0; !queue.empty(); ++leaves) {
    std::ranges::pop_heap(queue, std::greater{});
    auto [bound, index] = queue.back();
    queue.pop_back();
    if (bound >= best.back().distance) return;
    if (leaves >= most_leaves && std::isfinite(best.back().distance)) return;
    while (nodes_[index].children != 0) {
      const std::size_t first = nodes_[index].children;
      const auto distances = distances_to_boxes(point, &boxes_[2 * first * padded_axes_]);
      std::pair nearer(distances[0], first);
      std::pair farther(distances[1], first + 1);
      if (farther < nearer) std::swap(nearer, farther);
      if (farther.first < best.back().distance) {
        queue.push_back(farther);
        std::ranges::push_heap(queue, std::greater{});
      }
      index = nearer.second;
    }
    scan(point, nodes_[index], best);
  }
}

Matches Lookalikes::nearest(std::span<const Row> asked, std::size_t count,
                            const Context& context) const {
  constexpr std::size_t chunk = 512;
  Matches found{std::min(count, rows_.size()), {}};
  found.all.resize(asked.size() * found.each);
  parallel_for((asked.size() + chunk - 1) / chunk, context.threads(), [&](std::size_t part) {
    context.stop_if_cancelled();
    std::vector<float> point(padded_axes_);
    Queue queue;
    for (std::size_t i = part * chunk; i < std::min(asked.size(), (part + 1) * chunk); ++i) {
      for (std::size_t axis = 0; axis < axes_.size(); ++axis) point[axis] = axes_[axis][asked[i]];
      search(point, std::span(found.all).subspan(i * found.each, found.each), queue);
    }
  });
  return found;
}

std::vector<Row> every_person(const Lineup& lineup) {
  std::vector<Row> rows(lineup.people());
  std::iota(rows.begin(), rows.end(), Row{0});
  return rows;
}

std::vector<Row> every_released_row(const Lineup& lineup) {
  std::vector<Row> rows(lineup.released());
  std::iota(rows.begin(), rows.end(), static_cast<Row>(lineup.people()));
  return rows;
}

}  // namespace leaklab::risk
