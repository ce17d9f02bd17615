#include <fmt/format.h>
#include <leaklab/group_privacy.hpp>

#include "audit/inputs.hpp"
#include "shell/supervised.hpp"
#include "shell/table_flags.hpp"
#include "digest/digest.hpp"
#include "spec/spec.hpp"
#include "tables/read_table.hpp"
#include "verdict.hpp"

namespace leaklab::cli {
namespace {

using audit::Finding;
using Names = std::vector<std::string>;

const Names neighbour_names{"any", "l1", "l2", "max"};  // in the order of Claim::Neighbours

// A mechanism, prepared for a pair of inputs, and what it is held to there.
struct Trial {
  Frame pair;
  Mechanism mechanism;
  Claim claim;
};

class AuditCommand : public Command {
 public:
  std::string summary() const override { return "Test a claim of differential privacy"; }

  void declare(Options& options) override {
    options.positional("MECHANISM", name_, "The mechanism's name, unless --samples is given");
    options.value("set", "KEY=VALUE", assignments_, "Set a parameter of the mechanism");
    options.value("samples", "A B", samples_, "Files of outputs under two neighbouring inputs")
        .several();
    options.value("claim", "E", epsilon_, "The epsilon to test; the mechanism's own by default");
    options.value("delta", "D", delta_, "The delta to allow; the mechanism's own, or 0");
    options.choice("neighbours", neighbour_names, neighbours_,
                   "Any two rows, or a norm; the mechanism's own, or l1");
    options.value("sensitivity", "S", sensitivity_,
                  "How far apart neighbours are; the mechanism's own, or 1");
    options.value("inputs", "A B", inputs_, "Try these two rows alone, such as 0,1 1,0").several();
    options.value("draws", "N", draws_, "Draws under each input; 300000 by default");
    options.value("confidence", "C", confidence_, "Shared over all inputs tried; 0.99 by default");
    options.flag("bits", bits_, "Also look at the low bits of floating-point outputs");
    options.value("seed", "N", seed_, "The seed; 1 by default");
    options.value("jobs", "N", jobs_, "Cores to use; all by default");
    options.flag("json", json_, "Print JSON");
    declare_table_flags(options, table_settings_);
  }

  int run(Session& session) override {
    check_flags();
    Recorder reports;
    Context context =
        session.host.context(reports, host::seeded_stream("audit " + std::to_string(seed_)), jobs_);
    if (name_) {
      settings_ =
          host::settings_from(assignments_, session.host.catalog().get(Kind::mechanism, *name_));
    }
    const std::vector<Finding> findings = name_ ? try_mechanism(context) : try_samples(context);
    for (const std::string& warning : reports.warnings) warn(warning);
    (json_ ? print_verdict_json : print_verdict)(findings, confidence_);
    return std::ranges::any_of(findings, &Finding::violated) ? exit_failed : exit_done;
  }

 private:
  void check_flags() const {
    const bool about_inputs =
        !assignments_.empty() || !inputs_.empty() || !neighbours_.empty() || sensitivity_;
    const std::vector<std::pair<bool, const char*>> faults{
        {samples_.size() != (name_ ? 0 : 2), "name a mechanism, or give --samples A B"},
        {!name_ && about_inputs,
         "--set, --inputs, --neighbours and --sensitivity need a mechanism"},
        {!inputs_.empty() && inputs_.size() != 2, "--inputs takes two rows, such as 0,1 1,0"},
        {epsilon_.value_or(0) < 0, "--claim must be at least 0"},
        {delta_.value_or(0) < 0 || delta_.value_or(0) >= 1, "--delta must be from 0 to below 1"},
        {sensitivity_.value_or(1) <= 0, "--sensitivity must be above 0"},
        {confidence_ < 0.5 || confidence_ >= 1, "--confidence must be from 0.5 to below 1"},
        {draws_ < 100 || draws_ > 20'000'000, "--draws must be from 100 to 20000000"},
        {jobs_ == 0, "--jobs must be at least 1"}};
    for (const auto& [found, message] : faults) {
      if (found) throw BadInput(message);
    }
  }

  audit::Test test_of(Claim claim, double steps, std::size_t trials) const {
    claim.epsilon = epsilon_.value_or(claim.epsilon);
    claim.delta = delta_.value_or(claim.delta);
    claim = over_steps(claim, steps);
    if (steps > 1 && promises_nothing(claim)) {
      throw BadInput(fmt::format(
          "the inputs are {:g} steps apart, over which the claim promises nothing: its epsilon "
          "grows to {:g} and its delta to {:g}. Give closer --inputs",
          steps, claim.epsilon, claim.delta));
    }
    return {.epsilon = claim.epsilon,
            .delta = claim.delta,
            .confidence = 1 - ((1 - confidence_) / static_cast<double>(trials)),
            .bits = bits_,
            .steps = steps};
  }

  std::vector<Finding> try_samples(Context& context) const {
    tables::TableOptions options = tables::table_options_from(table_settings_);
    if (table_settings_.find("missing") != nullptr && options.missing == tables::Missing::drop) {
      context.warn("--missing drop has no effect: a missing value is an outcome like any other");
    }
    options.missing = tables::Missing::outcome;
    const Frame first = tables::read_table(samples_[0], options, context);
    const Frame second = tables::read_table(samples_[1], options, context);
    return {audit::try_samples(first, second, test_of({}, 1, 1), context)};
  }

  // It stops at the first violation.
  std::vector<Finding> try_mechanism(Context& context) {
    if (create<Mechanism>(name_.value_or(""), settings_, context).has(LEAKLAB_ABILITY_FIT)) {
      throw BadInput("this mechanism must first be fitted: use the measure dp_audit in a spec");
    }
    const std::vector<Trial> trials = plan(context);
    if (trials.empty()) throw BadInput(refusal_);
    std::vector<Finding> findings;
    for (const Trial& trial : trials) {
      const audit::Test test =
          test_of(trial.claim, steps_within(trial.pair, trial.claim), trials.size());
      findings.push_back(audit::try_pair(trial.mechanism, trial.pair, draws_, test, context));
      if (findings.back().violated()) break;
    }
    return findings;
  }

  std::vector<Trial> plan(Context& context) {
    std::vector<Trial> trials;
    const Value settings = Value::table(settings_);
    const auto add = [&](FrameView pair) {
      if (auto trial = prepare(pair, context)) trials.push_back(std::move(*trial));
    };
    if (!inputs_.empty()) {
      add(audit::typed_pair(split_list(inputs_[0]), split_list(inputs_[1]), settings));
      return trials;
    }
    bool takes_numbers = false;
    for (const Frame& shape : audit::usual_shapes(settings)) {
      const std::optional<Trial> probe = prepare(shape, context);
      if (!probe) continue;
      // Noise for numbers lets categories pass, and is not blamed unless it claims them too.
      const bool categorical = shape[0].categorical();
      const bool claims_all =
          !std::isnan(probe->claim.epsilon) && probe->claim.neighbours == Claim::Neighbours::any;
      if (categorical && takes_numbers && !claims_all) continue;
      takes_numbers = takes_numbers || !categorical;
      for (const Frame& pair : audit::usual_pairs(shape, probe->claim)) add(pair);
    }
    return trials;
  }

  // Nothing if the mechanism takes no such input, or there is no claim to test on it.
  std::optional<Trial> prepare(FrameView pair, Context& context) {
    Trial trial{Frame(pair), create<Mechanism>(name_.value_or(""), settings_, context), {}};
    try {
      trial.mechanism.prepare(pair, context);
      trial.mechanism.apply(pair, context);
      trial.claim = claim_of(trial.mechanism, context);
      return trial;
    } catch (const BadInput& error) {
      if (refusal_.empty()) refusal_ = error.what();
    } catch (const Skipped& reason) {
      if (refusal_.empty()) refusal_ = reason.what();
    }
    return std::nullopt;
  }

  Claim claim_of(const Mechanism& mechanism, Context& context) const {
    Claim claim{.neighbours = Claim::Neighbours::l1};
    std::string reason;
    try {
      if (mechanism.has(LEAKLAB_ABILITY_PRIVACY)) claim = mechanism.claim(context);
    } catch (const Skipped& skipped) {
      reason = std::string(" (") + skipped.what() + ")";
    }
    if (!epsilon_ && std::isnan(claim.epsilon)) {
      throw Skipped("the mechanism makes no claim" + reason + "; give one with --claim E");
    }
    if (!neighbours_.empty()) {
      const auto index = std::ranges::find(neighbour_names, neighbours_) - neighbour_names.begin();
      claim.neighbours = static_cast<Claim::Neighbours>(index);
    }
    claim.sensitivity = sensitivity_.value_or(claim.sensitivity > 0 ? claim.sensitivity : 1);
    return claim;
  }

  std::optional<std::string> name_;
  Names assignments_;
  Names samples_;
  Names inputs_;
  std::optional<double> epsilon_;
  std::optional<double> delta_;
  std::string neighbours_;
  std::optional<double> sensitivity_;
  std::size_t draws_ = 300'000;
  double confidence_ = 0.99;
  bool bits_ = false;
  std::size_t seed_ = 1;
  std::size_t jobs_ = available_cores();
  bool json_ = false;
  Value table_settings_;

  Settings settings_;
  std::string refusal_;  // why the first input that could not be tried was not
};

}  // namespace

std::unique_ptr<Command> make_audit_command() {
  return supervised(std::make_unique<AuditCommand>());
}

}  // namespace leaklab::cli
