// Writing files so that a crash or a full disk never leaves half of one.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace leaklab::host {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// False, with errno set, if not all of it was written.
bool write_all(int descriptor, std::string_view bytes);

// Throws BadInput.
std::string read_file(const std::filesystem::path& file);
std::string read_rest(int descriptor, const std::filesystem::path& file);

// Afterwards the file is whole: the new one, or after an exception the old one. See Replacement.
void replace_file(const std::filesystem::path& file, std::string_view bytes);

// "cannot VERB FILE: " and what errno says.
std::string cannot(const std::string& verb, const std::filesystem::path& file);

}  // namespace leaklab::host
