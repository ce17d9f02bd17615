#include "recoding/state.hpp"

#include <cmath>
#include <iomanip>
#include <leaklab/error.hpp>
#include <sstream>

#include "columns/well_formed.hpp"
#include "tally/counts.hpp"

namespace leaklab::recoding {
namespace {

constexpr auto version = "recoding-1";
constexpr std::size_t most_codes = std::size_t{1} << 32;

void write(std::ostream& out, FrameView frame) {
  out << frame.columns() << ' ' << frame.rows() << '\n';
  for (const ColumnView column : frame) {
    out << std::quoted(column.name()) << ' ' << static_cast<int>(column.type()) << ' '
        << column.level_count();
    for (const std::string& level : column.levels()) out << ' ' << std::quoted(level);
    for (const double value : column.values()) out << ' ' << value;
    out << '\n';
  }
}

void require(bool holds) {
  if (!holds)
    throw BadInput("the saved fit is damaged, or comes from another mechanism or version");
}

class Reader {
 public:
  explicit Reader(std::string_view text) : in_(std::string(text)), size_(text.size()) {}

  std::string text() {
    std::string word;
    require(static_cast<bool>(in_ >> std::quoted(word)));
    return word;
  }

  double number() {
    double value = 0;
    require(in_ >> value && std::isfinite(value));
    return value;
  }

  std::size_t below(std::size_t limit) {
    const double value = number();
    require(value >= 0 && value < static_cast<double>(limit) && value == std::floor(value));
    return static_cast<std::size_t>(value);
  }

  // Each item takes at least two bytes, which limits what a damaged count can allocate.
  std::size_t count() { return below(size_ / 2); }

 private:
  std::istringstream in_;
  std::size_t size_;
};

Frame read_frame(Reader& in) {
  const std::size_t width = in.count();
  const std::size_t rows = in.count();
  Frame frame;
  while (frame.columns() < width) {
    std::string name = in.text();
    const auto type = static_cast<ColumnType>(in.below(3));
    std::vector<std::string> levels(in.count());
    for (std::string& level : levels) level = in.text();
    std::vector<double> values(rows);
    for (double& value : values) value = in.number();
    frame.add(std::move(name), std::move(values), type, std::move(levels));
  }
  require(columns::is_well_formed(frame));
  return frame;
}

Channel read_channel(Reader& in, std::size_t outputs) {
  Channel channel(in.count());
  for (auto& choices : channel) {
    choices.resize(in.count());
    double total = 0;
    for (Choice& choice : choices) {
      choice = {in.below(outputs), in.number()};
      require(choice.probability > 0 && (total == 0 || choice.output > (&choice - 1)->output));
      total += choice.probability;
    }
    require(std::abs(total - 1) < 1e-9);
  }
  return channel;
}

Tree read_tree(Reader& in, FrameView shape, std::size_t boxes) {
  Tree tree(in.count());
  require(!tree.empty());
  for (std::size_t i = 0; i < tree.size(); ++i) {
    Node& node = tree[i];
    node = {in.below(tree.size()), in.below(boxes), in.below(shape.columns()), in.number()};
    node.low_codes.resize(in.count());
    for (double& code : node.low_codes) code = static_cast<double>(in.below(most_codes));
    require(node.low == 0 || (node.low > i && node.low + 1 < tree.size()));
    require(std::ranges::is_sorted(node.low_codes));
    require(node.low == 0 || node.low_codes.empty() != shape[node.column].categorical());
    node.tabulate();
  }
  return tree;
}

}  // namespace

std::string to_text(const State& state) {
  std::ostringstream out;
  out << version << '\n' << std::setprecision(17);
  write(out, state.shape);
  write(out, state.outputs);
  out << state.channel.size() << '\n';
  for (const auto& choices : state.channel) {
    out << choices.size();
    for (const Choice& choice : choices) out << ' ' << choice.output << ' ' << choice.probability;
    out << '\n';
  }
  out << state.tree.size() << '\n';
  for (const Node& node : state.tree) {
    out << node.low << ' ' << node.box << ' ' << node.column << ' ' << node.threshold << ' '
        << node.low_codes.size();
    for (const double code : node.low_codes) out << ' ' << code;
    out << '\n';
  }
  out << "end";
  return out.str();
}

State from_text(std::string_view text) {
  Reader in(text);
  require(in.text() == version);
  State state;
  state.shape = read_frame(in);
  state.outputs = read_frame(in);
  require(tally::distinct_rows(state.outputs).count == state.outputs.rows());
  state.channel = read_channel(in, state.outputs.rows());
  state.tree = read_tree(in, state.shape, state.channel.size());
  require(in.text() == "end");
  return state;
}

}  // namespace leaklab::recoding
