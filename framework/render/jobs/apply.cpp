// What a data owner is told about rows that a saved fit has released.
#include <fmt/format.h>

#include <leaklab/render.hpp>

#include <ostream>

#include "evidence/certificates.hpp"
#include "evidence/words.hpp"
#include "jobs/statement.hpp"
#include "text/nearest.hpp"

namespace leaklab {

void print_text(const Applied& applied, std::ostream& out) {
  using namespace host;
  std::vector<StatementPart> parts{
      {released_heading(applied.rows, applied.file, applied.shuffled)}};
  const auto line = [&](const std::string& words) { parts.back().lines.push_back(words); };
  line("columns: " + joined(applied.columns));
  line("mechanism: " + applied.mechanism + ", as it was fitted");
  if (!applied.carried.empty()) line("carried as they are: " + joined(applied.carried));

  const Findings& found = applied.findings;
  parts.push_back({"Leakage I(S;Y), as it was found on the fit's own table"});
  for (const Check& check : found.checks) line(check_text(check, applied.unit, false));
  if (found.checks.empty()) {
    line("unknown: " + (found.unchecked.empty() ? "no row was looked at" : found.unchecked));
  }

  const bool of_whole_units =
      !found.checks.empty() && found.checks.back().figure.evidence.unit > Evidence::Unit::row;
  if (of_whole_units) {
    line(fmt::format("that is for one {}, as the fit's table had them",
                     name_of(found.checks.back().figure.evidence.unit)));
  }

  parts.push_back({"Certificate of the fit, for the population"});
  if (found.certificate) {
    for (const std::string& words : certificate_lines(*found.certificate, applied.unit))
      line(words);
    line(
        "it covers these rows only if they come from that same population, which may have changed");
  } else {
    line("none: " + found.uncertified);
  }

  parts.push_back({"What that does not cover"});
  line("No secret was read, so nothing was verified on these rows, and no epsilon is claimed.");
  line("If the table has the secret, `release` can load the fit and check it there.");
  line("The figures carry over only to people like those of the fit's table.");
  if (of_whole_units) {
    line("Nor do they hold where more rows share a secret than there; that was not counted.");
  }
  line("Whoever was released before is now released twice, which leaks more.");
  for (const std::string& words : caveats_of_file(!applied.carried.empty(), applied.shuffled)) {
    line(words);
  }
  print_parts(parts, out);
}

}  // namespace leaklab
