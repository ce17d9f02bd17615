// A fit as bytes: a line that names the format, the fields in the order of `transfer`, a checksum.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "columns/well_formed.hpp"
#include "fit.hpp"

namespace leaklab::funnel {
namespace {

static_assert(std::endian::native == std::endian::little && sizeof(std::size_t) == 8);

constexpr std::string_view kHeader = "leaklab neural_funnel 1\n";

void require(bool sound) {
  if (!sound) throw BadInput("the saved fit of neural_funnel is damaged");
}

// FNV-1a.
std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

struct Writer {
  std::string bytes;

  void scalar(const void* value, std::size_t size) {
    bytes.append(static_cast<const char*>(value), size);
  }
  void expect(std::size_t /*items*/) const {}
};

struct Reader {
  std::string_view bytes;

  void scalar(void* value, std::size_t size) {
    expect(size);
    std::memcpy(value, bytes.data(), size);
    bytes.remove_prefix(size);
  }
  void expect(std::size_t items) const { require(items <= bytes.size()); }
};

// Both directions go through this one function, so they cannot disagree.
template <class Archive, class T>
void transfer(Archive& archive, T& value) {
  const auto fields = [&](auto&... each) { (transfer(archive, each), ...); };
  if constexpr (std::is_same_v<T, bool>) {
    std::uint8_t byte = value ? 1 : 0;
    fields(byte);
    value = byte != 0;
  } else if constexpr (std::is_scalar_v<T>) {
    archive.scalar(&value, sizeof value);
    if constexpr (std::is_floating_point_v<T>) require(std::isfinite(value));
  } else if constexpr (std::is_same_v<T, neural::Shape>) {
    fields(value.inputs, value.hidden_layers, value.width, value.outputs);
  } else if constexpr (std::is_same_v<T, neural::NumberCoding>) {
    fields(value.column, value.centre, value.spread, value.limit);
  } else if constexpr (std::is_same_v<T, neural::CategoryCoding>) {
    fields(value.column, value.levels);
  } else if constexpr (std::is_same_v<T, neural::Encoding>) {
    fields(value.numbers, value.categories);
  } else if constexpr (std::is_same_v<T, DataColumn>) {
    fields(value.name, value.type, value.levels, value.constant);
  } else if constexpr (std::is_same_v<T, Encoder>) {
    fields(value.shape, value.body, value.linear, value.centre, value.spread, value.gain);
  } else if constexpr (std::is_same_v<T, Fit>) {
    fields(value.columns, value.encoding, value.inputs, value.noise.laplace, value.noise.sigma,
           value.encoder, value.decoder.shape, value.decoder.weights);
  } else {
    std::size_t size = value.size();
    fields(size);
    archive.expect(size);
    value.resize(size);
    for (auto& item : value) fields(item);
  }
}

void check_network(const neural::Shape& shape, const std::vector<float>& weights) {
  require(shape.hidden_layers <= kMostLayers && shape.width <= kMostWidth);
  require((shape.hidden_layers == 0) == (shape.width == 0) && shape.inputs > 0);
  require(std::max(shape.inputs, shape.outputs) <= weights.size());
  require(shape.weight_count() == weights.size());
}

void check_encoding(const Fit& fit, const neural::Encoding& encoding) {
  const auto is_category = [&](std::size_t column) {
    require(column < fit.columns.size());
    return fit.columns[column].type == ColumnType::categorical;
  };
  for (const auto& number : encoding.numbers) {
    require(!is_category(number.column) && number.spread > 0 && number.limit > 0);
  }
  for (const auto& category : encoding.categories) {
    require(is_category(category.column) && !category.levels.empty());
    for (const auto level : category.levels) {
      require(level < fit.columns[category.column].levels.size());
    }
  }
}

void check_columns(const std::vector<DataColumn>& described) {
  Frame constants;
  for (const DataColumn& column : described) {
    constants.add(column.name, {column.constant}, column.type, column.levels);
  }
  require(columns::is_well_formed(constants));
}

// Everything that is later published, or used as an index or a divisor.
void check(const Fit& fit) {
  check_columns(fit.columns);
  require(fit.noise.sigma >= kLeastSigma && fit.noise.sigma <= kMostSigma);
  check_encoding(fit, fit.encoding);
  check_encoding(fit, fit.inputs);
  const Encoder& encoder = fit.encoder;
  check_network(encoder.shape, encoder.body);
  check_network(encoder.linear_shape(), encoder.linear);
  require(encoder.shape.inputs == fit.inputs.width() && encoder.shape.outputs > 0);
  for (const auto* by_output : {&encoder.centre, &encoder.spread, &encoder.gain}) {
    require(by_output->size() == encoder.shape.outputs);
  }
  for (const double spread : encoder.spread) require(spread > 0);
  if (fit.decoder.weights.empty()) return;
  check_network(fit.decoder.shape, fit.decoder.weights);
  require(fit.decoder.shape.inputs == encoder.shape.outputs &&
          fit.decoder.shape.outputs == fit.encoding.width());
}

}  // namespace

std::string to_bytes(Fit fit) {
  Writer writer{std::string(kHeader)};
  transfer(writer, fit);
  std::uint64_t sum = checksum(writer.bytes);
  transfer(writer, sum);
  return writer.bytes;
}

Fit from_bytes(std::string_view bytes) {
  if (!bytes.starts_with(kHeader)) {
    throw BadInput("this is not a fit of neural_funnel, or it is from another version");
  }
  Reader reader{bytes.substr(kHeader.size())};
  Fit fit;
  std::uint64_t sum = 0;
  transfer(reader, fit);
  transfer(reader, sum);
  require(reader.bytes.empty() && sum == checksum(bytes.substr(0, bytes.size() - sizeof sum)));
  check(fit);
  return fit;
}

}  // namespace leaklab::funnel
