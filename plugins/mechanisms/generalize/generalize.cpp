// Mondrian k-anonymity (LeFevre, DeWitt and Ramakrishnan 2006): cuts the rows at medians while each
// part keeps k rows, l different secrets, and secrets within t of the table's. A row is released as
// its part. k and l hold for any table that contains the rows of the fit; on other rows, and for t,
// `check_promises` tells. None of the three limits what an attacker learns on average.
#include <leaklab/plugin.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "columns/gaps.hpp"
#include "recoding/outputs.hpp"
#include "recoding/recoder.hpp"
#include "tally/diversity.hpp"

namespace {

using namespace leaklab;
using namespace leaklab::recoding;

class Generalize : public Recoder {
 public:
  static constexpr auto name = "generalize";
  static constexpr auto summary = "Mondrian k-anonymity, with optional l-diversity and t-closeness";

  Generalize() : Recoder(Draws::never) {}

  void declare(Parameters& parameters) {
    parameters.add("k", k_, "Fewest rows of the fit in a group").at_least(1);
    parameters.add("l", l_, "Fewest different secrets in a group; a gap is none").at_least(1);
    parameters.add("t", t_, "Farthest that a group's secrets may be from the table's")
        .at_least(0)
        .at_most(1);
    parameters.add("numbers", numbers_, "Release a number as its group's mean, or as a range")
        .one_of({"mean", "range"});
  }

  void fit(FrameView secret, FrameView data, FrameView /*target*/, Context& context) {
    check_fit(secret, data);
    const tally::Secrets secrets(secret);
    Partition groups = partition(data, data.rows(), [&](std::span<const Row> rows) {
      if (rows.size() < k_) return false;
      const tally::Diversity found = secrets.within(rows);
      return is_diverse(found) && is_close(found);
    });
    if (groups.boxes.size() == 1) {
      check_possible(data.rows(), secrets.within(groups.boxes[0].rows));
      context.warn("no cut meets k, l and t, so all rows are released alike");
    }
    context.note(
        "k and l hold for a release that includes the rows of the fit; the other rows alone can "
        "form smaller groups");

    const Channel channel = one_output_a_box(groups.boxes.size());
    Frame outputs;
    for (std::size_t i = 0; i < data.columns(); ++i) {
      if (data[i].categorical() || numbers_ == "range") {
        add_labels(outputs, data[i].name(), box_labels(data, i, groups));
      } else {
        outputs.builder().copy(typical_rows(columns::with_its_mark(data, i), groups, channel)[0]);
      }
    }
    adopt(data, std::move(groups.tree), channel, outputs);
  }

  void check_promises(FrameView secret, FrameView data, Context& context) const {
    check_fit(secret, data);
    Frame release;
    apply(data, release.builder(), context);
    const std::vector<tally::Crowd> crowds = tally::crowds_of(secret, release);
    const tally::Crowd worst = tally::worst_of(crowds);
    for (const Metric& metric : tally::anonymity_metrics(worst)) context.metric(metric);

    const auto rows_unless = [&](const auto& kept) {
      std::size_t rows = 0;
      for (const tally::Crowd& crowd : crowds) rows += kept(crowd) ? 0 : crowd.rows;
      return fmt::format("{} of {} rows", rows, data.rows());
    };
    if (!is_close(worst.secrets)) {
      context.warn(fmt::format(
          "t is {:.4g}, not the {} asked for: {} are in groups whose secrets are farther from the "
          "table's",
          worst.secrets.distance, t_,
          rows_unless([&](const tally::Crowd& crowd) { return is_close(crowd.secrets); })));
    }
    std::vector<std::string> missed;
    if (worst.rows < k_) {
      missed.push_back(
          fmt::format("k is {}, not the {} asked for: {} are in smaller groups", worst.rows, k_,
                      rows_unless([&](const tally::Crowd& crowd) { return crowd.rows >= k_; })));
    }
    if (!is_diverse(worst.secrets)) {
      missed.push_back(fmt::format(
          "l is {}, not the {} asked for: {} are in groups with fewer known secrets",
          worst.secrets.distinct, l_,
          rows_unless([&](const tally::Crowd& crowd) { return is_diverse(crowd.secrets); })));
    }
    if (!missed.empty()) throw std::runtime_error(fmt::format("{}", fmt::join(missed, "; ")));
  }

 private:
  // l = 1 asks for nothing, so it allows a group whose secrets are all missing.
  bool is_diverse(const tally::Diversity& found) const { return l_ == 1 || found.distinct >= l_; }
  bool is_close(const tally::Diversity& found) const { return found.distance <= t_ + 1e-12; }

  void check_possible(std::size_t rows, const tally::Diversity& secrets) const {
    if (rows < k_) {
      throw BadInput("\"k\" can be at most " + std::to_string(rows) + ", the rows of the fit");
    }
    if (!is_diverse(secrets)) {
      throw BadInput("\"l\" can be at most " +
                     std::to_string(std::max<std::size_t>(secrets.distinct, 1)) +
                     ", the number of different known secrets in the rows of the fit");
    }
  }

  std::size_t k_ = 10;
  std::size_t l_ = 1;
  double t_ = 1;
  std::string numbers_ = "mean";
};

}  // namespace

LEAKLAB_MECHANISM(Generalize)
