// Wording that results and the messages of a job share.
#pragma once

#include <leaklab/release.hpp>

namespace leaklab::host {

// "0.0100 to 0.0200", or the value where there is no interval; each number times `scale`.
std::string range_text(const Estimate& figure, double scale = 1);

// "0.0100 to 0.0200 nats on all 500 rows". `earlier` says that unseen rows are another file's.
std::string check_text(const Check& check, const std::string& unit, bool earlier = false);

std::string unverifiable_text(const std::string& reason);

// "k: 10"; "auc: 0.8100 (lower bound)". Information is given in `unit`.
std::string metric_text(const Metric& metric, const std::string& unit);

// "out.h5: 20 cells, 5 already done, 15 to run".
std::string plan_text(const RunPlan& plan);

// "3/20 cells", or the stage alone.
std::string progress_text(const Progress& progress);

}  // namespace leaklab::host
