// The best randomised channel on a small alphabet: the most I(X;Y) under `max_leakage` (the privacy
// funnel of Makhdoumi et al. 2014), or the least I(S;Y) under `max_distortion` (du Pin Calmon and
// Fawaz 2012). It is best for the rows of the fit and, where the data have more different rows than
// `symbols`, only among channels that see their boxes. Under `max_leakage` with more than two
// secrets, the search may miss the best outputs.
#include <leaklab/plugin.hpp>

#include "recoding/outputs.hpp"
#include "recoding/recoder.hpp"
#include "solvers.hpp"
#include "tally/counts.hpp"
#include "tally/means.hpp"

namespace leaklab::optimal {
namespace {

using namespace leaklab::recoding;

// The mean and mean square, over the rows of each box, of their distortion to each output.
struct Distortions {
  Matrix mean;
  Matrix square;
};

// As the `distortion` measure counts it: `hamming` or `mean_squared`.
double distortion_of(FrameView data, std::size_t row, FrameView outputs, std::size_t output) {
  double sum = 0;
  for (std::size_t i = 0; i < data.columns(); ++i) {
    const double difference = data[i][row] - outputs[i][output];
    sum += data[i].categorical() ? (difference != 0 ? 1 : 0) : difference * difference;
  }
  return sum / static_cast<double>(data.columns());
}

Distortions distortions_of(FrameView data, const Partition& partition, FrameView outputs) {
  Distortions result;
  for (const Box& box : partition.boxes) {
    std::vector<double> mean(outputs.rows());
    std::vector<double> square(outputs.rows());
    for (std::size_t y = 0; y < outputs.rows(); ++y) {
      for (const Row row : box.rows) {
        const double distance = distortion_of(data, row, outputs, y);
        mean[y] += distance / static_cast<double>(box.rows.size());
        square[y] += distance * distance / static_cast<double>(box.rows.size());
      }
      if (std::isinf(square[y])) throw BadInput("squared distances overflow: rescale the columns");
    }
    result.mean.append(mean);
    result.square.append(square);
  }
  return result;
}

class OptimalFunnel : public Recoder {
 public:
  static constexpr auto name = "optimal_funnel";
  static constexpr auto summary = "The best randomised channel on a small alphabet, under a budget";

  OptimalFunnel() : Recoder(Draws::at_random) {}

  void declare(Parameters& parameters) {
    parameters
        .add("max_leakage", max_leakage_, "Keep the most I(X;Y) within it; 0.05 nats unless set")
        .at_least(0)
        .information();
    parameters
        .add("max_distortion", max_distortion_,
             "In its place: leak the least within this Hamming or mean squared distance")
        .at_least(0);
    parameters
        .add("symbols", symbols_,
             "Data with more different rows are first cut into boxes. Unless set, 256 for a binary "
             "secret under `max_leakage`, and else 64")
        .at_least(2)
        .at_most(256);
    parameters.add("gap", gap_, "Under `max_distortion`: how near the optimum to stop, in nats")
        .positive();
    parameters.add("starts", starts_, "Under `max_leakage`: random starts in each round of search")
        .at_least(1)
        .at_most(10000);
    declare_margin(parameters, margin_);
  }

  void start(Context& /*context*/) const {
    if (max_leakage_ && max_distortion_) {
      throw BadInput("set either \"max_leakage\" or \"max_distortion\", not both");
    }
  }

  // A gap has no distance from a value.
  GapTreatment gap_treatment() const {
    return max_distortion_ ? GapTreatment::left_out : GapTreatment::marked;
  }

  void prepare(FrameView data, Context& /*context*/) const {
    for (const ColumnView column : data) {
      if (!max_distortion_ || column.categorical() == data[0].categorical()) continue;
      throw BadInput(
          "\"max_distortion\" needs columns that are all categorical or all numeric: choose some "
          "with \"columns\", or set \"max_leakage\"");
    }
  }

  void fit(FrameView secret, FrameView data, FrameView /*target*/, Context& context) {
    check_fit(secret, data);
    const bool quick = !max_distortion_ && tally::distinct_rows(secret).count <= 2;
    const Alphabet alphabet =
        alphabet_of(secret, data, symbols_.value_or(quick ? 256 : 64), context);
    const Partition& boxes = alphabet.partition;
    Channel channel;
    Frame outputs;
    if (max_distortion_) {
      outputs = typical_rows(data, boxes, one_output_a_box(boxes.boxes.size()));
      channel = within(*max_distortion_, alphabet, distortions_of(data, boxes, outputs), context);
    } else {
      channel = most_utility(alphabet, max_leakage_.value_or(0.05), margin_, starts_, context);
      outputs = named_outputs(data, boxes, channel);
    }
    report(assess(alphabet, channel, margin_), context);
    adopt(data, boxes.tree, channel, outputs);
  }

 private:
  // By how much the upper end of the distortion on as many new rows may exceed the fit's.
  double room(const Alphabet& alphabet, const Channel& channel, const Distortions& to) const {
    if (margin_ == 0) return 0;
    const double mean = expected(alphabet, channel, to.mean);
    const double variance = std::max(0.0, expected(alphabet, channel, to.square) - mean * mean);
    return (margin_ * std::sqrt(2) + tally::z95) * std::sqrt(variance / alphabet.rows);
  }

  Channel within(double budget, const Alphabet& alphabet, const Distortions& to,
                 const Context& context) const {
    const Channel nearest = nearest_channel(to.mean);
    const double least = expected(alphabet, nearest, to.mean) + room(alphabet, nearest, to);
    if (budget < least) {
      throw BadInput("with " + std::to_string(alphabet.symbols.size()) +
                     " symbols the distortion cannot be kept under " + std::to_string(least) +
                     ": raise \"max_distortion\" or \"symbols\", or choose fewer \"columns\"");
    }
    // The room depends on the channel, so a rough solution sizes it first.
    double limit = budget;
    if (margin_ > 0) {
      limit -= room(alphabet, least_leakage(alphabet, to.mean, budget, 1e-2, context).channel, to);
    }
    Solution solution = least_leakage(alphabet, to.mean, limit, gap_, context);
    const double excess = limit + room(alphabet, solution.channel, to) - budget;
    if (excess > 0) solution = least_leakage(alphabet, to.mean, limit - excess, gap_, context);
    context.metric(metric_of_fit("distortion", expected(alphabet, solution.channel, to.mean), ""));
    context.metric(metric_of_fit("optimality_gap", solution.gap, "nats"));
    if (solution.gap > gap_) {
      context.warn("stopped up to " + std::to_string(solution.gap) + " nats from the optimum");
    }
    return std::move(solution.channel);
  }

  std::optional<double> max_leakage_;
  std::optional<double> max_distortion_;
  std::optional<std::size_t> symbols_;
  double gap_ = 1e-4;
  std::size_t starts_ = 16;
  double margin_ = 3;
};

}  // namespace
}  // namespace leaklab::optimal

LEAKLAB_MECHANISM(leaklab::optimal::OptimalFunnel)
