// Results for people, documents and other programs. In each format, users' text stays text.
#pragma once

#include <leaklab/session.hpp>

#include <iosfwd>

#pragma GCC visibility push(default)

namespace leaklab {

void print_text(const Estimates& estimates, std::ostream& out);
void print_text(const RunPlan& plan, std::ostream& out);
void print_text(const Progress& progress, std::ostream& out);  // with no line end
void print_text(const Release& release, std::ostream& out);    // its statement, or its refusal
void print_text(const Applied& applied, std::ostream& out);
void print_text(const QueryResult& result, std::ostream& out);
void print_text(const QueryPlanResult& result, std::ostream& out);
void print_text(const QueryPreview& preview, std::ostream& out);
void print_text(const Ledger& ledger, std::ostream& out);
void print_text(const Audit& audit, std::ostream& out);
void print_text(const Assessment& assessment, std::ostream& out);
void print_text(const PluginInfo& plugin, std::ostream& out);
void print_text(const std::vector<PluginInfo>& plugins, std::ostream& out);
void print_text(const PluginCheck& check, std::ostream& out);

// What is unknown is null; infinity, which JSON lacks, is the text "inf" or "-inf".
void print_json(const Estimates& estimates, std::ostream& out);
void print_json(const Release& release, std::ostream& out);  // its statement, without the rows
void print_json(const QueryResult& result, std::ostream& out);
void print_json(const QueryPlanResult& result, std::ostream& out);
void print_json(const QueryPreview& preview, std::ostream& out);
void print_json(const Ledger& ledger, std::ostream& out);
void print_json(const Audit& audit, std::ostream& out);
void print_json(const Assessment& assessment, std::ostream& out);

// A comparison's caveats, if it has any, and its tables, cut to `most_rows` each.
std::vector<Table> shown_tables(const Comparison& comparison, std::size_t most_rows = SIZE_MAX);

void print_tables(const std::vector<Table>& tables, std::ostream& out);
void print_markdown(const std::vector<Table>& tables, std::ostream& out);
void print_latex(const std::vector<Table>& tables, std::ostream& out);  // needs no package

// One rectangle, whose first column names the table. Intervals become two columns, and the notes
// that still apply are printed apart.
void print_csv(const std::vector<Table>& tables, std::ostream& out);
void print_notes(const std::vector<Table>& tables, std::ostream& out);

// The tidy table: one row for each number, then one column for each parameter.
void export_csv(const Results& results, std::ostream& out);
void export_json(const Results& results, std::ostream& out);

// All parameters of these plugins, in Markdown.
void print_reference(const std::vector<PluginInfo>& plugins, std::ostream& out);

// One HTML page that plots a comparison, and needs no network. Both throw BadInput, saying what to
// do, if leaklab was built without the plotting libraries.
std::string report_page(const Comparison& comparison);
void require_plotting();

// The same for a matrix, a ranking or lags, and for risks and fidelity.
std::string report_page(const Estimates& estimates);
std::string report_page(const Assessment& assessment);

struct Figure {
  std::string name;     // of a file: the plot and the choices of its menus, in a-z, 0-9 and _.-
  std::string caption;  // with the choices in full, and what the page says under the plot
  std::string svg;
};

struct Figures {
  std::vector<Figure> drawn{};
  std::vector<std::string> warnings{};  // of what was not drawn
};

// The plots of those pages for a paper, with no browser: of each plot, up to 40 choices of its
// menus. They throw Cancelled once `cancelled` says so, and like require_figures() BadInput, saying
// what to do, if leaklab was built without QuickJS.
Figures figures_of(const Comparison& comparison, const std::function<bool()>& cancelled = {});
Figures figures_of(const Estimates& estimates, const std::function<bool()>& cancelled = {});
Figures figures_of(const Assessment& assessment, const std::function<bool()>& cancelled = {});
void require_figures();

// Makes the folder if need be, and gives the files. Other files in it stay.
std::vector<std::filesystem::path> write_figures(const Session& session, const Figures& figures,
                                                 const std::filesystem::path& folder);

struct PlotPlaces {
  std::optional<std::filesystem::path> report{};   // a page
  std::optional<std::filesystem::path> figures{};  // a folder
};

// Throws BadInput if a name or this build does not allow them, so that no work is done in vain.
void check_plot_places(const PlotPlaces& places);

// One HTML page for a review board, with no script. The request must have named a `record`, or the
// page lacks its date and hashes.
std::string record_page(const Assessment& assessment);
std::string record_page(const Release& release);

// Writes that page whole or not at all, where the request said. With no `record`, does nothing.
void write_record(const Session& session, const Assessment& assessment);
void write_record(const Session& session, const Release& release);  // nor if it was refused

}  // namespace leaklab

#pragma GCC visibility pop
