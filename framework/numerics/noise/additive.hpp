// The base of every mechanism that adds noise to each numeric column. A plugin fills in `request`.
#pragma once

#include "noise/channel.hpp"
#include "noise/request.hpp"

namespace leaklab::noise {

class Additive : public Columnwise {
 public:
  explicit Additive(Noise::Family family, bool integer = false) {
    request.family = family;
    request.integer = integer;
  }

  void start(Context& /*context*/) const { request.check(); }
  void prepare(FrameView data, Context& context);
  Noise noise(std::size_t column, Context& context) const;
  Claim claim(Context& context) const;
  std::string save(Context& context) const;
  void load(std::string_view saved, Context& context);
  bool offers(std::string_view ability) const;

 protected:
  Request request;

 private:
  void build_channels();

  std::vector<Column> columns_;
};

// Floating-point noise, for simulation. Its claims hold for real numbers only: the low bits of an
// output can betray the input (Mironov 2012).
Channels real_channels(const Request& request, const std::vector<Column>& columns);
Claim real_claim(const Request& request, const std::vector<Column>& columns);

// The size of the noise in a column whose unit is 1.
double real_size(const Request& request);

// Exact integer noise on a grid, whose claims hold for the very bits of the output. Under bounds,
// nothing here depends on the data, not even on whether a column holds whole numbers.
Channels grid_channels(const Request& request, const std::vector<Column>& columns);
Claim grid_claim(const Request& request, const std::vector<Column>& columns);

}  // namespace leaklab::noise
