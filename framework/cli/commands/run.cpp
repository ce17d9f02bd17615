#include <cstring>
#include <fstream>
#include <iterator>

#include "shell/shell.hpp"
#include "text/text.hpp"

namespace leaklab::cli {
namespace {

constexpr std::size_t most_printed_rows = 200;
constexpr std::size_t most_compared_points = 20'000;

Shard parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  Shard shard;
  if (slash == text.npos || !host::parses(text.substr(0, slash), shard.index) ||
      !host::parses(text.substr(slash + 1), shard.count)) {
    throw BadInput("must be I/N with I from 1 to N, not \"" + text + "\"");
  }
  return shard;
}

std::size_t parse_bytes(const std::string& text) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto number = host::as_number(text.substr(0, end));
  const std::size_t power =
      end == text.size()
          ? 1
          : std::string_view("KMGT").find(static_cast<char>(std::toupper(text[end])));
  const std::string rest = text.substr(std::min(end + 1, text.size()));
  if (!number || power == text.npos || !(rest.empty() || rest == "B" || rest == "iB")) {
    throw BadInput("must be a size such as 500M or 4G, not \"" + text + "\"");
  }
  return static_cast<std::size_t>(
      std::min(std::ldexp(*number, 10 * static_cast<int>(power + 1)), 1e18));
}

Words words_in(const std::string& file) {
  std::ifstream lines(file);
  Words words(std::istream_iterator<std::string>(lines), {});
  if (!lines.eof()) throw BadInput("cannot read " + file + ": " + std::strerror(errno));
  return words;
}

void show(RunOutcome outcome, bool with_report, const Session& session, Shell& shell) {
  const std::size_t cells = outcome.results.cells.size();
  const bool too_many = cells / outcome.repeats > most_compared_points;
  const Comparison comparison =
      too_many && !with_report ? Comparison{std::make_shared<Results>(std::move(outcome.results))}
                               : session.compare(std::move(outcome.results));
  shell.erase_bar();
  print_tables(
      shown_tables(too_many ? Comparison{comparison.results} : comparison, most_printed_rows),
      std::cout);
  if (too_many) {
    std::cout << cells << " cells are too many to show here; see `compare` or `export` on "
              << outcome.plan.file.string() << '\n';
  }
  if (with_report) {
    const auto page = outcome.plan.file.replace_extension(".html");
    session.write_file(page, report_page(comparison));
    shell.say("report: " + page.string());
  }
  print_notice(*comparison.results, shell);
}

}  // namespace

int run(Shell& shell) {
  RunRequest request{.spec = {}, .folder = "results"};
  bool with_report = false;
  std::string executor = "local";
  shell.positional("SPEC", request.spec.file, "The experiment, a TOML file").required();
  shell.value("out", "FILE", request.out, "The result file; results/NAME.h5 by default");
  shell.jobs_flag();
  shell.value("set", "KEY=VALUE", request.spec.overrides,
              "Change the spec: seed=2, mechanism.scale=[1,2], estimator.LABEL.k=5");
  shell.flag("report", with_report, "Also write an HTML report beside the results");
  shell.flag("dry-run", request.dry_run, "Check the spec and count the cells, but run none");
  shell.flag("force", request.force, "Compute the stored cells again too");
  shell.timeout_flag("Seconds a cell may take; 3600 by default, 0 for any");
  shell.parsed("memory", "SIZE", "Memory a cell may use, such as 500M or 4G",
               [&](const std::string& text) { shell.options.memory = parse_bytes(text); });
  shell.parsed("shard", "I/N", "Run the Ith of N parts, to be joined by `merge`",
               [&](const std::string& text) { request.shard = parse_shard(text); });
  shell.choice("executor", {"local", "slurm"}, executor, "Where cells run; local by default");
  shell.parsed("only", "FILE", "Run only the cells that this file lists, one a line",
               [&](const std::string& file) { request.only = words_in(file); });
  shell.flag("allow-commands", request.spec.allow_commands,
             "Let the spec run the programs and Python plugins that it names");
  if (!shell.parse()) return exit_done;
  if (executor == "slurm") shell.options.executor = ExecutorKind::slurm;
  if (const auto out = request.out.value_or(""); with_report && out.extension() == ".html") {
    throw BadInput("--report would replace the results " + out.string());
  }
  if (with_report) require_plotting();

  Shell::note_signals();
  const Session session = shell.session();
  try {
    RunOutcome outcome = session.run(request);
    const int status = outcome.succeeded ? exit_done : exit_failed;
    request.dry_run ? shell.print(outcome.plan)
                    : show(std::move(outcome), with_report, session, shell);
    return status;
  } catch (const Cancelled&) {
    shell.say("stopped; the finished cells are kept, and the same command resumes");
    return 128 + Shell::noted_signal();
  }
}

}  // namespace leaklab::cli
