#include "digest/stamp.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <thread>

namespace leaklab::host {

namespace fs = std::filesystem;

FileStamp::FileStamp(fs::path file) : file_(std::move(file)), facts_(facts_of(file_, O_RDONLY)) {
  using namespace std::chrono_literals;
  add_links(file_, links_);
  // File times advance by the kernel's tick, of at most 10 ms, or on some file systems by 1 or 2 s.
  const std::chrono::nanoseconds changed(facts_.changed);
  const std::chrono::nanoseconds tick = changed % 1s == 0s ? 2000ms : 20ms;
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  std::this_thread::sleep_for(std::min(tick, changed + tick - now));
}

bool FileStamp::touched() const {
  std::vector<Facts> links;
  add_links(file_, links);
  return links != links_ || facts_of(file_, O_RDONLY) != facts_;
}

bool FileStamp::touched_in_place() const {
  const Facts now = facts_of(file_, O_PATH);
  return now.identity == facts_.identity && now != facts_;
}

// Opening for reading makes NFS ask the server, where stat() may answer from its cache.
FileStamp::Facts FileStamp::facts_of(const fs::path& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return {};
  struct stat found{};
  fstat(descriptor, &found);
  close(descriptor);
  return {{found.st_dev, found.st_ino},
          found.st_size,
          (found.st_ctim.tv_sec * 1'000'000'000) + found.st_ctim.tv_nsec};
}

void FileStamp::add_links(const fs::path& path, std::vector<Facts>& links) {
  constexpr std::size_t most_links = 40;  // as many as Linux follows
  fs::path walked;
  for (const fs::path& part : path) {
    walked /= part;
    std::error_code no_link;
    const fs::path target = fs::read_symlink(walked, no_link);
    if (no_link || links.size() == most_links) continue;
    links.push_back(facts_of(walked, O_PATH | O_NOFOLLOW));
    add_links(walked.parent_path() / target, links);
  }
}

}  // namespace leaklab::host
