#include "fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "audit.hpp"
#include "columns/transform.hpp"
#include "game.hpp"
#include "multiplier.hpp"
#include "neural/trainer.hpp"

namespace leaklab::funnel {
namespace {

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
// The shares of training after which an audit corrects the multiplier's aim.
constexpr std::array kAuditPoints{0.5, 0.65, 0.8};

// Whole batches of the rows, shuffled afresh for each epoch.
class Batches {
 public:
  Batches(Rows rows, std::size_t size) : order_(rows.begin(), rows.end()), size_(size) {}

  std::size_t per_epoch() const { return order_.size() / size_; }

  Rows next(Random& random) {
    if (taken_ % per_epoch() == 0) random.shuffle(order_);
    return Rows(order_).subspan(taken_++ % per_epoch() * size_, size_);
  }

 private:
  std::vector<Row> order_;
  std::size_t size_;
  std::size_t taken_ = 0;
};

// Means over each epoch's batches.
class History {
 public:
  explicit History(std::size_t epoch_steps) : epoch_steps_(epoch_steps) {}

  void add(const Standing& standing, double multiplier) {
    const std::array values{standing.utility, standing.leakage, standing.cross_entropy, multiplier};
    const bool new_epoch = steps_++ % epoch_steps_ == 0;
    for (std::size_t i = 0; i < curves_.size(); ++i) {
      if (new_epoch) {
        curves_[i].x.push_back(static_cast<double>(curves_[i].x.size() + 1));
        curves_[i].y.push_back(0);
      }
      curves_[i].y.back() += values[i] / static_cast<double>(epoch_steps_);
    }
  }

  void report(const Context& context) const {
    for (const Curve& curve : curves_) context.curve(curve);
  }

 private:
  std::size_t epoch_steps_;
  std::size_t steps_ = 0;
  std::array<Curve, 4> curves_{{{"utility", "epoch", "nats"},
                                {"leakage", "epoch", "nats"},
                                {"cross_entropy", "epoch", "nats"},
                                {"multiplier", "epoch", "weight of leakage"}}};
};

// The encoder waits for the critics to mean something, and is then freed part by part. Free gains
// would mute an output before it had turned away from the secret, and a free network would fold the
// data faster than the critics can follow. At the end all slows down to settle.
Pace pace_at(double progress) {
  const double settling = std::clamp(2 * (1 - progress), 0.1, 1.0);
  const auto from = [&](double start) { return progress < start ? 0 : settling; };
  return {.linear = from(0.03), .gain = from(0.15), .body = from(0.3)};
}

Encoder play(const Settings& settings, const Lesson& lesson, Rows taught, const Audit& audit,
             Context& context) {
  Random random(context.random().bits());
  Batches batches(taught, settings.batch);
  const std::size_t epochs = settings.epochs > 0
                                 ? settings.epochs
                                 : (kDefaultSteps + batches.per_epoch() - 1) / batches.per_epoch();
  const std::size_t steps = epochs * batches.per_epoch();
  Game game(settings, lesson, random);
  Multiplier multiplier(settings.max_leakage, steps, settings.batch);
  History history(batches.per_epoch());

  std::size_t audits = 0;
  for (std::size_t step = 0; step < steps; ++step) {
    context.stop_if_cancelled();
    const double progress = static_cast<double>(step) / static_cast<double>(steps);
    if (step % batches.per_epoch() == 0) context.progress(progress);
    if (audits < kAuditPoints.size() && progress >= kAuditPoints[audits]) {
      const Encoder encoder = game.encoder();
      multiplier.correct_aim(audit(encoder, encoder.encode(lesson.data), context).guarded);
      ++audits;
    }
    const Pace pace = pace_at(progress);
    const Standing standing = game.step(batches.next(random), multiplier.value(), pace, random);
    if (!std::isfinite(standing.utility + standing.leakage + standing.cross_entropy)) {
      throw std::runtime_error("training diverged: lower `rate`");
    }
    history.add(standing, multiplier.value());
    multiplier.observe(standing.leakage, pace.gain > 0);
  }
  history.report(context);
  return game.encoder();
}

// Turns all gains down together until the audit passes. At zero nothing leaks, so this always ends
// within the budget, whatever training achieved.
Finding project(Encoder& encoder, const Features& data, const Audit& audit, double budget,
                const Context& context) {
  const std::vector<double> trained = encoder.gain;
  const auto set_scale = [&](double scale) {
    for (std::size_t k = 0; k < trained.size(); ++k) encoder.gain[k] = scale * trained[k];
  };
  Finding failing = audit(encoder, encoder.encode(data), context);
  if (failing.guarded <= budget) return failing;

  Finding passing;
  double low = 0;
  double high = 1;
  for (int trial = 0; trial < 12 && passing.guarded < 0.98 * budget; ++trial) {
    const double share = (0.99 * budget - passing.guarded) / (failing.guarded - passing.guarded);
    // The secant alone crawls where leakage has levelled off, so every other trial is bolder.
    const double scale = low + (high - low) * (trial % 2 == 0 ? share : std::pow(share, 3));
    set_scale(scale);
    const Finding finding = audit(encoder, encoder.encode(data), context);
    (finding.guarded <= budget ? low : high) = scale;
    (finding.guarded <= budget ? passing : failing) = finding;
    if (high - low < 0.01 * high) break;
  }
  set_scale(low);
  if (low < 0.5) {
    context.warn(
        "training did not reach the budget, so the code was scaled down to meet it, at a cost in "
        "utility: try more rows, more `epochs`, fewer `outputs` or a larger `sigma`");
  }
  return passing;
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
  const std::vector<Row> order = neural::shuffled_rows(data.rows(), context.random());
  const Rows held_out =
      Rows(order).first(static_cast<std::size_t>(kHeldOutShare * static_cast<double>(data.rows())));
  const Rows taught = Rows(order).subspan(held_out.size());

  Settings settings = chosen;
  settings.batch = std::min(settings.batch, taught.size());
  if (settings.outputs == 0) {
    const std::size_t freedom = kept_encoding.width() - kept_encoding.categories.size();
    settings.outputs = std::min(freedom, kMostDefaultOutputs);
  }
  settings.noise.sigma = settings.sigma.value_or(settings.outputs == 1 ? 0.1 : 0.25);
  fit.noise = settings.noise;
  const Audit audit(settings, secret, secret_features, taught, held_out, context.random().bits());
  const Lesson lesson{secret_features, data_features,
                      settings.keep_target ? target_features : data_features, kept_encoding};
  fit.encoder = play(settings, lesson, taught, audit, context);
  const Finding finding = project(fit.encoder, data_features, audit, settings.max_leakage, context);
  context.metric({.name = "audited_leakage", .value = finding.leakage, .unit = "nats"});
  if (settings.decode) fit.decoder = train_decoder(settings, fit, data, order, context);
  return fit;
}

}  // namespace leaklab::funnel
