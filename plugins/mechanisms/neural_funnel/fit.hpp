// Learns an encoder that is within the budget, and all else that a release needs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <leaklab/context.hpp>

#include "decoder.hpp"
#include "encoder.hpp"
#include "neural/encoding.hpp"
#include "settings.hpp"

namespace leaklab::funnel {

struct DataColumn {
  std::string name;
  ColumnType type = ColumnType::continuous;
  std::vector<std::string> levels;
  double constant = 0;  // its value, if it has only one
};

struct Fit {
  std::vector<DataColumn> columns;
  neural::Encoding encoding;  // what the decoder gives
  neural::Encoding inputs;    // what the encoder takes
  CodeNoise noise;
  Encoder encoder;
  Decoder decoder;  // has no weights unless the settings ask for decoding
};

// Reports curves by epoch, and the last audit, to `context`.
Fit learn(const Settings& settings, FrameView secret, FrameView data, FrameView target,
          Context& context);

std::string to_bytes(Fit fit);

// Throws BadInput on anything that to_bytes did not write.
Fit from_bytes(std::string_view bytes);

}  // namespace leaklab::funnel
