// Tells whether a file is still the one that was hashed, without reading it again.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <vector>

namespace leaklab::host {

// Every write and every move sets a file's change time, which no user can set back. So whoever
// reads the path between the stamp and a `touched()` that says no has read the same bytes.
class FileStamp {
 public:
  FileStamp() = default;

  // Waits, if need be, until a further write would get a later time.
  explicit FileStamp(std::filesystem::path file);

  // Whether the file, or a link on the way to it, has been written, moved or replaced.
  bool touched() const;

  // Whether this very file has been touched, and no other has taken its name.
  bool touched_in_place() const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(file_, facts_, links_);
  }

 private:
  struct Facts {
    std::array<std::uint64_t, 2> identity{};  // device and inode
    std::int64_t size = -1;
    std::int64_t changed = 0;  // in nanoseconds

    bool operator==(const Facts&) const = default;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(identity, size, changed);
    }
  };

  static Facts facts_of(const std::filesystem::path& path, int flags);
  static void add_links(const std::filesystem::path& path, std::vector<Facts>& links);

  std::filesystem::path file_;
  Facts facts_;
  std::vector<Facts> links_;
};

}  // namespace leaklab::host
