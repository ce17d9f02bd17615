#include "recoding/outputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "columns/gaps.hpp"

namespace leaklab::recoding {
namespace {

// For each output, the boxes that may be sent to it, each in the place of Choice::output.
Channel reversed(const Channel& channel) {
  Channel senders;
  for (std::size_t box = 0; box < channel.size(); ++box) {
    for (const Choice& choice : channel[box]) {
      senders.resize(std::max(senders.size(), choice.output + 1));
      senders[choice.output].push_back({box, choice.probability});
    }
  }
  return senders;
}

double typical_value(const ColumnView& column, const Partition& partition,
                     const std::vector<Choice>& senders, const std::vector<bool>& gaps) {
  std::map<double, double> of_code;
  double mean = 0;
  double total = 0;
  for (const auto& [box, weight] : senders) {
    for (const Row row : partition.boxes[box].rows) {
      if (gaps[row]) continue;
      if (column.categorical()) of_code[column[row]] += weight;
      total += weight;
      mean += (column[row] - mean) * (weight / total);  // exact when all the values are equal
    }
  }
  if (total == 0 && !senders.empty() && !partition.boxes[senders[0].output].rows.empty()) {
    return column[partition.boxes[senders[0].output].rows.front()];  // the stand-in
  }
  if (of_code.empty()) return mean;
  return std::ranges::max_element(of_code, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

// "*", unless the categories inside or those outside are few enough to list. Only then is
// `codes(inside)` asked for one of the two.
template <class Codes>
std::string label_of_codes(const ColumnView& column, std::size_t inside, const Codes& codes) {
  constexpr std::size_t short_list = 4;
  constexpr std::size_t longest_list = 32;
  const std::size_t outside = column.level_count() - inside;
  if (outside == 0 || std::min(inside, outside) > longest_list) return "*";
  const bool negated = inside > short_list && outside < inside;
  std::set<std::string> names;
  for (const double code : codes(!negated))
    names.insert(column.level(static_cast<std::size_t>(code)));
  return fmt::format("{}{}", negated ? "not " : "", fmt::join(names, "|"));
}

template <class Wanted>
std::vector<double> codes_where(const ColumnView& column, const Wanted& wanted) {
  std::vector<double> codes;
  for (std::size_t code = 0; code < column.level_count(); ++code) {
    if (wanted(code)) codes.push_back(static_cast<double>(code));
  }
  return codes;
}

// A cut's low categories are among those that reach it. So a box allows those of its last low turn
// on the column, or else all, less the low ones of each later turn.
std::string label_of_turns(const ColumnView& column, const Tree& tree,
                           std::span<const Turn> turns) {
  const std::vector<double>* start = nullptr;
  std::vector<const std::vector<double>*> removed;
  std::size_t inside = column.level_count();
  for (const Turn& turn : turns) {
    const std::vector<double>& low = tree[turn.node].low_codes;
    inside = turn.low ? low.size() : inside - low.size();
    removed.push_back(&low);
    if (!turn.low) continue;
    start = &low;
    removed.clear();
  }
  return label_of_codes(column, inside, [&](bool list_inside) {
    std::set<double> gone;
    for (const auto* codes : removed) gone.insert(codes->begin(), codes->end());
    if (start == nullptr && !list_inside) return std::vector(gone.begin(), gone.end());
    std::vector<double> kept =
        start != nullptr ? *start : codes_where(column, [](std::size_t) { return true; });
    std::erase_if(kept, [&](double code) { return gone.contains(code); });
    if (list_inside) return kept;
    return codes_where(column, [&](std::size_t code) {
      return !std::ranges::binary_search(kept, static_cast<double>(code));
    });
  });
}

std::string label_of_range(const Tree& tree, std::span<const Turn> turns) {
  std::optional<double> above;
  std::optional<double> up_to;
  for (const Turn& turn : turns) (turn.low ? up_to : above) = tree[turn.node].threshold;
  if (above && up_to) return fmt::format("({}, {}]", *above, *up_to);
  if (above) return fmt::format("> {}", *above);
  return up_to ? fmt::format("<= {}", *up_to) : "*";
}

// For each box, the categories of the only column that fall into it.
std::vector<std::vector<double>> codes_by_box(const ColumnView& column,
                                              const Partition& partition) {
  Frame every;
  every.add("", codes_where(column, [](std::size_t) { return true; }));
  std::vector<std::vector<double>> codes(partition.boxes.size());
  const std::vector<std::size_t> boxes = boxes_of(partition.tree, every);
  for (std::size_t row = 0; row < every.rows(); ++row) {
    codes[boxes[row]].push_back(every[0][row]);
  }
  return codes;
}

}  // namespace

Channel one_output_a_box(std::size_t boxes) {
  Channel channel;
  for (std::size_t box = 0; box < boxes; ++box) channel.push_back({{box, 1}});
  return channel;
}

Frame typical_rows(FrameView data, const Partition& partition, const Channel& channel) {
  const Channel senders = reversed(channel);
  Frame typical;
  for (const ColumnView column : data) {
    std::vector<double> values;
    const std::vector<bool> gaps = columns::marked_rows(data, column.name());
    for (const auto& boxes : senders)
      values.push_back(typical_value(column, partition, boxes, gaps));
    const bool whole = std::ranges::all_of(values, [](double x) { return x == std::floor(x); });
    typical.add(column.name(), std::move(values), whole ? column.type() : ColumnType::continuous,
                column.levels());
  }
  return typical;
}

std::vector<std::string> box_labels(FrameView data, std::size_t column,
                                    const Partition& partition) {
  const ColumnView values = data[column];
  const Tree& tree = partition.tree;
  std::vector<std::string> labels;
  labels.reserve(partition.boxes.size());
  std::map<std::pair<std::size_t, bool>, std::string> by_last_turn;
  for (const Box& box : partition.boxes) {
    std::vector<Turn> turns = box.path;
    std::erase_if(turns, [&](const Turn& turn) { return tree[turn.node].column != column; });
    if (turns.empty()) {
      labels.emplace_back(values.level_count() == 1 && columns::gap_code(values) ? LEAKLAB_GAP
                                                                                 : "*");
      continue;
    }
    const auto [label, is_new] = by_last_turn.try_emplace({turns.back().node, turns.back().low});
    if (is_new) {
      label->second =
          values.categorical() ? label_of_turns(values, tree, turns) : label_of_range(tree, turns);
    }
    labels.push_back(label->second);
  }
  return labels;
}

Frame named_outputs(FrameView data, const Partition& partition, const Channel& channel) {
  const Channel senders = reversed(channel);
  std::vector<std::string> labels;
  Frame outputs;
  if (data.columns() > 1 || !data[0].categorical()) {
    for (std::size_t i = 1; i <= senders.size(); ++i) labels.push_back(fmt::format("g{}", i));
    std::string name = data[0].name() + "_group";
    while (data.find(name)) name += "_";
    add_labels(outputs, name, labels);
    outputs.builder().copy(typical_rows(data, partition, channel));
    return outputs;
  }
  std::set<std::string> taken;
  const auto of_box = codes_by_box(data[0], partition);
  for (const auto& boxes : senders) {
    std::vector<bool> sends(of_box.size());
    for (const Choice& sender : boxes) sends[sender.output] = true;
    std::size_t inside = 0;
    for (std::size_t box = 0; box < sends.size(); ++box)
      inside += sends[box] ? of_box[box].size() : 0;
    const std::string plain = label_of_codes(data[0], inside, [&](bool list_inside) {
      std::vector<double> codes;
      for (std::size_t box = 0; box < sends.size(); ++box) {
        if (sends[box] == list_inside)
          codes.insert(codes.end(), of_box[box].begin(), of_box[box].end());
      }
      return codes;
    });
    std::string label = plain;
    for (int copy = 2; !taken.insert(label).second; ++copy) {
      label = fmt::format("{} ({})", plain, copy);
    }
    labels.push_back(label);
  }
  add_labels(outputs, data[0].name(), labels);
  return outputs;
}

void add_labels(Frame& frame, const std::string& name, const std::vector<std::string>& labels) {
  std::map<std::string, double> code_of;
  std::vector<std::string> levels;
  std::vector<double> codes;
  for (const std::string& label : labels) {
    const auto [entry, is_new] = code_of.emplace(label, static_cast<double>(levels.size()));
    if (is_new) levels.push_back(label);
    codes.push_back(entry->second);
  }
  frame.add(name, std::move(codes), ColumnType::categorical, std::move(levels));
}

}  // namespace leaklab::recoding
