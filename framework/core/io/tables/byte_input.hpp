// The bytes of a file or of stdin ("-"), unpacked if they are gzip.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "system/files.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's

namespace leaklab::tables {

// What decides how a file is read: its first bytes, or only its name and the settings.
enum class Clue : std::uint8_t { content, name };

// No message quotes a guarded file.
enum class Privacy : std::uint8_t { open, guarded };

class ByteInput {
 public:
  explicit ByteInput(const std::string& path, Clue clue = Clue::content,
                     Privacy privacy = Privacy::open);
  ByteInput(const ByteInput&) = delete;
  ByteInput& operator=(const ByteInput&) = delete;
  ~ByteInput();

  // Gives fewer than `count` bytes only at the end.
  std::size_t read(char* bytes, std::size_t count);

  // The next bytes, which stay unread.
  std::string_view peek(std::size_t count);

  void seek(std::size_t offset);

  // Before anything is read, these two copy a pipe into memory. The second unpacks gzip there too,
  // and gives a descriptor of the whole.
  void make_rewindable();
  host::Descriptor whole_file();

  // From now on, the bytes are those that `more` appends until it returns false.
  void replace_by(std::function<bool(std::string&)> more);

  // Unknown for a pipe.
  std::optional<double> fraction_read() const;

  const std::string& path() const { return path_; }
  const std::string& label() const { return label_; }  // the path, or "stdin" for "-"
  Clue clue() const { return clue_; }
  bool guarded() const { return privacy_ == Privacy::guarded; }
  std::size_t file_size() const { return file_size_; }  // 0 for a pipe

  // A text of the file for a message: as `shown`, unless the file is guarded.
  std::string quoted(std::string_view text) const;

 private:
  std::size_t read_some(char* bytes, std::size_t count);
  void copy_into_memory();
  void close_file();

  std::string path_;
  std::string label_;
  Clue clue_;
  Privacy privacy_;
  int descriptor_ = -1;
  gzFile_s* unpacker_ = nullptr;  // owns the descriptor, and passes on what is not gzip
  std::size_t file_size_ = 0;
  std::string peeked_;
  std::function<bool(std::string&)> more_;
};

}  // namespace leaklab::tables
