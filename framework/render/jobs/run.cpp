#include <leaklab/render.hpp>

#include <ostream>

#include "evidence/phrases.hpp"

namespace leaklab {

void print_text(const RunPlan& plan, std::ostream& out) { out << host::plan_text(plan) << '\n'; }

void print_text(const Progress& progress, std::ostream& out) {
  out << host::progress_text(progress);
}

}  // namespace leaklab
