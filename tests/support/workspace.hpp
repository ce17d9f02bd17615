// A scratch folder in which a test writes files and runs programs.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace leaklab::test {

std::filesystem::path source_dir();
std::filesystem::path build_dir();
std::filesystem::path test_plugin_dir();
std::string leaklab_program();  // this build's, unless LEAKLAB_PROGRAM names another

// The UCI Adult table, from LEAKLAB_CENSUS or ../shared/data/adult.csv, if it is there.
std::optional<std::filesystem::path> census_file();

bool contains(std::string_view text, std::string_view part);

struct Outcome {
  int status = 0;  // the exit status, or 128 + the signal
  std::string out;
  std::string err;
};

// A row of `leaklab export`, by column name.
using Row = std::map<std::string, std::string>;

class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  std::filesystem::path path(const std::string& name = "") const { return folder_ / name; }
  std::string write(const std::string& name, const std::string& bytes) const;  // gives the path
  std::string read(const std::string& name) const;

  // Programs run in the folder, with the test plugins on LEAKLAB_PLUGIN_PATH and no shell.
  pid_t start(const std::vector<std::string>& command) const;
  Outcome wait(pid_t process) const;
  Outcome run(const std::vector<std::string>& command) const { return wait(start(command)); }
  Outcome leaklab(std::vector<std::string> arguments) const;

  std::vector<Row> exported(const std::string& results) const;

 private:
  std::filesystem::path folder_;
};

std::vector<Row> parse_csv(const std::string& text);

}  // namespace leaklab::test
