// The certificate and the exposure among the metrics of `bracket`, and both in words.
#pragma once

#include "evidence/evidence.hpp"

namespace leaklab::host {

// Why `bracket` gives none on rows that could have had one.
inline constexpr auto no_certificate_reason =
    "it needs a secret of 2 to 1,024 classes in the rows that judge it, and whole numbers count as "
    "classes only with ten rows each; \"types\" can make them categorical";

bool is_certified(const Metric& metric);

// Whether it is of one secret, of one class, or about known columns.
bool is_exposure(const Metric& metric);

// That of the first check which has one.
std::optional<Certificate> certificate_in(std::span<const Check> checks);

// Its bound on leakage.
Estimate figure_of(const Certificate& certificate);

// The bounds, rounded up, what they leave an attacker, and their conditions.
std::vector<std::string> certificate_lines(const Certificate& certificate, const std::string& unit);

std::string uncertifiable_text(const std::string& reason);

// Each secret, and its most exposed classes.
std::vector<std::string> exposure_lines(std::span<const Metric> exposure, const std::string& unit);

// What the known columns tell, and what the release adds to them.
std::vector<std::string> known_lines(std::span<const Metric> exposure, const std::string& unit);

// What a bound on dependent rows covers.
std::string release_unit_text(Evidence::Unit unit, std::optional<std::size_t> window);

}  // namespace leaklab::host
