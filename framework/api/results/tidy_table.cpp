#include "data/columns.hpp"
#include "results/columns.hpp"

namespace leaklab::host {
namespace {

void append_item(Data::Column& column, std::string_view text) { column.texts.emplace_back(text); }
void append_item(Data::Column& column, double number) { column.numbers.push_back(number); }
void append_item(Data::Column& column, std::int64_t count) {
  append_bits(column, static_cast<std::uint64_t>(count), sizeof(count));
}

Data::Column shape_for(const Get<std::string_view>& /*get*/) {
  return {.type = Data::Type::text, .storage = {.format = "u"}};
}
Data::Column shape_for(const Get<double>& /*get*/) { return {.type = Data::Type::float64}; }
Data::Column shape_for(const Get<std::int64_t>& /*get*/) { return {.type = Data::Type::int64}; }

}  // namespace

std::vector<Data::Column> tidy_table(const Results& results) {
  std::vector<Data::Column> table;
  for (const TidyColumn& tidy : tidy_columns(pointers_to(results.cells))) {
    const auto fill = [&](const auto& get) {
      Data::Column& column = table.emplace_back(shape_for(get));
      column.name = tidy.name;
      for (const CellResult& cell : results.cells) {
        for (const Row& row : cell.rows) append_item(column, get(cell, row));
      }
      if (column.has_texts() && !tidy.optional) column.gaps.assign(column.rows(), Data::Gap::value);
    };
    std::visit(fill, tidy.get);
  }
  return table;
}

}  // namespace leaklab::host
