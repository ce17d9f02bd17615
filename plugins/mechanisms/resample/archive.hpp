// The saved form of a fit. A struct lists its members in `fields`, for writing and for reading.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <leaklab/error.hpp>
#include <string>
#include <vector>

namespace leaklab::resample {

inline void require_sound(bool holds) {
  if (!holds) {
    throw BadInput("the saved fit is damaged, or comes from another mechanism or version");
  }
}

class Writer {
 public:
  template <class... Items>
  void operator()(const Items&... items) {
    (put(items), ...);
  }

  std::string bytes;

 private:
  template <class T>
  void put(const T& item) {
    if constexpr (std::is_arithmetic_v<T>) {
      bytes.resize(bytes.size() + sizeof item);
      std::memcpy(&bytes[bytes.size() - sizeof item], &item, sizeof item);
    } else if constexpr (requires { item.size(); }) {
      put(std::uint64_t{item.size()});
      for (const auto& part : item) put(part);
    } else {
      T::fields(item, *this);
    }
  }
};

// Refuses what is cut short or not finite. Whether the members agree is for their struct to say.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : left_(bytes) {}

  template <class... Items>
  void operator()(Items&... items) {
    (get(items), ...);
  }

  bool finished() const { return left_.empty(); }

 private:
  void get(bool& flag) {
    std::uint8_t byte = 0;
    get(byte);
    require_sound(byte <= 1);
    flag = byte == 1;
  }

  template <class T>
  void get(T& item) {
    if constexpr (std::is_arithmetic_v<T>) {
      require_sound(left_.size() >= sizeof item);
      std::array<char, sizeof item> bytes{};
      left_.copy(bytes.data(), bytes.size());
      item = std::bit_cast<T>(bytes);
      left_.remove_prefix(sizeof item);
      if constexpr (std::is_floating_point_v<T>) require_sound(std::isfinite(item));
    } else if constexpr (requires { item.size(); }) {
      // One by one, so that a damaged count allocates no more than the bytes can fill.
      std::uint64_t count = 0;
      get(count);
      item.clear();
      while (item.size() < count) {
        item.push_back({});
        get(item.back());
      }
    } else {
      T::fields(item, *this);
    }
  }

  std::string_view left_;
};

}  // namespace leaklab::resample
