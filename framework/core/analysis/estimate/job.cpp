// Turns a request into its questions: one, or a ranking, a matrix or a selection of columns.
#include <set>

#include "estimate/asker.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

using Answers = std::vector<Answer>;
using ColumnPairs = std::vector<std::pair<std::size_t, std::size_t>>;

constexpr std::size_t most_questions = 1'000'000;
constexpr std::size_t most_lags = 10'000;
constexpr std::size_t most_kept_shuffles = 100'000'000;

void check_lag(const EstimateRequest& request, std::int64_t lag) {
  need(lag >= -1'000'000'000 && lag <= 1'000'000'000, "‹lag› may be at most 1000000000 either way");
  need(lag == 0 || !request.b.empty(), "‹lag› needs ‹b›, the side that comes later");
  need(request.history == 0 || lag > 0, "‹history› needs a ‹lag› of at least 1");
}

void check_lags(const EstimateRequest& request) {
  need(request.lag == 0, "give ‹lag› or ‹lags›, not both");
  need(!request.each && !request.matrix && request.select == 0,
       "‹lags› does not go with ‹each›, ‹matrix› or ‹select›");
  need(request.lags.size() <= most_lags, "‹lags› may have at most {} lags", most_lags);
  std::set<std::int64_t> seen;
  for (const std::int64_t lag : request.lags) {
    need(seen.insert(lag).second, "‹lags› has {} twice", lag);
    need(request.history == 0 || lag > 0, "for transfer entropy, ‹lags› must be at least 1");
    check_lag(request, lag);
  }
}

void check(const EstimateRequest& request) {
  need(request.permutations <= 1'000'000, "‹permutations› may be at most 1000000");
  need(request.unit == "nats" || request.unit == "bits", "‹unit› must be nats or bits");
  need(!request.b.empty() || request.matrix,
       "‹b› needs a column, or a list of them; only ‹matrix› does without");
  need(std::ranges::count(std::array{request.each, request.matrix, request.select > 0}, true) <= 1,
       "give only one of ‹each›, ‹matrix› and ‹select›");
  need(!request.pairs || request.each, "‹pairs› goes with ‹each›");
  need(request.history <= 1000, "‹history› may be at most 1000");
  request.lags.empty() ? check_lag(request, request.lag) : check_lags(request);
}

double rank_of(const Answer& one) { return one.refusal.empty() ? one.estimate.value : -HUGE_VAL; }

class Questions {
 public:
  Questions(const EstimateRequest& request, const Asker& asker, const Bench& bench)
      : request_(request),
        asker_(asker),
        table_(asker.columns()),
        bench_(bench),
        width_(columns::without_marks(table_.a).columns()) {}

  Answers answered() const {
    if (!request_.lags.empty()) return by_lag();
    if (request_.matrix) return matrix();
    if (request_.select > 0) return selection();
    if (request_.each) return ranking();
    begin(1);
    return asker_.ask(
        1, [&](std::size_t) { return against_b(side_by_side(table_.a, {}), table_.given); });
  }

 private:
  Frame column(std::size_t i) const { return columns::with_its_mark(table_.a, i); }

  Sides against_b(Frame a, FrameView given) const {
    return {std::move(a), side_by_side(table_.b, {}), side_by_side(given, {})};
  }

  void begin(std::size_t count) const {
    need(count <= most_questions,
         "that is {} estimates, over the limit of {}; name fewer columns in ‹a›", count,
         most_questions);
    need(count * request_.permutations <= most_kept_shuffles,
         "{} estimates with {} ‹permutations› each are over the limit of {} in all", count,
         request_.permutations, most_kept_shuffles);
    const std::size_t steps = count * asker_.steps();
    bench_.begin(steps > 1 ? "estimates" : "estimating", steps > 1 ? steps : 0);
  }

  std::size_t pair_count() const { return width_ * (width_ - 1) / 2; }

  ColumnPairs pairs() const {
    ColumnPairs all;
    for (std::size_t first = 0; first < width_; ++first) {
      for (std::size_t second = first + 1; second < width_; ++second)
        all.emplace_back(first, second);
    }
    return all;
  }

  Answers ranking() const {
    begin(width_ + (request_.pairs ? pair_count() : 0));
    const ColumnPairs twos = request_.pairs ? pairs() : ColumnPairs();
    Answers answers = asker_.ask(width_ + twos.size(), [&](std::size_t i) {
      if (i < width_) return against_b(column(i), table_.given);
      const auto [first, second] = twos[i - width_];
      return against_b(together(column(first), column(second)), table_.given);
    });
    std::ranges::stable_sort(answers, std::greater{}, &rank_of);
    return answers;
  }

  Answers by_lag() const {
    // Lags too long for the series are refused before any work.
    for (const std::int64_t lag :
         {std::ranges::min(request_.lags), std::ranges::max(request_.lags)}) {
      const Asker farthest(asker_, lag);
    }
    begin(request_.lags.size());
    Answers answers;
    for (const std::int64_t lag : request_.lags) {
      const Asker shifted(asker_, lag);
      const Sides& own = shifted.columns();
      const auto sides = [&](std::size_t) {
        return Sides{side_by_side(own.a, {}), side_by_side(own.b, {}), side_by_side(own.given, {})};
      };
      answers.push_back(std::move(shifted.ask(1, sides).front()));
    }
    adjust_p_values(answers);
    return answers;
  }

  Answers matrix() const {
    if (const std::size_t across = columns::without_marks(table_.b).columns(); across > 0) {
      begin(width_ * across);
      return asker_.ask(width_ * across, [&](std::size_t i) {
        return Sides{column(i / across), columns::with_its_mark(table_.b, i % across),
                     side_by_side(table_.given, {})};
      });
    }
    need(width_ > 1, "‹matrix› needs at least two columns");
    begin(pair_count());
    const ColumnPairs twos = pairs();
    return asker_.ask(twos.size(), [&](std::size_t i) {
      return Sides{column(twos[i].first), column(twos[i].second), side_by_side(table_.given, {})};
    });
  }

  // Each choice is tested against all that it was chosen from, and stands only with those before
  // it.
  Answers selection() const {
    const std::size_t count = request_.select;
    need(count <= width_, "‹select› is {}, but there are only {} columns to choose from", count,
         width_);
    begin((count * width_) - (count * (count - 1) / 2));
    std::vector<std::size_t> left = columns::every_place(width_);
    Frame known = side_by_side(table_.given, {});
    Answers chosen;
    while (chosen.size() < count) {
      Answers answers =
          asker_.ask(left.size(), [&](std::size_t i) { return against_b(column(left[i]), known); });
      // A column tells nothing of the rows that it lacks, and on a few may read high by chance.
      const auto best = std::ranges::max_element(answers, {}, [](const Answer& one) {
        return one.refusal.empty() ? one.estimate.value * static_cast<double>(one.rows) : -HUGE_VAL;
      });
      if (!best->refusal.empty()) {
        const std::string reason = best->a.front() + ": " + best->refusal;
        if (chosen.empty()) throw Skipped("no column has an estimate; " + reason);
        bench_.context("").warn("no further column has an estimate; " + reason);
        break;
      }
      if (!chosen.empty()) best->p_adjusted = std::max(best->p_adjusted, chosen.back().p_adjusted);
      const auto place = left.begin() + (best - answers.begin());
      known = together(known, column(*place));
      left.erase(place);
      chosen.push_back(std::move(*best));
    }
    return chosen;
  }

  const EstimateRequest& request_;
  const Asker& asker_;
  const Sides& table_;
  const Bench& bench_;
  std::size_t width_;
};

// Among many, a warning is given once, after the names of the columns that drew it.
void warn_of(const Estimates& all, const Context& context) {
  constexpr std::size_t most_named = 3;
  std::map<std::string, std::vector<std::string>> columns;
  for (const Estimates::Finding& found : all.findings) {
    const std::string name =
        !all.request.lags.empty()
            ? fmt::format("lag {}", found.lag)
            : joined(found.a, " + ") + (all.request.matrix ? " with " + found.b.front() : "");
    for (const std::string& warning : found.warnings) columns[warning].push_back(name);
  }
  for (const Estimates::Finding& found : all.findings) {
    for (const std::string& warning : found.warnings) {
      const std::vector<std::string> names = std::exchange(columns[warning], {});
      if (names.empty()) continue;
      context.warn(all.request.asks_many() ? first_few(names, most_named) + ": " + warning
                                           : warning);
    }
  }
}

}  // namespace

Estimates estimate(const EstimateRequest& request, const Bench& bench) {
  check(request);
  const Asker asker(request, bench);
  Estimates all{request, 0, {}, bench.recorder.warnings};
  all.request.b = columns::without_marks(asker.columns().b).view().names();
  all.request.given = asker.given_names();
  for (Answer& one : Questions(request, asker, bench).answered()) {
    all.rows = std::max(all.rows, one.rows);
    all.findings.push_back(std::move(static_cast<Estimates::Finding&>(one)));
  }
  warn_of(all, bench.context(""));
  return all;
}

}  // namespace leaklab::host
