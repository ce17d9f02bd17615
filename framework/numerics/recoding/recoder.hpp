// The base of mechanisms that find a row's box and release one of finitely many rows in its place.
// A derived class has only to fit.
#pragma once

#include <leaklab/handles.hpp>
#include <map>

#include "recoding/state.hpp"

namespace leaklab::recoding {

class Recoder {
 public:
  // Gaps that passed through would split its groups, and leak beside its budget.
  static GapTreatment gap_treatment() { return GapTreatment::marked; }

  void apply(FrameView data, const FrameBuilder& release, Context& context) const;
  void log_density(FrameView data, FrameView release, std::span<double> out,
                   Context& context) const;
  std::string save(Context& context) const;
  void load(std::string_view saved, Context& context);

 protected:
  // Whether a box may have several outputs. If not, `load` refuses a fit in which one has.
  enum class Draws : std::uint8_t { never, at_random };
  explicit Recoder(Draws draws) : draws_(draws) {}

  // Throws BadInput if there is nothing to fit on.
  static void check_fit(FrameView secret, FrameView data);

  // Equal rows of `outputs` become one output.
  void adopt(FrameView data, Tree tree, const Channel& channel, FrameView outputs);

 private:
  void set(State state);
  void check_columns(FrameView data) const;

  Draws draws_;
  State state_;
  std::map<std::vector<double>, std::size_t> output_of_row_;
};

}  // namespace leaklab::recoding
