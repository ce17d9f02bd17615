#include "release/statement.hpp"

#include <fmt/format.h>

#include "evidence/words.hpp"
#include "loader/nearest.hpp"
#include "view/text.hpp"

namespace leaklab::host {
namespace {

class Statement {
 public:
  Statement(const ReleasePlan& plan, const Release& release) : plan_(plan), release_(release) {}

  std::string write(const std::string& file) {
    heading(fmt::format("Released {} rows to {}, {}", release_.rows, file,
                        plan_.keep_order ? "in the table's order" : "shuffled"));
    line("columns: " + joined(release_.columns));
    std::string mechanism = "mechanism: " + plan_.mechanism.label;
    if (release_.tuned) {
      mechanism += fmt::format(", tuned to {} = {:.5g}", plan_.mechanism.tuning->column,
                               release_.tuned->real());
    }
    line(mechanism);
    if (release_.claim) {
      privacy();
      for (const std::string& rule : release_.reading) line(rule);
      line(
          "leakage and utility would come from the rows without noise, so they are not shown: "
          "`run` measures them, and so does a release with --max-leakage, which claims nothing");
      return text_;
    }
    leakage();
    heading("Utility");
    for (const Metric& metric : release_.utility) line(metric_text(metric));
    if (release_.utility.empty()) line("no measure applies");
    privacy();
    caveats();
    return text_;
  }

 private:
  void heading(const std::string& title) {
    text_ += (text_.empty() ? "" : "\n") + terminal_text(title) + '\n';
  }
  void line(const std::string& words) { text_ += "  " + terminal_text(words) + '\n'; }

  std::string information(double nats) const { return short_text(nats * per_nat(plan_.spec.unit)); }

  std::string metric_text(const Metric& metric) const {
    const bool nats = metric.unit == "nats";
    const auto number = [&](double value) { return nats ? information(value) : short_text(value); };
    const std::string value = metric.interval == Interval::bound
                                  ? number(metric.low) + " to " + number(metric.high)
                                  : number(metric.value);
    return metric.name + ": " + value + (nats ? " " + plan_.spec.unit : "");
  }

  void leakage() {
    const std::string& unit = plan_.spec.unit;
    heading("Leakage I(S;Y) about " + joined(release_.secret));
    for (const Check& check : release_.checks) {
      const bool all = check.on == Check::On::all_rows;
      line(fmt::format("{} to {} {} on {} {} rows{}", information(check.figure.low),
                       information(check.figure.high), unit, all ? "all" : "the", check.rows,
                       all ? "" : " that the fit did not see"));
    }
    if (release_.checks.empty()) line("unknown: " + release_.unchecked);
    line(std::isnan(release_.secret_entropy)
             ? "H(S), all there is to learn: unlimited, for a continuous secret"
             : "H(S), all there is to learn: " + information(release_.secret_entropy) + " " + unit);
    if (release_.max_leakage) {
      line("budget of " + information(*release_.max_leakage) + " " + unit +
           ": met, at the confidence of the bracket");
    } else {
      line("no leakage budget was set, so none was enforced");
    }
    if (release_.max_distortion)
      line("distortion budget of " + short_text(*release_.max_distortion) + ": met");
    if (!release_.tail.empty()) heading("Leakage by person, the upper tail");
    for (const Metric& metric : release_.tail) line(metric_text(metric));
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
    line(claim.grid > 0 ? fmt::format("exact noise on a grid of {}, from a cryptographic generator",
                                      claim.grid)
                        : "exact noise, from a cryptographic generator");
    line("it does not hide the number of rows");
  }

  void caveats() {
    heading("What a leakage budget does not cover");
    line("It is an average over people: a few may be exposed far more than the rest.");
    line("It assumes an attacker with no side knowledge, who cannot link rows to other data.");
    line("It is for this one release and this secret. A second release leaks more.");
    if (plan_.keep_order) line("The order of the rows, which was kept, can leak by itself.");
    line("This statement, and any saved fit, were computed from the secret: keep them private.");
  }

  const ReleasePlan& plan_;
  const Release& release_;
  std::string text_;
};

}  // namespace

std::string statement(const ReleasePlan& plan, const Release& release, const std::string& file) {
  return Statement(plan, release).write(file);
}

}  // namespace leaklab::host
