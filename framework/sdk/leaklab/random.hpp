// Random draws. The standard library's distributions differ between compilers; these do not.
#pragma once

#include <leaklab/abi.h>
#include <leaklab/sized.hpp>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

namespace leaklab {

class Random {
 public:
  // Draws from a stream that the host lent.
  explicit Random(const leaklab_random& stream) : stream_(detail::read_sized(&stream)) {
    if (stream_.fill == nullptr) throw std::runtime_error("the random stream lacks `fill`");
  }

  // A generator of its own: xoshiro256++, seeded by SplitMix64 (Blackman and Vigna 2021).
  explicit Random(std::uint64_t seed) {
    for (auto& word : state_) {
      seed += 0x9e3779b97f4a7c15;
      word = (seed ^ (seed >> 30)) * 0xbf58476d1ce4e5b9;
      word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
      word ^= word >> 31;
    }
  }

  // A copy would repeat the draws.
  Random(const Random&) = delete;
  Random& operator=(const Random&) = delete;
  Random(Random&&) = default;
  Random& operator=(Random&&) = default;
  ~Random() = default;

  bool secure() const { return stream_.secure != 0; }

  // An independent stream for another thread. Fork once a task, not once a thread.
  Random fork() { return secure() ? Random(stream_) : Random(bits()); }

  std::uint64_t bits() {
    if (stream_.fill == nullptr) return step();
    if (next_ == buffer_.size()) {
      stream_.fill(stream_.self, buffer_.data(), buffer_.size());
      next_ = 0;
    }
    return buffer_[next_++];
  }

  // On (0, 1): never either end.
  double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }
  double uniform(double low, double high) { return low + ((high - low) * uniform()); }

  // Exactly uniform on 0 .. count - 1, for a positive count.
  std::uint64_t below(std::uint64_t count) {
    const int width = 64 - std::countl_zero(count - 1);
    if (width == 0) return 0;
    std::uint64_t draw = count;
    while (draw >= count) draw = bits() >> (64 - width);
    return draw;
  }

  double normal() {
    if (std::exchange(has_spare_, false)) return spare_;
    for (;;) {
      const double u = uniform(-1, 1);
      const double v = uniform(-1, 1);
      const double radius = (u * u) + (v * v);
      if (radius >= 1) continue;
      const double factor = std::sqrt(-2 * std::log(radius) / radius);
      spare_ = v * factor;
      has_spare_ = true;
      return u * factor;
    }
  }

  double exponential() { return -std::log(uniform()); }

  double laplace(double scale) {
    const double size = scale * exponential();
    return (bits() >> 63) == 0 ? size : -size;
  }

  template <class Items>
  void shuffle(Items& items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

  std::vector<std::size_t> permutation(std::size_t count) {
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), std::size_t{0});
    shuffle(order);
    return order;
  }

  // The stream to lend on, valid while this object is not moved.
  leaklab_random raw() {
    if (stream_.fill != nullptr) return stream_;
    const auto fill = [](void* self, std::uint64_t* words, std::size_t count) {
      for (std::size_t i = 0; i < count; ++i) words[i] = static_cast<Random*>(self)->step();
    };
    return {sizeof(leaklab_random), this, fill, 0};
  }

 private:
  std::uint64_t step() {
    auto& [a, b, c, d] = state_;
    const std::uint64_t result = std::rotl(a + d, 23) + a;
    const std::uint64_t shifted = b << 17;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 45);
    return result;
  }

  static constexpr std::size_t buffered_words = 128;

  leaklab_random stream_{};
  std::array<std::uint64_t, 4> state_{};
  std::array<std::uint64_t, buffered_words> buffer_{};
  std::size_t next_ = buffered_words;
  double spare_ = 0;
  bool has_spare_ = false;
};

}  // namespace leaklab
