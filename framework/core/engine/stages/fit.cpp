#include "stages/fit.hpp"

#include "stages/categories.hpp"
#include "stages/chain.hpp"
#include "stages/tuning.hpp"

namespace leaklab::host {

Mechanism assemble(const Entry& entry, const LoadedSource& source, FrameView target,
                   const std::optional<Value>& tuned, Context& context) {
  require_categories_as_spelled(entry, source);
  std::vector<Step> steps;
  for (Use use : entry.steps) {
    if (tuned && entry.tuning && std::ranges::count(entry.tuning->steps, steps.size()) > 0) {
      use.settings.set(entry.tuning->parameter.name, *tuned);
    }
    steps.push_back({make<Mechanism>(use, context), use.columns});
  }
  return chain(std::move(steps),
               source.include_target() ? target.names() : std::vector<std::string>{});
}

void train(const Mechanism& mechanism, const Sample& sample, Context& context) {
  mechanism.prepare(sample.data, context);
  if (mechanism.has(LEAKLAB_ABILITY_FIT)) {
    mechanism.fit(sample.secret, sample.data, sample.target, context);
  }
}

Fitted fit_mechanism(const Entry& entry, const Rows& rows, const Bench& bench) {
  Context context = bench.context(rows.key() + "|" + entry.identity + "|fit");
  const bool fits = assemble(entry, rows.source(), {}, {}, context).has(LEAKLAB_ABILITY_FIT);
  const bool learns = fits || entry.tuning;
  Fitted fitted{{}, rows.judged(learns, bench), learns};
  if (entry.tuning) {
    tune(entry, rows, fits, bench, fitted);
    return fitted;
  }
  fitted.mechanism = assemble(entry, rows.source(), fitted.judged.target, {}, context);
  if (fits) {
    bench.begin("fitting");
    train(fitted.mechanism, rows.training(1, bench).front(), context);
  } else {
    fitted.mechanism.prepare(fitted.judged.data, context);
  }
  return fitted;
}

}  // namespace leaklab::host
