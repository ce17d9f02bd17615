#include "results/columns.hpp"

#include <stdexcept>

#include "evidence/words.hpp"

namespace leaklab::host {
namespace {

using Columns = std::vector<EvidenceColumn>;

template <class Enum>
Enum known(std::string_view name) {
  if (const auto value = named<Enum>(name)) return *value;
  throw std::runtime_error("it holds the unknown word \"" + std::string(name) + '"');
}

// `place` gives the address of a value in a cell or its row, or null where there is none.
template <class Place>
void add_column(Columns& columns, std::string name, Place place) {
  using Held = std::remove_pointer_t<std::invoke_result_t<Place, CellResult&, Row&>>;
  using Item = std::conditional_t<std::is_same_v<Held, double>, double, std::string_view>;
  const auto get = [place](const CellResult& cell, const Row& row) -> Item {
    const Held* held = place(cell, row);
    if constexpr (std::is_same_v<Held, double>) {
      return held == nullptr ? unknown : *held;
    } else if constexpr (std::is_enum_v<Held>) {
      return held == nullptr ? Item() : name_of(*held);
    } else {
      return held == nullptr ? Item() : Item(*held);
    }
  };
  const auto set = [place](CellResult& cell, Row& row, Item item) {
    Held* held = place(cell, row);
    if (held == nullptr) return;
    if constexpr (std::is_enum_v<Held>) {
      *held = known<Held>(item);
    } else {
      *held = item;
    }
  };
  columns.push_back({std::move(name), Access<Item>{get, set}});
}

// The place of a member of what `owner` gives.
template <class Owner, class Member>
auto within(Owner owner, Member member) {
  return [=](auto& cell, auto& row) {
    auto* whole = owner(cell, row);
    return whole == nullptr ? nullptr : &(whole->*member);
  };
}

template <class Place>
void add_evidence(Columns& columns, const std::string& prefix, Place evidence) {
  add_column(columns, prefix + "evidence", within(evidence, &Evidence::kind));
  add_column(columns, prefix + "confidence", within(evidence, &Evidence::confidence));
  add_column(columns, prefix + "basis", within(evidence, &Evidence::basis));
  add_column(columns, prefix + "law", within(evidence, &Evidence::law));
  add_column(columns, prefix + "about", within(evidence, &Evidence::about));
  add_column(columns, prefix + "release_unit", within(evidence, &Evidence::unit));
}

void add_tuning(Columns& columns) {
  // This column comes first, since it tells which cells were tuned.
  const auto verdict = [](const CellResult& cell, const Row&) {
    return cell.tuned ? name_of(cell.tuned->verdict) : "";
  };
  const auto begin = [](CellResult& cell, Row&, std::string_view name) {
    if (!name.empty()) cell.tuned = Tuned{{}, known<Verdict>(name)};
  };
  columns.push_back({first_tuning_column, Access<std::string_view>{verdict, begin}});

  const auto tuned = [](auto& cell, auto&) { return cell.tuned ? &*cell.tuned : nullptr; };
  const auto budget = within(tuned, &Tuned::budget);
  const auto confirmed = within(tuned, &Tuned::confirmed);
  add_column(columns, "tuning.metric", within(budget, &Budget::on));
  add_column(columns, "tuning.limit", within(budget, &Budget::limit));
  add_column(columns, "tuning.value", within(confirmed, &Estimate::value));
  add_column(columns, "tuning.low", within(confirmed, &Estimate::low));
  add_column(columns, "tuning.high", within(confirmed, &Estimate::high));
  add_evidence(columns, "tuning.", within(confirmed, &Estimate::evidence));
}

}  // namespace

std::vector<EvidenceColumn> evidence_columns(bool with_tuning) {
  Columns columns;
  add_evidence(columns, "", [](auto&, auto& row) { return &row.evidence; });
  if (with_tuning) add_tuning(columns);
  return columns;
}

std::vector<TidyColumn> tidy_columns(const CellList& cells) {
  using Cell = const CellResult&;
  using Text = Get<std::string_view>;
  const auto of_row = [](auto member) {
    return [=](Cell, const Row& row) -> auto& { return row.*member; };
  };
  const auto of_cell = [](auto member) {
    return [=](Cell cell, const Row&) -> auto& { return cell.*member; };
  };
  const auto label = [](auto owner) {
    return [=](Cell cell, const Row&) -> auto& { return (cell.*owner)->label; };
  };
  std::vector<TidyColumn> columns{
      {"cell", Text(of_cell(&CellResult::id))},
      {"source", Text(label(&CellResult::source))},
      {"mechanism", Text(label(&CellResult::mechanism))},
      {"method", Text(label(&CellResult::method))},
      {"samples", Get<std::int64_t>(of_cell(&CellResult::samples))},
      {"repeat", Get<std::int64_t>(of_cell(&CellResult::repeat))},
      {"metric", Text(of_row(&Row::name))},
      {"value", Get<double>(of_row(&Row::value))},
      {"low", Get<double>(of_row(&Row::low))},
      {"high", Get<double>(of_row(&Row::high))},
      {"interval", Text([](Cell, const Row& row) -> auto& { return interval_name(row.interval); }),
       true},
      {"truth", Get<double>(of_row(&Row::truth))},
      {"unit", Text(of_row(&Row::unit))},
      {"seconds", Get<double>(of_row(&Row::seconds))},
      {"status", Text([](Cell, const Row& row) -> auto& { return status_name(row.status); })},
      {"message", Text(of_row(&Row::message))}};
  for (const ParameterColumn& column : parameter_columns(cells)) {
    const Text text = [=](Cell cell, const Row&) -> auto& { return column.of(cell); };
    columns.push_back({column.name, text, true});
    if (!column.numeric) continue;
    columns.back().get.emplace<Get<double>>(
        [=](Cell cell, const Row& row) { return as_number(text(cell, row)).value_or(unknown); });
  }
  const bool tuned =
      std::ranges::any_of(cells, [](const CellResult* cell) { return cell->tuned.has_value(); });
  for (const EvidenceColumn& column : evidence_columns(tuned)) {
    std::visit([&](const auto& access) { columns.push_back({column.name, access.get, true}); },
               column.access);
  }
  return columns;
}

}  // namespace leaklab::host
