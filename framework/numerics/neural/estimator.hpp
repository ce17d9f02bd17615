// All that the neural estimators share: parameters, cross-fitting, the interval and the warnings.
#pragma once

#include <cstddef>

#include <leaklab/handles.hpp>
#include <leaklab/parameters.hpp>

#include "columns/inputs.hpp"
#include "neural/device.hpp"
#include "neural/trainer.hpp"

namespace leaklab::neural {

class VariationalEstimator {
 public:
  static GapTreatment gap_treatment() { return GapTreatment::marked; }
  virtual ~VariationalEstimator() = default;
  virtual void declare(Parameters& parameters);
  void start(Context& /*context*/) { training_.engine = device_.engine(); }
  Estimate estimate(FrameView a, FrameView b, Context& context) const;

 protected:
  explicit VariationalEstimator(Bound bound) { training_.objective.bound = bound; }
  Objective& objective() { return training_.objective; }

 private:
  Training training_;
  std::size_t folds_ = 4;
  columns::Options options_;
  DeviceChoice device_;
};

}  // namespace leaklab::neural
