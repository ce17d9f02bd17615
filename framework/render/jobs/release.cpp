// What a data owner is told about a release, and the lines that tell how far a job is.
#include <fmt/format.h>

#include <leaklab/render.hpp>

#include <ostream>

#include "evidence/certificates.hpp"
#include "evidence/words.hpp"
#include "jobs/statement.hpp"
#include "text/nearest.hpp"
#include "text/text.hpp"

namespace leaklab {
namespace {

using namespace host;
using Topic = StatementPart::Topic;

class Statement {
 public:
  explicit Statement(const Release& release) : release_(release) {}

  std::vector<StatementPart> write() {
    heading(released_heading(release_.rows, release_.file, release_.shuffled));
    line("columns: " + joined(release_.columns));
    std::string mechanism = "mechanism: " + release_.mechanism;
    if (release_.tuned) {
      mechanism +=
          fmt::format(", tuned to {} = {:.5g}", release_.tuned_parameter, release_.tuned->real());
    }
    line(mechanism);
    if (release_.claim) {
      privacy();
      for (const std::string& rule : release_.reading) line(rule);
      line(
          "leakage and utility would come from the rows without noise, so they are not shown: "
          "`run` measures them, and so does a release with ‹max_leakage›, which claims nothing");
      line(
          R"(this file fills its gaps; with ‹missing = "keep"› both show them, and so count all that )"
          "they can tell of the secret");
      return parts_;
    }
    for (const std::string& rule : release_.reading) line(rule);
    leakage();
    certificate();
    exposure();
    tail();
    if (!release_.reached.empty()) heading("Reached in the file, of what the mechanism promises");
    metrics(release_.reached);
    utility();
    privacy();
    caveats();
    return parts_;
  }

 private:
  void heading(const std::string& title, Topic topic = Topic::other) {
    parts_.push_back({title, topic});
  }
  void line(const std::string& words) { parts_.back().lines.push_back(words); }

  std::string information(double nats) const {
    return short_text(nats * per_nat(release_.unit)) + " " + release_.unit;
  }

  void metrics(const std::vector<Metric>& metrics) {
    for (const Metric& metric : metrics) line(metric_text(metric, release_.unit));
  }

  void leakage() {
    const Findings& found = release_.findings;
    heading("Leakage I(S;Y) about " + release_.about, Topic::leakage);
    for (const Check& check : found.checks) {
      const bool fewer = check.on == Check::On::all_rows && check.rows < release_.rows &&
                         check.figure.evidence.unit != Evidence::Unit::person;
      line(check_text(check, release_.unit, found.unseen_at_the_fit) +
           (fewer ? " that have the secret" : ""));
    }
    if (found.checks.empty()) line("unknown: " + found.unchecked);
    line("H(S), all there is to learn: " + (std::isnan(release_.secret_entropy)
                                                ? "unlimited, for a continuous secret"
                                                : information(release_.secret_entropy)));
    budgets();
    if (!found.checks.empty() && release_.dependent_rows) {
      line(release_unit_text(found.checks.back().figure.evidence.unit, release_.window));
    }
  }

  void certificate() {
    const Findings& found = release_.findings;
    heading("Certificate for the population");
    if (!found.certificate) return line("none: " + found.uncertified);
    for (const std::string& words : certificate_lines(*found.certificate, release_.unit))
      line(words);
    if (release_.budgets.leakage && !release_.budgets.certified) {
      line("the budget was not held to it, but to the table's own law");
    }
  }

  void exposure() {
    const auto section = [&](const std::string& title, const std::vector<std::string>& lines,
                             Topic topic = Topic::other) {
      if (!lines.empty()) heading(title, topic);
      for (const std::string& words : lines) line(words);
    };
    section("Who is exposed, under the table's own law",
            exposure_lines(release_.exposure, release_.unit), Topic::exposure);
    section("To an attacker with side knowledge", known_lines(release_.exposure, release_.unit));
  }

  void tail() {
    const Findings& found = release_.findings;
    if (found.checks.empty() || found.checks.back().tail.empty()) return;
    heading(fmt::format("Leakage by person about {}, the upper tail: each an {}", release_.about,
                        name_of(Evidence::Kind::estimate)));
    for (Metric metric : found.checks.back().tail) {
      metric.evidence = {};
      line(metric_text(metric, release_.unit));
    }
  }

  void budgets() {
    const Findings& found = release_.findings;
    Estimate worst = found.checks.empty() ? Estimate{} : worst_of(found.checks);
    if (release_.budgets.certified && found.certificate) worst = figure_of(*found.certificate);
    if (const auto& limit = release_.budgets.leakage) {
      line(fmt::format("budget of {}: {}", information(*limit),
                       verdict_text(verdict_on(worst, *limit), worst.evidence)));
    } else {
      if (!found.checks.empty()) line("the higher end: " + evidence_text(worst.evidence));
      line("no leakage budget was set, so none was enforced");
    }
    if (const auto& limit = release_.budgets.distortion; limit && found.distortion) {
      line(fmt::format(
          "distortion budget of {}: {}", short_text(*limit),
          verdict_text(verdict_on(*found.distortion, *limit), found.distortion->evidence)));
    }
  }

  void utility() {
    heading("Utility", Topic::utility);
    const std::vector<Metric>& all = release_.utility;
    for (std::size_t i = 0; i < all.size(); ++i) {
      std::string words = metric_text(all[i], release_.unit);
      if (i + 1 < all.size() && all[i + 1].name.find(" halves_") != std::string::npos) {
        words += " (two halves of the real table: " + short_text(all[++i].value) + ")";
      }
      line(words);
    }
    for (const std::string& reason : release_.unmeasured) line("not measured, " + reason);
    if (release_.utility.empty()) {
      line("no measure applies");
    } else {
      line(fmt::format(
          "measured on all rows of the file{}",
          release_.fitted_here ? "; the fit saw half, so new rows may fare worse" : ""));
    }
  }

  void privacy() {
    heading("Differential privacy");
    if (!release_.claim) {
      line("none is claimed" + (release_.unclaimed.empty() ? "" : ": " + release_.unclaimed));
      return;
    }
    const Claim& claim = *release_.claim;
    line(epsilon_text(exact_text(claim.epsilon), exact_text(claim.delta),
                      proof_for(Evidence::Unit::row, joined(release_.columns))) +
         ", for any change to the content of one row");
    // A claim gives only the coarsest of the columns' grids.
    const std::string grid = fmt::format(" on a grid of {}{}", claim.grid,
                                         release_.columns.size() > 1 ? " or finer" : "");
    line("exact noise" + (claim.grid > 0 ? grid : "") + ", from a cryptographic generator");
    line("it does not hide the number of rows");
  }

  void caveats() {
    heading("What a leakage budget does not cover", Topic::caveats);
    line("It is an average over people: a few may be exposed far more than the rest.");
    line("It assumes an attacker with no side knowledge, who cannot link rows to other data.");
    line("It is for this one release and this secret. A second release leaks more.");
    if (const auto& certificate = release_.findings.certificate;
        certificate && certificate->earlier) {
      line(
          "The saved fit's certificate covers these rows only if they are of the same population.");
    }
    for (const std::string& words :
         caveats_of_file(!carried_by(release_).empty(), release_.shuffled)) {
      line(words);
    }
  }

  const Release& release_;
  std::vector<StatementPart> parts_;
};

}  // namespace

std::string host::released_heading(std::size_t rows, const std::string& file, bool shuffled) {
  return fmt::format("Released {} rows{}, {}", rows, file.empty() ? "" : " to " + file,
                     shuffled ? "shuffled" : "in the table's order");
}

std::vector<std::string> host::caveats_of_file(bool carries, bool shuffled) {
  std::vector<std::string> lines;
  if (carries)
    lines.emplace_back("What the carried columns tell, or can be linked to, comes on top.");
  if (!shuffled) lines.emplace_back("The order of the rows, which was kept, can leak by itself.");
  return lines;
}

void host::print_parts(const std::vector<StatementPart>& parts, std::ostream& out) {
  const char* gap = "";
  for (const StatementPart& part : parts) {
    out << std::exchange(gap, "\n") << terminal_text(part.title) << '\n';
    for (const std::string& words : part.lines) out << "  " << terminal_text(words) << '\n';
  }
}

std::vector<std::string> host::carried_by(const Release& release) {
  std::vector<std::string> names;
  for (const Data::Column& column : release.cells) {
    if (!release.table.view().find(column.name)) names.push_back(column.name);
  }
  return names;
}

std::vector<StatementPart> host::statement_of(const Release& release) {
  return Statement(release).write();
}

void print_text(const Release& release, std::ostream& out) {
  if (!release.refusal.empty()) {
    out << "refused: " << release.refusal << ".\nNothing was written.\n";
    return;
  }
  print_parts(statement_of(release), out);
  if (release.claim) return;
  out << "  This statement, and any saved fit, were computed from the secret: keep them private.\n";
}

void print_text(const RunPlan& plan, std::ostream& out) { out << host::plan_text(plan) << '\n'; }

void print_text(const Progress& progress, std::ostream& out) {
  out << host::progress_text(progress);
}

}  // namespace leaklab
