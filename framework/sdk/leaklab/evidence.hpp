// What stands behind a number. See leaklab_evidence.
#pragma once

#include <leaklab/abi.h>
#include <leaklab/sized.hpp>

#include <cstdint>
#include <limits>
#include <string>

namespace leaklab {

inline constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

struct Evidence {
  enum class Kind : std::uint8_t { unstated, estimate, lower_bound, upper_bound, exact };
  enum class Basis : std::uint8_t { unstated, asymptotic, finite_sample };
  enum class Law : std::uint8_t { unstated, source, table, population };
  enum class Unit : std::uint8_t { unstated, row, person, window };

  Kind kind = Kind::unstated;
  double confidence = unknown;
  Basis basis = Basis::unstated;
  Law law = Law::unstated;

  // The host knows these two, and fills them in.
  std::string about{};         // the secret as it was judged, and any side knowledge
  Unit unit = Unit::unstated;  // of release
};

namespace detail {

// A value of a later header is taken as unstated.
template <class Enum>
Enum known_up_to(Enum last, std::int32_t raw) {
  return raw >= 0 && raw <= static_cast<std::int32_t>(last) ? static_cast<Enum>(raw) : Enum{};
}

template <class Raw>
Evidence evidence_in(const Raw& raw) {
  const leaklab_evidence stated = read_sized(&raw).evidence;
  return {known_up_to(Evidence::Kind::exact, stated.kind),
          stated.confidence > 0 && stated.confidence <= 1 ? stated.confidence : unknown,
          known_up_to(Evidence::Basis::finite_sample, stated.basis),
          known_up_to(Evidence::Law::population, stated.law)};
}

inline leaklab_evidence raw_evidence(const Evidence& evidence) {
  return {static_cast<std::int32_t>(evidence.kind), static_cast<std::int32_t>(evidence.basis),
          static_cast<std::int32_t>(evidence.law), evidence.confidence};
}

}  // namespace detail
}  // namespace leaklab
