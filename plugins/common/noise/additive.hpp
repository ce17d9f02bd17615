// Real-valued noise added to each numeric column: what `gaussian`, `laplace` and `uniform` share.
#pragma once

#include <leaklab/parameters.hpp>

#include "noise/channel.hpp"

namespace leaklab::noise {

class Additive : public Columnwise {
 public:
  void prepare(FrameView data, Context& context);
  Noise noise(std::size_t column, Context& context) const;
  std::string save(Context& context) const;
  void load(std::string_view saved, Context& context);
  bool offers(std::string_view ability) const;

 protected:
  void declare_relative(Parameters& parameters);
  void set_noise(Noise law, double mean = 0);

 private:
  void build_channels();

  Noise law_;
  double mean_ = 0;
  bool relative_ = false;
  std::vector<double> units_;  // of the noise in each column; 0 where there is none
};

}  // namespace leaklab::noise
