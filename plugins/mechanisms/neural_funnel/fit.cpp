#include "fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "audit.hpp"
#include "columns/transform.hpp"
#include "game.hpp"
#include "multiplier.hpp"
#include "neural/trainer.hpp"
#include "tally/blocks.hpp"

namespace leaklab::funnel {
namespace {

using neural::Batches;
using neural::Encoding;
using neural::Features;
using neural::Row;
using neural::Rows;

constexpr std::size_t kLeastRows = 100;
constexpr double kHeldOutShare = 0.3;
// Each output carries over a nat, and a budget can be verified only while I(X;Y) is well under the
// log of the number of rows.
constexpr std::size_t kMostDefaultOutputs = 3;
// For each number, when predicting a target. Under keep = "data" they would only help to fold it.
constexpr std::size_t kRamps = 16;
// The shares of training after which an audit corrects the multiplier's aim; the last leaves time
// to settle on it. The encoder at each is a candidate, so that a network that overfits or is caught
// fooling its critic does no harm.
constexpr std::array kAuditPoints{0.25, 0.4, 0.55, 0.7};

// The curves by epoch.
class History {
 public:
  void add_epoch(const Standing& watched, double cross_entropy, double multiplier) {
    const std::array values{watched.utility, watched.leakage, cross_entropy, multiplier};
    for (std::size_t i = 0; i < curves_.size(); ++i) {
      curves_[i].x.push_back(static_cast<double>(curves_[i].x.size() + 1));
      curves_[i].y.push_back(values[i]);
    }
  }

  void report(const Context& context) const {
    for (const Curve& curve : curves_) context.curve(curve);
  }

 private:
  std::array<Curve, 4> curves_{{{"utility", "epoch", "nats"},
                                {"leakage", "epoch", "nats"},
                                {"cross_entropy", "epoch", "nats"},
                                {"multiplier", "epoch", "weight of leakage"}}};
};

// The encoder waits for the critics to mean something, and is then freed part by part. Free gains
// would mute an output before it had turned away from the secret, and a free network would fold the
// data faster than the critics can follow. The network stops by the last audit, and the rest then
// slows down to settle on its aim.
Pace pace_at(double progress, std::size_t steps, double excess) {
  const auto between = [&](double start, double end, double least) {
    return progress < start ? 0 : std::clamp(5 * (end - progress), least, 1.0);
  };
  // A short run must hurry, but gains that hurry near the aim would swing about it.
  const double haste = std::sqrt(std::clamp(2000 / static_cast<double>(steps), 1.0, 10.0));
  return {.critics = haste * between(0, 0.8, 0.1),
          .linear = between(0.03, 0.8, 0.02),
          .gain = std::lerp(1.0, haste, excess * excess) * between(0.12, 0.8, 0.02),
          .body = between(0.35, kAuditPoints.back(), 0),
          // Leakage levels off at a high gain, and its gradient then cannot bring the gain down.
          .muting = 2 * excess * std::abs(excess)};
}

std::vector<Candidate> play(const Settings& settings, const Lesson& lesson, Rows taught,
                            const Audit& audit, Context& context) {
  Random random(context.random().bits());
  Batches batches(taught, settings.batch);
  const std::size_t epochs = settings.epochs > 0
                                 ? settings.epochs
                                 : (kDefaultSteps + batches.per_epoch() - 1) / batches.per_epoch();
  const std::size_t steps = epochs * batches.per_epoch();
  Game game(settings, lesson, random);
  Multiplier multiplier(settings.max_leakage, steps, settings.batch);
  History history;
  const double epoch_share = 1 / static_cast<double>(batches.per_epoch());
  double mean_cross_entropy = 0;
  double mean_multiplier = 0;

  std::vector<Candidate> candidates;
  const auto add_candidate = [&] {
    Encoder encoder = game.encoder();
    const Finding leakage = audit(encoder, encoder.encode(lesson.data), context);
    candidates.push_back({std::move(encoder), leakage});
  };
  for (std::size_t step = 0; step < steps; ++step) {
    context.stop_if_cancelled();
    const double progress = static_cast<double>(step) / static_cast<double>(steps);
    if (step % batches.per_epoch() == 0) context.progress(progress);
    if (candidates.size() < kAuditPoints.size() && progress >= kAuditPoints[candidates.size()]) {
      add_candidate();
      multiplier.correct_aim(candidates.back().leakage.guarded);
    }
    const Pace pace = pace_at(progress, steps, multiplier.excess());
    const auto [standing, cross_entropy] =
        game.step(batches.next(random), multiplier.value(), pace, random);
    if (!std::isfinite(standing.utility + standing.leakage + cross_entropy)) {
      throw std::runtime_error("training diverged: lower `rate`");
    }
    mean_cross_entropy += epoch_share * cross_entropy;
    mean_multiplier += epoch_share * multiplier.value();
    multiplier.observe(standing.leakage, pace.gain > 0);
    if ((step + 1) % batches.per_epoch() == 0) {
      history.add_epoch(game.watch(), std::exchange(mean_cross_entropy, 0),
                        std::exchange(mean_multiplier, 0));
    }
  }
  history.report(context);
  add_candidate();
  return candidates;
}

Decoder train_decoder(const Settings& settings, const Fit& fit, FrameView frame, Rows rows,
                      Context& context) {
  Random random(context.random().bits());
  const Features data = fit.encoding.apply(frame);
  const Features code = fit.encoder.encode(fit.inputs.apply(frame));
  DecoderTraining training(settings, code.width, fit.encoding, random);
  Batches batches(rows, settings.batch);
  const std::size_t steps = std::min(kDefaultSteps, kDefaultSteps * 256 / settings.batch + 200);
  Features release;
  for (std::size_t step = 0; step < steps; ++step) {
    context.stop_if_cancelled();
    if (step % batches.per_epoch() == 0) {
      release = scaled_release(fit.encoder, code, fit.noise, random);
    }
    const Rows batch = batches.next(random);
    training.differentiate({{&data, batch}, {&release, batch}}, {});
    training.weights().descend(0.003);
  }
  const auto weights = training.weights().average();
  return {settings.shape(code.width, data.width), {weights.begin(), weights.end()}};
}

// Moves the rows to hold out to the front, in whole blocks, and gives their number.
std::size_t hold_out(std::vector<Row>& order, Context& context) {
  const auto wanted = static_cast<std::size_t>(kHeldOutShare * static_cast<double>(order.size()));
  const Blocks& blocks = context.blocks();
  if (blocks.empty()) return wanted;
  std::vector<bool> held(blocks.count);
  const auto by_block = tally::shuffled_by_block(blocks, order.size(), context.random());
  for (const std::size_t row : std::span(by_block).first(wanted)) held[blocks.of_row[row]] = true;
  const std::size_t taught = std::ranges::stable_partition(order, [&](Row row) {
                               return held[blocks.of_row[row]];
                             }).size();
  if (taught < wanted) {
    throw Skipped("neural_funnel has too few groups, or stretches of time, to hold some out");
  }
  return order.size() - taught;
}

std::vector<DataColumn> describe(FrameView data) {
  std::vector<DataColumn> described;
  for (const ColumnView column : data) {
    described.push_back({column.name(), column.type(), column.levels(),
                         columns::is_constant(column.values()) ? column[0] : 0});
  }
  return described;
}

}  // namespace

Fit learn(const Settings& chosen, FrameView secret, FrameView data, FrameView target,
          Context& context) {
  if (chosen.keep_target && target.columns() == 0) {
    throw BadInput("keep = \"target\" needs a source with a `target` column");
  }
  if (data.rows() < kLeastRows) {
    throw Skipped("neural_funnel needs at least " + std::to_string(kLeastRows) +
                  " rows to learn from, and has " + std::to_string(data.rows()));
  }
  Fit fit{describe(data), Encoding::learn(data, true), {}, {}, {}, {}};
  const Encoding kept_encoding = chosen.keep_target ? Encoding::learn(target, true) : fit.encoding;
  if (fit.encoding.width() == 0) throw Skipped("the data is constant, so there is nothing to keep");
  if (kept_encoding.width() == 0) throw Skipped("the target is constant, so nothing predicts it");

  fit.inputs = fit.encoding;
  if (chosen.keep_target) fit.inputs.add_ramps(data, kRamps);

  const Features data_features = fit.inputs.apply(data);
  const Features secret_features = Encoding::learn(secret, true).apply(secret);
  const Features target_features = chosen.keep_target ? kept_encoding.apply(target) : Features{};
  std::vector<Row> order = neural::shuffled_rows(data.rows(), context.random());
  const Rows held_out = Rows(order).first(hold_out(order, context));
  const Rows taught = Rows(order).subspan(held_out.size());

  Settings settings = chosen;
  settings.batch = std::min(settings.batch, taught.size());
  if (settings.outputs == 0) {
    const std::size_t freedom = kept_encoding.width() - kept_encoding.categories.size();
    settings.outputs = std::min(freedom, kMostDefaultOutputs);
  }
  settings.noise.sigma = settings.sigma.value_or(settings.outputs == 1 ? 0.1 : 0.25);
  fit.noise = settings.noise;
  const Audit leakage(settings, secret, secret_features, taught, held_out, context.random().bits());
  const Audit utility(settings, settings.keep_target ? target : FrameView(), target_features,
                      taught, held_out, context.random().bits());
  const Lesson lesson{secret_features, data_features,
                      settings.keep_target ? target_features : data_features, kept_encoding,
                      held_out};
  Choice best =
      best_within_budget(play(settings, lesson, taught, leakage, context),
                         {data_features, leakage, utility, settings.max_leakage}, context);
  // The audits chose this encoder, so they bound nothing about it.
  const Evidence evidence{.kind = Evidence::Kind::estimate};
  context.metric({.name = "audited_leakage",
                  .value = best.leakage.information,
                  .unit = "nats",
                  .evidence = evidence});
  context.metric(
      {.name = "audited_utility", .value = best.utility, .unit = "nats", .evidence = evidence});
  fit.encoder = std::move(best.encoder);
  if (settings.decode) fit.decoder = train_decoder(settings, fit, data, order, context);
  return fit;
}

}  // namespace leaklab::funnel
