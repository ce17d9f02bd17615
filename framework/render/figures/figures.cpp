// The plots of a page as files for a paper, drawn by the page's own scripts.
#include <leaklab/render.hpp>

#include "figures/engine.hpp"
#include "jobs/plot_data.hpp"
#include "report/page.hpp"
#include "text/nearest.hpp"

namespace leaklab {
namespace {

using namespace host;

constexpr std::size_t most_figures_of_a_plot = 40;

// `panels` is the script's function from the data to their panels.
Figures draw_figures(std::string_view panels, const std::string& data,
                     const std::function<bool()>& cancelled) {
  require_figures();
  const std::array scripts{
      std::string(page::stand_ins), std::string(page::libraries),
      fmt::format("'use strict'; async (data) => {{ {}\nreturn drawFigures({}(data), {}); }}",
                  page::figure_script, panels, most_figures_of_a_plot)};
  const Json drawn = Json::parse(call_script(scripts, data, cancelled));
  Figures figures;
  for (const Json& one : drawn.at("figures")) {
    figures.drawn.push_back({one.at("name"), one.at("caption"), one.at("svg")});
  }
  for (const auto& [plot, count] : drawn.at("leftOut").items()) {
    figures.warnings.push_back(
        fmt::format("the plot \"{}\" has {} more choices than the {} that were drawn; ‹where› "
                    "narrows the results",
                    plot, count.get<std::size_t>(), most_figures_of_a_plot));
  }
  if (figures.drawn.empty()) figures.warnings.emplace_back("the results hold nothing to plot");
  return figures;
}

}  // namespace

void require_figures() {
  require_plotting();
  need(has_script_engine(),
       "this leaklab was built without QuickJS, which draws ‹figures›. Install conda-forge's "
       "quickjs and build again, as docs/install.md says. In a browser, each plot of the page "
       "still downloads as SVG");
}

Figures figures_of(const Comparison& comparison, const std::function<bool()>& cancelled) {
  return draw_figures("panelsOfResults", page::data_of(comparison), cancelled);
}

Figures figures_of(const Estimates& estimates, const std::function<bool()>& cancelled) {
  return draw_figures("panelsOfFindings", json_text(plot_data(estimates)), cancelled);
}

Figures figures_of(const Assessment& assessment, const std::function<bool()>& cancelled) {
  return draw_figures("panelsOfFindings", json_text(plot_data(assessment)), cancelled);
}

std::string report_page(const Estimates& estimates) {
  return page::holding(json_text(plot_data(estimates)), page::findings_script);
}

std::string report_page(const Assessment& assessment) {
  return page::holding(json_text(plot_data(assessment)), page::findings_script);
}

void check_plot_places(const PlotPlaces& places) {
  if (places.report) {
    // So that a slip cannot replace results or data.
    const std::filesystem::path ending = places.report->extension();
    need(ending == ".html" || ending == ".htm", "‹report› must end in .html, and \"{}\" does not",
         places.report->string());
    require_plotting();
  }
  if (places.figures) {
    const std::filesystem::path& folder = *places.figures;
    need(!folder.empty() && (is_directory(folder) || !exists(folder)),
         "‹figures› must name a folder, and \"{}\" is none", folder.string());
    require_figures();
  }
}

std::vector<std::filesystem::path> write_figures(const Session& session, const Figures& figures,
                                                 const std::filesystem::path& folder) {
  check_plot_places({.figures = folder});
  std::vector<std::filesystem::path> files;
  files.reserve(figures.drawn.size());
  for (const Figure& figure : figures.drawn) {
    session.write_file(files.emplace_back(folder / figure.name), figure.svg);
  }
  return files;
}

}  // namespace leaklab
