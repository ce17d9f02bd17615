// The greedy privacy funnel (Makhdoumi, Salamatian, Fawaz and Médard 2014): merges two values of X
// at a time until I(S;Y) is within the budget. Their rule takes the merge that lowers leakage most.
// A second run takes the most leakage for each nat of utility lost, and the better result is kept.
// Nothing is random, so it can keep far less than `optimal_funnel`: of two values, all or nothing.
#include <leaklab/plugin.hpp>

#include "recoding/alphabet.hpp"
#include "recoding/outputs.hpp"
#include "recoding/recoder.hpp"
#include "tally/counts.hpp"

namespace {

using namespace leaklab;
using namespace leaklab::recoding;
using tally::entropy_term;

struct Merge {
  std::size_t kept = 0;
  std::size_t absorbed = 0;
  double relief = 0;  // the fall in leakage
  double cost = 0;    // the fall in utility
};

double by_relief(const Merge& merge) { return merge.relief; }
double by_relief_for_cost(const Merge& merge) { return merge.relief / merge.cost; }

class Merger {
 public:
  Merger(const Alphabet& alphabet, double margin)
      : alphabet_(alphabet),
        margin_(margin),
        joint_(alphabet.joint),
        shares_(alphabet.symbols),
        channel_(one_output_a_box(shares_.size())) {
    for (std::size_t a = 0; a < shares_.size(); ++a) {
      for (std::size_t b = a + 1; b < shares_.size(); ++b) merges_.push_back(priced(a, b));
    }
  }

  Channel run(double budget, double (*merit)(const Merge&), const Context& context) {
    while (!merges_.empty()) {
      context.stop_if_cancelled();
      const double excess = assess(alphabet_, channel_, margin_).guarded - budget;
      if (excess <= 1e-14) break;
      // A merge that ends the work beats any that does not, and then only its cost matters.
      carry_out(std::ranges::max(merges_, {}, [&](const Merge& merge) {
        const bool enough = merge.relief >= excess;
        return std::pair{enough, enough ? -merge.cost : merit(merge)};
      }));
    }
    std::map<std::size_t, std::size_t> renumbered;
    for (auto& choices : channel_) {
      choices[0].output = renumbered.emplace(choices[0].output, renumbered.size()).first->second;
    }
    return channel_;
  }

 private:
  Merge priced(std::size_t a, std::size_t b) const {
    const auto lost = [](double p, double q) {
      return entropy_term(p) + entropy_term(q) - entropy_term(p + q);
    };
    const double cost = lost(shares_[a], shares_[b]);
    double relief = cost;
    for (std::size_t s = 0; s < joint_[a].size(); ++s) relief -= lost(joint_[a][s], joint_[b][s]);
    // One output fewer also needs less margin.
    if (margin_ > 0) relief += static_cast<double>(joint_[a].size() - 1) / alphabet_.rows;
    return {a, b, relief, cost};
  }

  void carry_out(const Merge& made) {
    shares_[made.kept] += shares_[made.absorbed];
    for (std::size_t s = 0; s < joint_[made.kept].size(); ++s) {
      joint_[made.kept][s] += joint_[made.absorbed][s];
    }
    for (auto& choices : channel_) {
      if (choices[0].output == made.absorbed) choices[0].output = made.kept;
    }
    const auto involves = [](const Merge& merge, std::size_t group) {
      return merge.kept == group || merge.absorbed == group;
    };
    std::erase_if(merges_, [&](const Merge& merge) { return involves(merge, made.absorbed); });
    for (Merge& merge : merges_) {
      if (involves(merge, made.kept)) merge = priced(merge.kept, merge.absorbed);
    }
  }

  const Alphabet& alphabet_;
  double margin_;
  Matrix joint_;
  std::vector<double> shares_;
  Channel channel_;
  std::vector<Merge> merges_;  // of every two groups that are left
};

class MergeFunnel : public Recoder {
 public:
  static constexpr auto name = "merge_funnel";
  static constexpr auto summary = "Greedily merges values of the data, aiming at a leakage budget";

  MergeFunnel() : Recoder(Draws::never) {}

  void declare(Parameters& parameters) {
    parameters.add("max_leakage", max_leakage_, "The budget for I(S;Y)").at_least(0).information();
    parameters.add("symbols", symbols_, "Data with more different rows are first cut into boxes")
        .at_least(2)
        .at_most(1024);
    declare_margin(parameters, margin_);
  }

  void fit(FrameView secret, FrameView data, FrameView /*target*/, Context& context) {
    check_fit(secret, data);
    const Alphabet alphabet = alphabet_of(secret, data, symbols_, context);
    std::vector<Channel> results;
    for (const auto merit : {by_relief, by_relief_for_cost}) {
      results.push_back(Merger(alphabet, margin_).run(max_leakage_, merit, context));
    }
    const Channel& best = *std::ranges::max_element(
        results, {}, [&](const Channel& channel) { return assess(alphabet, channel, 0).utility; });
    report(assess(alphabet, best, margin_), context);
    adopt(data, alphabet.partition.tree, best, named_outputs(data, alphabet.partition, best));
  }

 private:
  double max_leakage_ = 0.05;
  std::size_t symbols_ = 256;
  double margin_ = 3;
};

}  // namespace

LEAKLAB_MECHANISM(MergeFunnel)
