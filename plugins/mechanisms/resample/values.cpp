#include "values.hpp"

#include <fmt/format.h>

#include <numeric>
#include <set>

#include "archive.hpp"
#include "columns/gaps.hpp"
#include "columns/order.hpp"

namespace leaklab::resample {
namespace {

// As wide as their range allows, around their mean. It stops short of that range, whose end is the
// value of one row.
Piece piece_of(std::span<const double> ascending) {
  const auto rows = static_cast<double>(ascending.size());
  double mean = 0;
  for (const double value : ascending) mean += value / rows;
  mean = std::clamp(mean, ascending.front(), ascending.back());
  const double reach =
      std::min(mean - ascending.front(), ascending.back() - mean) * (1 - (1 / rows));
  return {mean - reach, mean + reach, rows};
}

std::vector<Piece> pieces_of(const std::vector<double>& values, std::size_t min_count,
                             std::size_t rows_a_piece) {
  const std::vector<double> ascending = columns::sorted(values).values;
  std::vector<Piece> pieces;
  std::vector<double> loose;
  columns::for_each_run(ascending, [&](std::size_t first, std::size_t last) {
    if (last - first >= min_count) {
      pieces.push_back({ascending[first], ascending[first], static_cast<double>(last - first)});
    } else {
      loose.insert(loose.end(), last - first, ascending[first]);
    }
  });
  const std::size_t count =
      loose.size() < min_count ? 0 : std::max<std::size_t>(loose.size() / rows_a_piece, 1);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = i * loose.size() / count;
    const std::size_t last = (i + 1) * loose.size() / count;
    pieces.push_back(piece_of(std::span(loose).subspan(first, last - first)));
  }
  for (std::size_t i = 1; i < pieces.size(); ++i) pieces[i].rows += pieces[i - 1].rows;
  return pieces;
}

double draw_number(const std::vector<Piece>& pieces, bool whole, Random& random) {
  const Piece& piece =
      *std::ranges::lower_bound(pieces, random.uniform() * pieces.back().rows, {}, &Piece::rows);
  const double value = std::lerp(piece.low, piece.high, random.uniform());
  return whole ? std::round(value) + 0.0 : value;
}

void add_numbers(Values& values, const Field& field, const Scale& scale, const Symbols& symbols,
                 std::size_t min_count) {
  constexpr std::size_t most_pieces = 200;
  std::vector<std::vector<double>> of_bin(scale.count());
  for (std::size_t row = 0; row < symbols.size(); ++row) {
    of_bin[symbols[row]].push_back(field.column[row]);
  }
  for (Symbol bin = 0; bin < scale.known; ++bin) {
    auto pieces =
        pieces_of(of_bin[bin], min_count, std::max(2 * min_count, symbols.size() / most_pieces));
    if (pieces.empty()) continue;
    values.drawn.push_back(bin);
    values.bins.push_back(std::move(pieces));
  }
}

void add_categories(Values& values, const Field& field, const Scale& scale, double rare_share,
                    const Context& context) {
  constexpr double most_left_out = 0.02;
  const Symbol rest = scale.known - 1;
  values.labels.resize(rest);
  for (std::size_t code = 0; code < field.column.level_count(); ++code) {
    if (scale.of_code[code] < rest) values.labels[scale.of_code[code]] = field.column.level(code);
  }
  if (rare_share > most_left_out) {
    std::string label = "*";
    while (std::ranges::count(values.labels, label) > 0) label += "*";
    values.labels.push_back(label);
    context.warn(fmt::format(
        R"({:.0f}% of "{}" are categories too rare to draw (min_count), and are released as {})",
        100 * rare_share, field.column.name(), label));
  }
  values.drawn.resize(values.labels.size());
  std::iota(values.drawn.begin(), values.drawn.end(), 0);
}

}  // namespace

void Values::write(const std::string& name, const Scale& scale, const Symbols& places,
                   Random& random, Frame& table, Frame& marks) const {
  std::vector<double> cells(places.size());
  std::vector<bool> gaps(places.size());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    gaps[row] = drawn[places[row]] == scale.gap();
    if (!gaps[row]) {
      cells[row] = scale.numeric ? draw_number(bins[places[row]], whole, random) : places[row];
    }
  }
  if (scale.numeric) {
    table.add(name, std::move(cells), whole ? ColumnType::integer : ColumnType::continuous);
  } else {
    table.add(name, std::move(cells), ColumnType::categorical,
              labels.empty() ? std::vector<std::string>{LEAKLAB_GAP} : labels);
  }
  if (marked) columns::add_mark(marks, name, gaps);
}

void Values::check(const Scale& scale) const {
  require_sound(!drawn.empty() && drawn.back() <= scale.gap() &&
                std::ranges::adjacent_find(drawn, std::greater_equal{}) == drawn.end());
  const bool gaps = drawn.back() == scale.gap();
  require_sound((marked || !gaps) &&
                (scale.numeric ? bins.size() : labels.size()) == drawn.size() - (gaps ? 1 : 0));
  require_sound(std::set(labels.begin(), labels.end()).size() == labels.size());
  for (const std::string& label : labels) require_sound(label.find('\0') == std::string::npos);
  for (const auto& pieces : bins) {
    require_sound(!pieces.empty() && pieces.front().rows > 0 &&
                  std::ranges::is_sorted(pieces, {}, &Piece::rows));
  }
}

Values values_of(const Field& field, const Scale& scale, std::size_t min_count,
                 const Context& context) {
  Values values{.whole = field.column.type() == ColumnType::integer, .marked = field.marked};
  const Symbols symbols = scale.symbols_of(field);
  const std::vector<double> counts = counts_of(symbols, scale.count());
  if (scale.numeric) {
    add_numbers(values, field, scale, symbols, min_count);
  } else {
    add_categories(values, field, scale,
                   counts[scale.known - 1] / static_cast<double>(symbols.size()), context);
  }
  if (counts[scale.gap()] >= static_cast<double>(min_count) || values.drawn.empty()) {
    values.drawn.push_back(scale.gap());
    values.marked = true;
  }
  return values;
}

}  // namespace leaklab::resample
