#include <fmt/format.h>
#include <leaklab/parallel.hpp>

#include <iostream>

#include "shell/supervised.hpp"
#include "shell/table_flags.hpp"
#include "estimate/estimate.hpp"
#include "evidence/words.hpp"
#include "text/nearest.hpp"
#include "spec/spec.hpp"
#include "store/results.hpp"
#include "tables/read_table.hpp"
#include "view/table.hpp"
#include "text/text.hpp"

namespace leaklab::cli {
namespace {

using namespace host;
using Names = std::vector<std::string>;

struct Finding {
  Names a;
  Answer answer{};
  std::string refusal{};  // with --each, why this column has no estimate
};

Frame pick(FrameView table, const Names& names) {
  Frame picked;
  for (const std::string& name : names) picked.borrow(table[table.find(name).value_or(0)]);
  return picked;
}

std::string json_list(const Names& texts) {
  Names quoted;
  for (const std::string& text : texts) quoted.push_back(json_text(text));
  return "[" + joined(quoted) + "]";
}

std::string json_name(std::string_view name) { return name.empty() ? "null" : json_text(name); }

bool consistent_with_zero(const Estimate& estimate) {
  return estimate.value <= 0 || estimate.low <= 0;
}

class MiCommand : public Command {
 public:
  std::string summary() const override {
    return "Estimate the mutual information between columns of a data file";
  }

  void declare(Options& options) override {
    options.positional("DATA", file_, "A data file, or - for standard input").required();
    options.value("a", "COLS", a_list_, "One side's columns; with --each, all others by default");
    options.value("b", "COLS", b_list_, "The other side's columns").required();
    options.value("given", "COLS", given_list_, "Columns that the attacker already knows");
    options.flag("each", each_, "Rank every column of --a by itself against --b");
    options.value("estimator", "NAME", question_.estimator, "The estimator; auto by default");
    options.value("set", "KEY=VALUE", assignments_, "Set a parameter of the estimator");
    options.value("permutations", "N", question_.permutations,
                  "Test against independence, with N shuffles");
    options.choice("unit", {"nats", "bits"}, unit_, "The unit; nats by default");
    options.value("seed", "N", question_.seed, "The seed; 1 by default");
    options.value("jobs", "N", jobs_, "Cores to use; all by default");
    options.flag("json", json_, "Print JSON");
    declare_table_flags(options, table_settings_);
  }

  int run(Session& session) override {
    constexpr std::size_t most_permutations = 1'000'000;
    if (jobs_ == 0) throw BadInput("--jobs must be at least 1");
    if (question_.permutations > most_permutations) {
      throw BadInput("--permutations may be at most " + std::to_string(most_permutations));
    }
    question_.settings = settings_from(
        assignments_, session.host.catalog().get(Kind::estimator, question_.estimator));
    const Frame table = read_columns(session.host);
    rows_ = table.rows();

    std::vector<Finding> findings;
    for (const std::string& name : each_ ? a_ : Names{}) findings.push_back({{name}});
    if (!each_) findings.push_back({a_});
    const std::size_t threads = std::max<std::size_t>(1, jobs_ / findings.size());
    parallel_for(findings.size(), jobs_, [&](std::size_t i) {
      try {
        findings[i].answer = answer(question_, pick(table, findings[i].a), pick(table, b_),
                                    pick(table, given_), session.host, threads);
      } catch (const Skipped& reason) {
        if (!each_) throw;
        findings[i].refusal = reason.what();
      }
    });
    std::ranges::stable_sort(findings, std::greater{}, [](const Finding& one) {
      return one.refusal.empty() ? one.answer.estimate.value : -HUGE_VAL;
    });
    print(findings);
    return exit_done;
  }

 private:
  Frame read_columns(PluginHost& host) {
    a_ = split_list(a_list_);
    b_ = split_list(b_list_);
    given_ = split_list(given_list_);
    if (b_.empty() || (a_.empty() && !each_)) {
      throw BadInput("--a and --b each need a column, or a comma-separated list of them");
    }
    tables::TableOptions options = tables::table_options_from(table_settings_);
    options.others = a_.empty();
    for (const Names* names : {&a_, &b_, &given_}) {
      for (const std::string& name : *names) {
        const bool known = std::ranges::count(options.columns, name) > 0;
        if (known && names == &given_)
          throw BadInput("\"" + name + "\" is both given and asked about");
        if (!known) options.columns.push_back(name);
      }
    }
    Recorder reports;
    Context context = host.context(reports, Random(0), jobs_);
    Frame table = tables::read_table(file_, options, context);
    table_warnings_ = reports.warnings;
    for (std::size_t i = options.columns.size(); i < table.columns(); ++i)
      a_.push_back(table[i].name());
    if (a_.empty()) throw BadInput(file_ + " has no other column to rank");
    return table;
  }

  double shown(double nats) const { return nats * per_nat(unit_); }

  std::string json_of(const Finding& finding) const {
    const Estimate& estimate = finding.answer.estimate;
    Names warnings = table_warnings_;
    warnings.insert(warnings.end(), finding.answer.warnings.begin(), finding.answer.warnings.end());
    if (!finding.refusal.empty()) warnings.push_back(finding.refusal);
    const Fields members{{"a", json_list(finding.a)},
                         {"b", json_list(b_)},
                         {"given", json_list(given_)},
                         {"value", json_number(shown(estimate.value))},
                         {"low", json_number(shown(estimate.low))},
                         {"high", json_number(shown(estimate.high))},
                         {"interval", json_name(interval_name(estimate.interval))},
                         {"evidence", json_name(name_of(estimate.evidence.kind))},
                         {"confidence", json_number(estimate.evidence.confidence)},
                         {"basis", json_name(name_of(estimate.evidence.basis))},
                         {"law", json_name(name_of(estimate.evidence.law))},
                         {"p_value", json_number(finding.answer.p_value)},
                         {"unit", json_text(unit_)},
                         {"estimator", json_text(question_.estimator)},
                         {"rows", std::to_string(rows_)},
                         {"warnings", json_list(warnings)},
                         {"notes", json_list(finding.answer.notes)}};
    Names parts;
    for (const auto& [key, value] : members) parts.push_back(json_text(key) + ": " + value);
    return "{" + joined(parts) + "}";
  }

  std::string quantity(const std::string& a) const {
    return "I(" + a + "; " + joined(b_) + (given_.empty() ? "" : " | " + joined(given_)) + ")";
  }

  std::string method() const {
    return question_.estimator + " on " + std::to_string(rows_) + " rows";
  }

  // What a figure shows beyond an estimate, if anything.
  static std::string worth_of(const Estimate& figure) {
    Evidence evidence = figure.evidence;
    if (evidence.kind <= Evidence::Kind::estimate) return "";
    evidence.unit = Evidence::Unit::unstated;  // nothing is released
    const bool lower = evidence.kind == Evidence::Kind::lower_bound;
    const bool by_value =
        evidence.kind == Evidence::Kind::exact || std::isnan(lower ? figure.low : figure.high);
    const char* end = lower ? "the low end" : "the high end";
    return fmt::format("{}: {}", by_value ? "the value" : end, evidence_text(evidence));
  }

  void print_one(const Answer& found) const {
    const Estimate& estimate = found.estimate;
    std::cout << terminal_text(quantity(joined(a_))) << " = " << short_text(shown(estimate.value))
              << ' ' << unit_ << (consistent_with_zero(estimate) ? ", consistent with 0" : "")
              << '\n';
    if (estimate.interval != Interval::none) {
      std::cout << fmt::format("  {:.10g}% interval ", 100 * estimate.evidence.confidence)
                << short_text(shown(estimate.low)) << " to " << short_text(shown(estimate.high))
                << (estimate.interval == Interval::sampling ? " (spread only, blind to bias)\n"
                                                            : "\n");
    }
    if (question_.permutations > 0) {
      std::cout << "  p = " << short_text(found.p_value) << " against independence, from "
                << question_.permutations << " permutations\n";
    }
    std::cout << "  estimated by " << method()
              << (estimate.side == Side::lower ? ", which errs low" : "") << '\n';
    if (const std::string worth = worth_of(estimate); !worth.empty())
      std::cout << "  " << worth << '\n';
    for (const std::string& note : found.notes) std::cout << "  " << terminal_text(note) << '\n';
  }

  void print_ranking(const std::vector<Finding>& findings) const {
    Table table{quantity("column") + " in " + unit_ + ", by " + method(),
                {"column", "value", "low", "high", "p", ""}};
    for (const Finding& finding : findings) {
      const Estimate& estimate = finding.answer.estimate;
      table.rows.push_back({finding.a.front(),
                            finding.refusal.empty() ? short_text(shown(estimate.value)) : "skipped",
                            short_text(shown(estimate.low)), short_text(shown(estimate.high)),
                            short_text(finding.answer.p_value),
                            consistent_with_zero(estimate) ? "consistent with 0" : ""});
      if (const std::string worth = worth_of(estimate); !worth.empty()) {
        const bool alike = std::ranges::all_of(findings, [&](const Finding& other) {
          return worth_of(other.answer.estimate) == worth;
        });
        table.note(alike ? worth : finding.a.front() + ", " + worth);
      }
      if (!finding.refusal.empty())
        table.notes.push_back(finding.a.front() + ": " + finding.refusal);
    }
    table.compact(0);
    print_tables({table}, std::cout);
  }

  void print(const std::vector<Finding>& findings) const {
    for (const std::string& warning : table_warnings_) warn(warning);
    Names objects;
    for (const Finding& finding : findings) {
      const std::string prefix = each_ ? finding.a.front() + ": " : "";
      for (const std::string& warning : finding.answer.warnings) warn(prefix + warning);
      objects.push_back(json_of(finding));
    }
    if (json_) {
      std::cout << (each_ ? "[\n" + joined(objects, ",\n") + "\n]" : objects.front()) << '\n';
    } else if (each_) {
      print_ranking(findings);
    } else {
      print_one(findings.front().answer);
    }
  }

  std::string file_;
  std::string a_list_;
  std::string b_list_;
  std::string given_list_;
  Names assignments_;
  Question question_{"auto", {}};
  Value table_settings_;
  std::string unit_ = "nats";
  std::size_t jobs_ = available_cores();
  bool each_ = false;
  bool json_ = false;

  Names a_;
  Names b_;
  Names given_;
  Names table_warnings_;
  std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_mi_command() { return supervised(std::make_unique<MiCommand>()); }

}  // namespace leaklab::cli
