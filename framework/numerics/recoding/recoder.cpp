#include "recoding/recoder.hpp"

#include <cmath>
#include <limits>

#include "tally/counts.hpp"

namespace leaklab::recoding {
namespace {

std::vector<double> row_of(FrameView frame, std::size_t row) {
  std::vector<double> values;
  values.reserve(frame.columns());
  for (const ColumnView column : frame) values.push_back(column[row]);
  return values;
}

std::size_t choose(const std::vector<Choice>& choices, Random& random) {
  double left = random.uniform();
  for (const Choice& choice : choices) {
    left -= choice.probability;
    if (left < 0) return choice.output;
  }
  return choices.back().output;
}

}  // namespace

void Recoder::apply(FrameView data, const FrameBuilder& release, Context& context) const {
  check_columns(data);
  std::vector<std::size_t> chosen;
  chosen.reserve(data.rows());
  for (const std::size_t box : boxes_of(state_.tree, data)) {
    chosen.push_back(choose(state_.channel[box], context.random()));
  }
  release.copy(take_rows(state_.outputs, chosen));
}

void Recoder::log_density(FrameView data, FrameView release, std::span<double> out,
                          Context& /*context*/) const {
  check_columns(data);
  std::multimap<std::size_t, std::size_t> rows_of_output;
  for (std::size_t row = 0; row < release.rows(); ++row) {
    const auto found = output_of_row_.find(row_of(release, row));
    if (found != output_of_row_.end()) rows_of_output.emplace(found->second, row);
  }
  std::ranges::fill(out, -std::numeric_limits<double>::infinity());
  const std::vector<std::size_t> boxes = boxes_of(state_.tree, data);
  for (std::size_t row = 0; row < data.rows(); ++row) {
    for (const Choice& choice : state_.channel[boxes[row]]) {
      const auto [first, last] = rows_of_output.equal_range(choice.output);
      if (first == last) continue;
      const double log_probability = std::log(choice.probability);
      for (auto at = first; at != last; ++at) out[at->second * data.rows() + row] = log_probability;
    }
  }
}

std::string Recoder::save(Context& /*context*/) const { return to_text(state_); }

void Recoder::load(std::string_view saved, Context& /*context*/) {
  State state = from_text(saved);
  const auto is_random = [](const auto& choices) { return choices.size() > 1; };
  if (draws_ == Draws::never && std::ranges::any_of(state.channel, is_random)) {
    throw BadInput("the saved fit draws at random, so it is damaged or of another mechanism");
  }
  set(std::move(state));
}

void Recoder::check_fit(FrameView secret, FrameView data) {
  if (data.rows() == 0 || data.columns() == 0 || secret.columns() == 0) {
    throw BadInput("a fit needs rows with a secret and at least one column of data");
  }
}

void Recoder::adopt(FrameView data, Tree tree, const Channel& channel, FrameView outputs) {
  const columns::Groups equal = tally::distinct_rows(outputs);
  State state{{}, std::move(tree), {}, take_rows(outputs, tally::first_rows(equal))};
  for (const ColumnView column : data) state.shape.add(column.name(), {}, column.type());
  for (const auto& choices : channel) {
    std::map<std::size_t, double> merged;
    double total = 0;
    for (const Choice& choice : choices) {
      merged[equal.of_row[choice.output]] += choice.probability;
      total += choice.probability;
    }
    auto& kept = state.channel.emplace_back();
    for (const auto& [output, probability] : merged) kept.push_back({output, probability / total});
  }
  set(std::move(state));
}

void Recoder::set(State state) {
  state_ = std::move(state);
  output_of_row_.clear();
  for (std::size_t row = 0; row < state_.outputs.rows(); ++row) {
    output_of_row_[row_of(state_.outputs, row)] = row;
  }
}

void Recoder::check_columns(FrameView data) const {
  if (state_.tree.empty()) throw std::logic_error("the mechanism has not been fitted");
  bool same = data.columns() == state_.shape.columns();
  for (std::size_t i = 0; same && i < data.columns(); ++i) {
    same = data[i].name() == state_.shape[i].name() &&
           data[i].categorical() == state_.shape[i].categorical();
  }
  if (same) return;
  std::string names;
  for (const std::string& name : state_.shape.view().names()) names += " \"" + name + "\"";
  throw BadInput("the fit needs the same columns, of the same types and in this order:" + names);
}

}  // namespace leaklab::recoding
