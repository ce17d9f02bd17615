#include "stages/units.hpp"

#include <fmt/format.h>

#include <leaklab/abilities.hpp>

#include "stages/unit_rows.hpp"
#include "tally/counts.hpp"

namespace leaklab::host {
namespace {

constexpr std::size_t most_unit_cells = 1U << 25;
constexpr std::size_t fewest_sampled_units = 500;

// The frame of whole units has each slot's columns in turn, and last the number of rows in the
// unit. That number is released as it is, and a slot beyond it is released as zeros.
struct Slots {
  std::vector<std::string> names;  // of a row's columns

  // Under the names that the row's mechanism knows.
  Frame at(FrameView units, std::size_t slot) const {
    Frame row;
    for (std::size_t i = 0; i < names.size(); ++i) {
      leaklab_column column = units[(slot * names.size()) + i].raw();
      column.name = names[i].c_str();
      row.borrow({column, units.rows()});
    }
    return row;
  }
};

ColumnView sizes_in(FrameView units) { return units[units.columns() - 1]; }

std::size_t size_of(const ColumnView& sizes, std::size_t unit) {
  return std::stoul(sizes.raw().levels[sizes.code(unit)]);
}

std::vector<std::size_t> sizes_of(FrameView units) {
  std::vector<std::size_t> sizes(units.rows());
  for (std::size_t unit = 0; unit < sizes.size(); ++unit) {
    sizes[unit] = size_of(sizes_in(units), unit);
  }
  return sizes;
}

std::span<double> add_slot(const FrameBuilder& units, const ColumnView& column, std::size_t slot,
                           std::size_t rows) {
  const std::string name = fmt::format("{} [{}]", column.name(), slot);
  leaklab_column shape = column.raw();
  shape.name = name.c_str();
  return units.add_like({shape, 0}, rows);
}

// A row's mechanism, on each row of a unit.
class EachRow {
 public:
  EachRow(Mechanism one, FrameView data, FrameView release, std::size_t slots)
      : one_(std::move(one)), given_{data.names()}, released_{release.names()}, slots_(slots) {}

  bool offers(std::string_view ability) const { return one_.has(std::string(ability).c_str()); }

  void apply(FrameView data, const FrameBuilder& release, Context& context) const {
    const std::vector<std::size_t> sizes = sizes_of(data);
    for (std::size_t slot = 0; slot < slots_; ++slot) {
      for (const ColumnView column : one_.apply(given_.at(data, slot), context)) {
        const auto values = add_slot(release, column, slot, data.rows());
        for (std::size_t unit = 0; unit < values.size(); ++unit) {
          if (slot < sizes[unit]) values[unit] = column[unit];
        }
      }
    }
    release.copy(sizes_in(data));
  }

  void log_density(FrameView data, FrameView release, std::span<double> out,
                   Context& context) const {
    constexpr double impossible = -std::numeric_limits<double>::infinity();
    const std::size_t rows = data.rows();
    const std::vector<std::size_t> sizes = sizes_of(release);
    for (std::size_t i = 0; i < release.rows(); ++i) {
      const bool possible = is_blank_from(release, i, sizes[i]);
      for (std::size_t j = 0; j < rows; ++j) {
        out[(i * rows) + j] =
            possible && sizes_in(data)[j] == sizes_in(release)[i] ? 0 : impossible;
      }
    }
    std::vector<std::size_t> filled = columns::every_place(release.rows());
    std::vector<double> part(rows * release.rows());
    for (std::size_t slot = 0; slot < slots_; ++slot) {
      std::erase_if(filled, [&](std::size_t unit) { return sizes[unit] <= slot; });
      if (filled.empty()) break;
      Frame own = released_.at(release, slot);
      if (filled.size() < release.rows()) own = take_rows(own, filled);
      one_.log_density(given_.at(data, slot), own, std::span(part).first(rows * filled.size()),
                       context);
      for (std::size_t i = 0; i < filled.size(); ++i) {
        double* sums = &out[filled[i] * rows];
        std::transform(sums, sums + rows, &part[i * rows], sums, std::plus{});
      }
    }
  }

  // Only so that a bound on the code is not taken for exact.
  static void decode(FrameView /*code*/, const FrameBuilder& /*published*/, Context& /*context*/) {
    throw Skipped("whole units are not decoded");
  }

 private:
  bool is_blank_from(FrameView release, std::size_t unit, std::size_t slot) const {
    for (std::size_t i = slot * released_.names.size(); i + 1 < release.columns(); ++i) {
      if (release[i][unit] != 0) return false;
    }
    return true;
  }

  Mechanism one_;
  Slots given_;
  Slots released_;
  std::size_t slots_;
};

struct FixedUnits {
  std::size_t count;

  std::size_t population() const { return count; }
};

bool one_secret_each(const UnitRows& units, FrameView secret) {
  const columns::Groups classes = tally::distinct_rows(secret);
  const std::vector<std::size_t>& order = units.order();
  return std::ranges::all_of(columns::every_place(order.size()), [&](std::size_t position) {
    return classes.of_row[order[position]] ==
           classes.of_row[order[units.series_at(position).first]];
  });
}

// The row at stake comes first, then those after it, and last those before it.
Frame units_of(FrameView rows, const UnitRows& units, std::span<const std::size_t> positions,
               bool blank_spare_slots) {
  std::vector<UnitRows::Span> spans;
  std::vector<double> sizes;
  for (const std::size_t position : positions) {
    sizes.push_back(static_cast<double>(spans.emplace_back(units.unit_at(position)).size()));
  }
  Frame frame;
  for (std::size_t slot = 0; slot < units.widest(); ++slot) {
    for (const ColumnView column : rows) {
      const auto values = add_slot(frame.builder(), column, slot, positions.size());
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (blank_spare_slots && slot >= spans[i].size()) continue;
        const std::size_t offset = (positions[i] - spans[i].first + slot) % spans[i].size();
        values[i] = column[units.order()[spans[i].first + offset]];
      }
    }
  }
  const columns::Groups by_size = columns::groups_of_codes(sizes);
  std::vector<std::string> levels;
  for (const std::size_t unit : tally::first_rows(by_size)) {
    levels.push_back(std::to_string(spans[unit].size()));
  }
  frame.add("rows in the unit ", {by_size.of_row.begin(), by_size.of_row.end()},
            ColumnType::categorical, std::move(levels));
  return frame;
}

}  // namespace

UnitCell::UnitCell(const Cell& rows, const Blocks& blocks, const LoadedSource& source, Form form,
                   Context& context)
    : cell_(rows), blocks_(blocks) {
  const auto kept = [&](Frame frame) { return frames_.emplace_back(std::move(frame)).view(); };
  const UnitRows units(blocks, source);
  if (form == Form::summarised) {
    cell_.release = kept(side_by_side(kept(unit_summaries(units, rows.release)), rows.release));
    return;
  }
  std::vector<std::size_t> positions = columns::every_place(units.order().size());
  const bool people = !source.window() && one_secret_each(units, rows.secret);
  if (people) {
    std::erase_if(positions, [&](std::size_t at) { return units.series_at(at).first != at; });
  }
  // With few long series the blocks are stretches, and a fit has seen the same people.
  const bool independent = people && positions.size() == blocks.count;
  const std::size_t most = most_unit_cells / (units.widest() * rows.data.columns());
  if (most < std::min(positions.size(), fewest_sampled_units)) {
    throw Skipped(fmt::format(
        "a unit of {} rows is too long to judge whole; set a shorter \"window\"", units.widest()));
  }
  if (most < positions.size()) {
    context.warn(fmt::format("units of {} rows are long, so only {} of the {} are judged",
                             units.widest(), most, positions.size()));
    context.random().shuffle(positions);
    positions.resize(most);
  }
  std::vector<std::size_t> at_stake(positions.size());
  std::ranges::transform(positions, at_stake.begin(),
                         [&](std::size_t position) { return units.order()[position]; });
  blocks_ = independent ? Blocks{} : blocks.of_rows(at_stake);
  cell_ = {kept(take_rows(rows.secret, at_stake)),
           kept(units_of(rows.data, units, positions, false)),
           kept(units_of(rows.release, units, positions, true)),
           kept(take_rows(rows.target, at_stake)),
           make_object<Source>(std::make_unique<FixedUnits>(FixedUnits{positions.size()})),
           make_object<Mechanism>(
               std::make_unique<EachRow>(rows.mechanism, rows.data, rows.release, units.widest()))};
}

}  // namespace leaklab::host
