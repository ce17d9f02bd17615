// An assessment in words and tables, for the terminal and for its record alike.
#pragma once

#include <leaklab/assess.hpp>
#include <leaklab/compare.hpp>

namespace leaklab::host {

// "Found: membership and singling out.", or that none was or could be.
std::string finding_text(const Assessment& assessment);

// "singling out" for singling_out.
std::string spoken_name(std::string name);

Table risk_table(const Assessment& assessment);
Table attack_table(const Assessment& assessment);
Table copies_table(const Assessment& assessment);
Table exposed_table(const Assessment& assessment);

// Of the metrics of that measure, whose names may start with `prefix`.
Table fidelity_table(const std::vector<Metric>& metrics, const std::string& prefix = "");

std::vector<std::string> caveats_of(const Assessment& assessment);

}  // namespace leaklab::host
