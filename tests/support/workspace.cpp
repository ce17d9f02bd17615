#include "support/workspace.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <utility>

namespace leaklab::test {
namespace {

namespace fs = std::filesystem;

std::string capture_file(pid_t process, const std::string& stream) {
  return "." + std::to_string(process) + "." + stream;
}

void redirect(int descriptor, const std::string& file, int flags) {
  const int opened = open(file.c_str(), flags, 0600);
  if (opened < 0 || dup2(opened, descriptor) < 0) _exit(126);
  close(opened);
}

}  // namespace

fs::path source_dir() { return LEAKLAB_SOURCE_DIR; }
fs::path build_dir() { return LEAKLAB_BINARY_DIR; }
fs::path test_plugin_dir() { return build_dir() / "test-plugins"; }

std::string leaklab_program() {
  const char* named = std::getenv("LEAKLAB_PROGRAM");
  return named != nullptr ? named : build_dir() / "bin/leaklab";
}

std::optional<fs::path> census_file() {
  const char* named = std::getenv("LEAKLAB_CENSUS");
  const fs::path file = named != nullptr ? named : source_dir() / "../shared/data/adult.csv";
  return fs::exists(file) ? std::optional(file) : std::nullopt;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

Workspace::Workspace() {
  std::string pattern = fs::temp_directory_path() / "leaklab-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("no scratch folder");
  folder_ = pattern;
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Workspace::write(const std::string& name, const std::string& bytes) const {
  fs::create_directories(path(name).parent_path());
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

std::string Workspace::read(const std::string& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(path(name), std::ios::binary).rdbuf();
  return bytes.str();
}

pid_t Workspace::start(const std::vector<std::string>& command) const {
  const pid_t process = fork();
  if (process < 0) throw std::runtime_error("cannot start a process");
  if (process > 0) return process;
  if (chdir(folder_.c_str()) != 0) _exit(126);
  redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
  redirect(STDOUT_FILENO, capture_file(getpid(), "out"), O_WRONLY | O_CREAT | O_TRUNC);
  redirect(STDERR_FILENO, capture_file(getpid(), "err"), O_WRONLY | O_CREAT | O_TRUNC);
  if (fs::exists(test_plugin_dir())) setenv("LEAKLAB_PLUGIN_PATH", test_plugin_dir().c_str(), 1);
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  _exit(127);
}

Outcome Workspace::wait(pid_t process) const {
  int status = 0;
  waitpid(process, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read(capture_file(process, "out")), read(capture_file(process, "err"))};
}

Outcome Workspace::leaklab(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), leaklab_program());
  return run(arguments);
}

std::vector<Row> Workspace::exported(const std::string& results) const {
  const Outcome outcome = leaklab({"export", results, "--format", "csv"});
  if (outcome.status != 0) throw std::runtime_error("export failed: " + outcome.err);
  return parse_csv(outcome.out);
}

std::vector<Row> parse_csv(const std::string& text) {
  std::vector<std::vector<std::string>> lines(1);
  std::string cell;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      quoted = !quoted;
      if (quoted && i > 0 && text[i - 1] == '"') cell += '"';
    } else if (quoted || (text[i] != ',' && text[i] != '\n')) {
      cell += text[i];
    } else {
      lines.back().push_back(std::exchange(cell, {}));
      if (text[i] == '\n') lines.emplace_back();
    }
  }
  std::vector<Row> rows;
  for (std::size_t line = 1; line + 1 < lines.size(); ++line) {
    Row& row = rows.emplace_back();
    for (std::size_t i = 0; i < lines[0].size(); ++i) row[lines[0][i]] = lines[line].at(i);
  }
  return rows;
}

}  // namespace leaklab::test
