// The types of Arrow's C data interface that a column can hold:
// https://arrow.apache.org/docs/format/CDataInterface.html
#pragma once

#include <leaklab/data.hpp>

#include <bit>
#include <memory>
#include <string_view>

namespace leaklab::host {

static_assert(std::endian::native == std::endian::little, "the low bytes are taken to come first");

struct ArrowType {
  // The last three count in units of 10^-scale, and are held as exact texts. A duration is in
  // seconds. Bytes of a fixed size are held as `hex` digits.
  enum class Form : std::uint8_t {
    number,
    letters,
    view,
    boolean,
    none,
    hex,
    decimal,
    duration,
    clock
  };

  Data::Type type = Data::Type::foreign;
  Form form = Form::none;
  std::size_t bytes = 0;  // of a value, or of a text's offset or view
  std::int64_t ticks_a_day = 1;
  int scale = 0;
  std::size_t precision = SIZE_MAX;  // in digits

  bool is_scaled() const { return form >= Form::decimal; }
  bool is_spelled() const { return form >= Form::hex; }  // its texts are not in the array
};

ArrowType arrow_type(std::string_view format);

// The widest format of the column's type, or nothing if its unit of time has none.
std::string_view plain_format(const Data::Column& column);

double from_half(std::uint64_t bits);

// A value of a scaled type as 12.50 or 14:30:00.5, and back. False if the text does not fit.
std::string scaled_text(const ArrowType& type, const char* item);
bool put_scaled(const ArrowType& type, std::string_view text, char* item);

// The same for bytes of a fixed size, as 00ff1a.
std::string hex_text(const ArrowType& type, const char* item);
bool put_hex(const ArrowType& type, std::string_view text, char* item);

struct ReleaseArrow {
  template <class Struct>
  void operator()(Struct* held) const {
    if (held->release != nullptr) held->release(held);
  }
};

// Releases a schema, an array or a stream that lies elsewhere.
template <class Struct>
using ArrowGuard = std::unique_ptr<Struct, ReleaseArrow>;

template <class Struct>
struct HeldArrow : Struct {
  HeldArrow() : Struct{} {}
  HeldArrow(const HeldArrow&) = delete;
  HeldArrow& operator=(const HeldArrow&) = delete;
  ~HeldArrow() { ReleaseArrow()(this); }
};

}  // namespace leaklab::host
