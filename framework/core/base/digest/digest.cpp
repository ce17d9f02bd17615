#include "digest/digest.hpp"

#include <sodium.h>
#include <leaklab/error.hpp>

#include <array>
#include <fstream>
#include <vector>

#include "system/files.hpp"

namespace leaklab::host {
namespace {

using Hash = std::array<unsigned char, 16>;

void start_sodium() {
  static const bool started = sodium_init() >= 0;
  if (!started) throw std::runtime_error("libsodium could not start");
}

Hash hash_of(std::string_view bytes) {
  start_sodium();
  Hash hash{};
  const auto* first = reinterpret_cast<const unsigned char*>(bytes.data());
  crypto_generichash(hash.data(), hash.size(), first, bytes.size(), nullptr, 0);
  return hash;
}

std::string hexadecimal(const Hash& hash) {
  std::array<char, (2 * sizeof(Hash)) + 1> text{};
  return sodium_bin2hex(text.data(), text.size(), hash.data(), hash.size());
}

// A fresh key for each block leaves no state to share between threads or forked processes.
void fill_securely(void* /*self*/, std::uint64_t* words, std::size_t count) {
  std::array<unsigned char, randombytes_SEEDBYTES> key{};
  randombytes_buf(key.data(), key.size());
  randombytes_buf_deterministic(words, count * sizeof(*words), key.data());
  sodium_memzero(key.data(), key.size());
}

}  // namespace

std::string digest(std::string_view bytes) { return hexadecimal(hash_of(bytes)); }

std::string digest_file(const std::filesystem::path& path) {
  start_sodium();
  std::ifstream file(path, std::ios::binary);
  crypto_generichash_state state;
  Hash hash{};
  crypto_generichash_init(&state, nullptr, 0, hash.size());
  std::vector<char> block(std::size_t{1} << 16);
  while (file) {
    file.read(block.data(), static_cast<std::streamsize>(block.size()));
    crypto_generichash_update(&state, reinterpret_cast<const unsigned char*>(block.data()),
                              file.gcount());
  }
  if (!file.eof()) throw BadInput(cannot("read", path));
  crypto_generichash_final(&state, hash.data(), hash.size());
  return hexadecimal(hash);
}

Random seeded_stream(std::string_view key) {
  const Hash hash = hash_of(key);
  std::uint64_t seed = 0;
  for (std::size_t i = 0; i < sizeof(seed); ++i) seed = (seed << 8) | hash[i];
  return Random(seed);
}

Random secure_stream() {
  start_sodium();
  return Random(leaklab_random{sizeof(leaklab_random), nullptr, &fill_securely, 1});
}

}  // namespace leaklab::host
