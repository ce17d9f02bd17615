#include "recoding/outputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <optional>
#include <set>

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
                     const std::vector<Choice>& senders) {
  std::map<double, double> of_code;
  double mean = 0;
  double total = 0;
  for (const auto& [box, weight] : senders) {
    for (const Row row : partition.boxes[box].rows) {
      if (column.categorical()) of_code[column[row]] += weight;
      total += weight;
      mean += (column[row] - mean) * (weight / total);  // exact when all the values are equal
    }
  }
  if (of_code.empty()) return mean;
  return std::ranges::max_element(of_code, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

std::vector<bool> allowed_codes(const ColumnView& values, std::size_t column, const Tree& tree,
                                const Box& box) {
  std::vector<bool> allowed(values.level_count(), true);
  for (const Turn& turn : box.path) {
    const Node& node = tree[turn.node];
    if (node.column != column) continue;
    for (std::size_t code = 0; code < allowed.size(); ++code) {
      if (allowed[code]) allowed[code] = node.is_low(static_cast<double>(code)) == turn.low;
    }
  }
  return allowed;
}

std::string label_of_codes(const ColumnView& column, const std::vector<bool>& allowed) {
  constexpr std::size_t short_list = 4;
  constexpr std::size_t longest_list = 32;
  const auto inside = static_cast<std::size_t>(std::count(allowed.begin(), allowed.end(), true));
  const std::size_t outside = allowed.size() - inside;
  const bool negated = inside > short_list && outside < inside;
  if (outside == 0 || std::min(inside, outside) > longest_list) return "*";
  std::set<std::string> names;
  for (std::size_t code = 0; code < allowed.size(); ++code) {
    if (allowed[code] != negated) names.insert(column.level(code));
  }
  return fmt::format("{}{}", negated ? "not " : "", fmt::join(names, "|"));
}

std::string label_of_range(std::size_t column, const Tree& tree, const Box& box) {
  std::optional<double> above;
  std::optional<double> up_to;
  for (const Turn& turn : box.path) {
    if (tree[turn.node].column == column) (turn.low ? up_to : above) = tree[turn.node].threshold;
  }
  if (above && up_to) return fmt::format("({}, {}]", *above, *up_to);
  if (above) return fmt::format("> {}", *above);
  return up_to ? fmt::format("<= {}", *up_to) : "*";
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
    for (const auto& boxes : senders) values.push_back(typical_value(column, partition, boxes));
    const bool whole = std::ranges::all_of(values, [](double x) { return x == std::floor(x); });
    typical.add(column.name(), std::move(values), whole ? column.type() : ColumnType::continuous,
                column.levels());
  }
  return typical;
}

std::vector<std::string> box_labels(FrameView data, std::size_t column,
                                    const Partition& partition) {
  const ColumnView values = data[column];
  std::vector<std::string> labels;
  labels.reserve(partition.boxes.size());
  for (const Box& box : partition.boxes) {
    labels.push_back(
        values.categorical()
            ? label_of_codes(values, allowed_codes(values, column, partition.tree, box))
            : label_of_range(column, partition.tree, box));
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
  for (const auto& boxes : senders) {
    std::vector<bool> allowed(data[0].level_count());
    for (const Choice& sender : boxes) {
      const auto more = allowed_codes(data[0], 0, partition.tree, partition.boxes[sender.output]);
      for (std::size_t code = 0; code < more.size(); ++code) {
        if (more[code]) allowed[code] = true;
      }
    }
    const std::string plain = label_of_codes(data[0], allowed);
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
