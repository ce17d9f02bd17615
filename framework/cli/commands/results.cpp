// The commands on result files.
#include <cctype>
#include <sstream>

#include "shell/plots.hpp"

namespace leaklab::cli {
namespace {

Results load(const Words& files, const Session& session, Shell& shell) {
  Results results = session.load_side_by_side(files);
  if (results.cells.empty()) shell.say("warning: the results hold no finished cell");
  return results;
}

// Refuses a name that promises a format which is not written.
std::string export_format_of(const std::filesystem::path& out) {
  std::string ending = out.extension().string();
  for (char& letter : ending)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  for (const char* other : {".xlsx", ".xlsm", ".xls", ".ods", ".feather", ".arrow", ".arrows",
                            ".jsonl", ".ndjson", ".npy", ".npz", ".h5", ".hdf5", ".gz", ".zip"}) {
    if (ending != other) continue;
    throw BadInput("cannot write " + out.string() +
                   ": an export is CSV, JSON or Parquet; end --out in .csv, .json or .parquet");
  }
  if (ending == ".parquet" || ending == ".pq") return "parquet";
  return ending == ".json" ? "json" : "csv";
}

}  // namespace

int compare(Shell& shell) {
  CompareRequest request;
  Words files;
  std::string format = "text";
  std::optional<std::string> baseline;
  shell.positional("FILE", files, "Result files").required();
  shell.choice("format", {"text", "markdown", "csv", "latex"}, format, "Text by default");
  shell.value("where", "CONDITION", request.where,
              "Keep only some results: method=ksg,auto or 'source.rho>=0.6'");
  shell.items("by", "COLUMNS", request.by,
              "One row for each value, pooling the rest: source.dim,samples");
  shell.flag("long", request.every_row, "One row for each metric of each method");
  shell.flag("spread", request.spread, "Tasks by estimators, as mean ± standard deviation");
  shell.value("utility", "METRIC", request.utility,
              "Rank the frontier by this metric, highest first");
  shell.value("loss", "METRIC", request.loss, "Rank the frontier by this metric, lowest first");
  shell.items("budgets", "LIST", request.budgets, "Show the frontier at these leakages: 0.02,0.05");
  shell.value("against", "NAME", request.against,
              "Show paired differences from this method or mechanism");
  shell.value("baseline", "FILE", baseline,
              "Exit with 1 if an estimator got worse since these results");
  shell.value("tolerance", "NATS", request.tolerance,
              "Growth of the error that --baseline allows; 0.001 by default");
  if (!shell.parse()) return exit_done;
  if (format == "csv" && request.by.empty() && !request.against && !baseline && !request.spread)
    request.every_row = true;

  const Session session = shell.session();
  Results results = load(files, session, shell);
  if (baseline) request.baseline = session.load_side_by_side({*baseline});
  const Comparison comparison = session.compare(std::move(results), request);
  const std::vector<Table> tables = shown_tables(comparison);
  const auto print = format == "text"       ? &print_tables
                     : format == "markdown" ? &print_markdown
                     : format == "latex"    ? &print_latex
                                            : &print_csv;
  print(tables, std::cout);
  if (format == "csv") print_notes(tables, std::cerr);
  if (comparison.worse) shell.say("an estimator is worse than in " + baseline.value_or(""));
  print_notice(*comparison.results, shell);
  return comparison.worse ? exit_failed : exit_done;
}

int report(Shell& shell) {
  CompareRequest request;
  Words files;
  PlotPlaces places;
  shell.positional("FILE", files, "Result files").required();
  shell.value("out", "FILE.html", places.report,
              "The page; with no --figures, beside the first result file by default");
  figures_flag(shell, places);
  shell.value("where", "CONDITION", request.where, "Keep only some results, as for compare");
  shell.items("budgets", "LIST", request.budgets, "Open at the least of these leakages: 0.02,0.05");
  shell.value("utility", "METRIC", request.utility,
              "Rank mechanisms by this metric, highest first");
  shell.value("loss", "METRIC", request.loss, "Rank mechanisms by this metric, lowest first");
  if (!shell.parse()) return exit_done;
  if (!places.report && !places.figures)
    places.report = std::filesystem::path(files.front()).replace_extension(".html");
  // The check below would name --report, which is --out here.
  if (const auto& page = places.report;
      page && page->extension() != ".html" && page->extension() != ".htm") {
    throw BadInput("--out must end in .html, and \"" + page->string() + "\" does not");
  }
  check_plot_places(places);

  const Session session = shell.session();
  const Comparison comparison = session.compare(load(files, session, shell), request);
  for (const std::string& caveat : comparison.results->caveats) shell.say("warning: " + caveat);
  Shell::note_signals();
  write_plots(shell, session, comparison, places);
  print_notice(*comparison.results, shell);
  return exit_done;
}

int export_results(Shell& shell) {
  std::string file;
  std::string format;
  std::optional<std::filesystem::path> out;
  shell.positional("FILE", file, "A result file").required();
  shell.choice("format", {"csv", "json", "parquet"}, format,
               "The format; by the ending of --out, or else csv");
  shell.value("out", "FILE", out, "The file to write, which Parquet needs; stdout by default");
  if (!shell.parse()) return exit_done;
  if (format.empty()) format = out ? export_format_of(*out) : "csv";
  if (format == "parquet" && !out) throw BadInput("--format parquet needs --out FILE");

  const Session session = shell.session();
  const Results results = session.load(file);
  const auto print = format == "csv" ? export_csv : export_json;
  if (!out) {
    print(results, std::cout);
    return exit_done;
  }
  Shell::note_signals();
  if (format == "parquet") {
    session.export_parquet(results, *out);
  } else {
    std::ostringstream text;
    print(results, text);
    session.write_file(*out, text.view());
  }
  return exit_done;
}

int merge(Shell& shell) {
  Words files;
  std::string out;
  shell.positional("FILE", files, "Result files").required();
  shell.value("out", "FILE", out, "The joined file; cells already in it stay").required();
  if (!shell.parse()) return exit_done;

  Shell::note_signals();
  shell.say(out + ": " + std::to_string(shell.session().merge(files, out)) + " cells");
  return exit_done;
}

}  // namespace leaklab::cli
