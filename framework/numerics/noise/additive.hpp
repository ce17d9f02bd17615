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

}  // namespace leaklab::noise
