#include "runner/grid.hpp"

#include "digest/digest.hpp"
#include "store/encoding.hpp"

namespace leaklab::host {
namespace {

std::shared_ptr<const Setup> setup_of(const Entry& entry) {
  return std::make_shared<const Setup>(Setup{entry.label, entry.parameters});
}

}  // namespace

std::size_t Grid::size() const {
  return spec_.sources.size() * spec_.samples.size() * spec_.mechanisms.size() * spec_.repeats *
         spec_.methods.size();
}

Point Grid::at(std::size_t cell) const {
  const auto digit = [&](std::size_t base) { return std::exchange(cell, cell / base) % base; };
  const Entry& method = spec_.methods[digit(spec_.methods.size())];
  const std::size_t repeat = digit(spec_.repeats) + 1;
  const Entry& mechanism = spec_.mechanisms[digit(spec_.mechanisms.size())];
  const std::size_t samples = spec_.samples[digit(spec_.samples.size())];
  return {spec_.sources[cell], samples, mechanism, repeat, method};
}

std::string Grid::id(std::size_t cell) const {
  constexpr std::size_t id_length = 16;
  const Point point = at(cell);
  Encoder key;
  key.count(spec_.seed);
  key.count(point.samples);
  key.count(point.repeat);
  for (const Entry* entry : {&point.source, &point.mechanism, &point.method}) {
    key.text(entry->label);
    key.text(entry->identity);
  }
  return digest(key.bytes()).substr(0, id_length);
}

CellResult Grid::blank(std::size_t cell) const {
  const Point point = at(cell);
  CellResult result;
  result.id = id(cell);
  result.source = setup_of(point.source);
  result.mechanism = setup_of(point.mechanism);
  result.method = setup_of(point.method);
  result.samples = point.samples;
  result.repeat = point.repeat;
  return result;
}

void explain(CellResult& cell, const Point& point, const std::string& unit, Status status,
             const std::string& message, double seconds) {
  const auto add = [&](const std::string& metric, const std::string& its_unit) {
    Row& row = cell.rows.emplace_back();
    row.name = metric;
    row.unit = its_unit;
    row.seconds = seconds;
    row.status = status;
    row.message = message;
  };
  if (point.method.kind == Kind::measure) return add(point.method.steps.front().name, "");
  add("leakage", unit);
  if (!point.mechanism.steps.empty()) add("utility", unit);
}

}  // namespace leaklab::host
