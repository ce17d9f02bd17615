#include "assess/assess.hpp"
#include "assess/three_tables.hpp"
#include "columns/inputs.hpp"
#include "record/record.hpp"
#include "risk/attacks.hpp"
#include "risk/control.hpp"
#include "risk/membership.hpp"
#include "tables/read_table.hpp"
#include "tally/counts.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

constexpr auto needs_control = "it needs a ‹control›, to show what the attack gets by chance";

void check(const AssessRequest& request) {
  need(request.confidence >= 0.5 && request.confidence < 1,
       "‹confidence› must be from 0.5 to below 1");
  const auto is_file = [](const Data& data) { return !data.in_memory(); };
  const auto same = [&](const Data& first, const Data& second) {
    std::error_code absent;
    return is_file(first) && is_file(second) &&
           std::filesystem::equivalent(first.name(), second.name(), absent);
  };
  const Data control = request.control.value_or(Data());
  need(!same(control, request.original) && !same(control, request.released),
       "the ‹control› must hold other people than the original and the release, and not be the "
       "same file");
  need(std::ranges::count(std::array{request.original, request.released, control}, "-",
                          &Data::name) <= 1,
       "only one table can come from standard input");
}

Assessment::Risk risk_of(const risk::Finding& found, const std::string& about) {
  Assessment::Risk judged{found.risk, std::isnan(found.risk.value) ? needs_control : ""};
  judged.figure.evidence.about = about;
  judged.figure.evidence.unit = Evidence::Unit::row;
  for (const risk::Attempt& one : found.attempts) {
    judged.attacks.push_back(
        {one.attack, one.members.share(), one.control.share(), one.value, one.low, one.high});
  }
  const auto best = judged.attacks.begin() + static_cast<std::ptrdiff_t>(found.best);
  std::rotate(judged.attacks.begin(), best, best + 1);
  return judged;
}

void judge_membership(const risk::Lineup& lineup, double confidence, std::size_t listed,
                      Context& context, Assessment& result) {
  const risk::Membership attacks(lineup, context);
  risk::Finding found;
  if (lineup.control() > 0) {
    found = attacks.finding(confidence);
    result.membership = risk_of(found, "being in the original");
    result.trade_off = attacks.trade_off_of(found);
  } else {
    result.membership.unjudged = needs_control;
  }
  const auto [exact, near, exact_by_chance, near_by_chance] = attacks.copies();
  result.copies = {exact, near, exact_by_chance, near_by_chance};
  for (const risk::Exposed& one : attacks.most_exposed(listed, found)) {
    result.exposed.push_back(
        {one.row + 1, one.attack, one.column, one.released_row + 1, one.distance, one.chance});
  }
}

// A row that a release repeats, as a bootstrap does, still fits one real person.
Frame without_copies(FrameView table) {
  const columns::Groups distinct = tally::distinct_rows(table);
  std::vector<std::size_t> one_each(distinct.count);
  for (std::size_t row = 0; row < table.rows(); ++row) one_each[distinct.of_row[row]] = row;
  return take_rows(table, one_each);
}

std::vector<Metric> fidelity_of(const ThreeTables& tables, const std::string& key,
                                const Bench& bench) {
  Frame real;
  for (const ColumnView column : tables.original) {
    if (tables.released.view().find(columns::marked_name(column))) real.borrow(column);
  }
  Settings settings{{"paired", false}};
  if (!tables.target.empty()) settings.emplace_back("target", tables.target);
  Recorder reports{.parent = bench.recorder.parent};
  Context context = bench.context(key, reports);
  create<Measure>("fidelity", settings, context)
      .measure({.data = real, .release = tables.released}, context);
  for (const auto* texts : {&reports.warnings, &reports.notes}) {
    for (const std::string& text : *texts) bench.context("").warn("fidelity: " + text);
  }
  return reports.metrics;
}

}  // namespace

Assessment assess(const AssessRequest& request, const Bench& bench) {
  check(request);
  RecordKeeper keeper(request.record);
  const auto lent = [&](const Data& data) {
    return tables::data_named(data.name(), bench.host.raw());
  };
  keeper.input("released", lent(request.released), true);
  keeper.input("original", lent(request.original));
  if (request.control) keeper.input("control", lent(*request.control));
  keeper.check_page();

  const std::string key = fmt::format("assess|{}|", request.seed);
  Context context = bench.context(key);
  bench.begin("reading the tables");
  const ThreeTables tables = read_three_tables(request, context);
  const risk::Lineup lineup(tables.original, tables.control, tables.released, context.random());
  Assessment result{lineup.members(), lineup.released(), lineup.control()};
  result.columns = columns::without_marks(tables.released).view().names();
  result.secret = tables.secret;
  result.known = tables.known;
  result.confidence = request.confidence;
  result.seed = request.seed;
  if (request.control) {
    for (const std::string& doubt : risk::doubts_of_control(lineup)) context.warn(doubt);
  }

  if (columns::seems_copied(tables.original)) {
    context.warn(
        "many rows of the original are copies of others, which hides membership and singling out; "
        "give each person one row");
  }

  const risk::Options options{1 - ((1 - request.confidence) / 4), tables.secret, tables.known};
  const auto judge = [&](auto attack, const std::string& about) {
    Context own = bench.context(key + about);
    Assessment::Risk judged;
    try {
      judged = risk_of(attack(lineup, options, own), about);
    } catch (const Skipped& reason) {
      judged.unjudged = reason.what();
    }
    bench.advance();
    return judged;
  };
  bench.begin("measures", 5);
  judge_membership(lineup, options.confidence, request.exposed, context, result);
  bench.advance();
  const auto singling_out = [&](const risk::Lineup& whole, const risk::Options& asked,
                                Context& own) {
    if (!columns::seems_copied(tables.released)) return risk::singling_out(whole, asked, own);
    const Frame once = without_copies(tables.released);
    return risk::singling_out({tables.original, tables.control, once, own.random()}, asked, own);
  };
  result.singling_out = judge(singling_out, "being singled out");
  result.linkability = judge(&risk::linkability, "being linked");
  result.inference =
      judge(&risk::inference, tables.secret.empty() ? "each column" : joined(tables.secret));
  result.fidelity = fidelity_of(tables, key + "fidelity", bench);
  result.record = keeper.finished();
  return result;
}

}  // namespace leaklab::host
