#include "runner/grid.hpp"

#include "digest/digest.hpp"
#include "store/encoding.hpp"

namespace leaklab::host {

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

}  // namespace leaklab::host
