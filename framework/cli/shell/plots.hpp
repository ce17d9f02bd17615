// The flags with which a command writes plots, and the writing.
#pragma once

#include "shell/shell.hpp"

namespace leaklab::cli {

inline void figures_flag(Shell& shell, PlotPlaces& places) {
  shell.value("figures", "DIR", places.figures, "Write each plot into this folder, as SVG");
}

inline void plot_flags(Shell& shell, PlotPlaces& places) {
  shell.value("report", "FILE.html", places.report, "Write a page of plots");
  figures_flag(shell, places);
}

template <class Result>
void write_plots(Shell& shell, const Session& session, const Result& result,
                 const PlotPlaces& places) {
  if (places.report) {
    session.write_file(*places.report, report_page(result));
    shell.say("wrote " + places.report->string());
  }
  if (!places.figures) return;
  const Figures figures = figures_of(result, [] { return Shell::noted_signal() != 0; });
  for (const std::filesystem::path& file : write_figures(session, figures, *places.figures)) {
    shell.say("wrote " + file.string());
  }
  for (const std::string& warning : figures.warnings) shell.say("warning: " + warning);
}

}  // namespace leaklab::cli
