#include "program/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <thread>

namespace leaklab::program {
namespace {

constexpr int skipping_status = 77;

// A file without a name, so that no copy of the data outlives the process, however it ends.
class ScratchFile {
 public:
  explicit ScratchFile(std::string_view text = "") : file_(std::tmpfile()) {
    if (!file_ || std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size() ||
        std::fflush(file_.get()) != 0 || fcntl(descriptor(), F_SETFD, FD_CLOEXEC) != 0) {
      throw std::runtime_error(std::string("cannot write a scratch file: ") + std::strerror(errno));
    }
  }

  int descriptor() const { return fileno(file_.get()); }

  // Any process of this user can open it, the program's children too.
  std::string path() const {
    return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(descriptor());
  }

  std::size_t size() const {
    struct stat status{};
    return fstat(descriptor(), &status) == 0 ? status.st_size : 0;
  }

  std::string text() const {
    std::string bytes(size(), '\0');
    if (std::fseek(file_.get(), 0, SEEK_SET) != 0) throw std::runtime_error("lost a scratch file");
    bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file_.get()));
    return bytes;
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  std::unique_ptr<std::FILE, Close> file_;
};

std::vector<std::string> environment_for(FrameView table, Context& context) {
  constexpr std::array type_names{"continuous", "integer", "categorical"};
  std::string types;
  for (const ColumnView column : table) {
    types += std::string(types.empty() ? "" : ",") + type_names.at(column.raw().type);
  }
  // Secure words must seed nothing. 31 bits suit NumPy and R alike.
  const std::string seed =
      context.random().secure() ? "" : std::to_string(context.random().bits() >> 33);
  const std::string threads = std::to_string(context.threads());
  const std::vector<std::string> ours{"LEAKLAB_TYPES=" + types, "LEAKLAB_SEED=" + seed,
                                      "LEAKLAB_THREADS=" + threads, "OMP_NUM_THREADS=" + threads};
  std::vector<std::string> variables = ours;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view variable = *inherited;
    const auto replaces = [&](const std::string& one) {
      return variable.starts_with(one.substr(0, one.find('=') + 1));
    };
    if (std::ranges::none_of(ours, replaces)) variables.emplace_back(variable);
  }
  return variables;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1, nullptr);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

pid_t spawn(std::vector<std::string> arguments, std::vector<std::string> environment,
            const ScratchFile& out, const ScratchFile& errors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, out.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
  pid_t process = 0;
  const int error = posix_spawnp(&process, arguments[0].c_str(), &actions, nullptr,
                                 pointers_to(arguments).data(), pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw BadInput("cannot run \"" + arguments[0] + "\": " + std::strerror(error));
  return process;
}

// Gives the status of waitpid(). If `watch` throws, the process is ended.
template <class Watch>
int wait_for(pid_t process, const Watch& watch) {
  int status = 0;
  try {
    for (pid_t ended = 0; ended != process; ended = waitpid(process, &status, WNOHANG)) {
      if (ended < 0 && errno != EINTR) throw std::runtime_error("lost track of the program");
      watch();
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  } catch (...) {
    if (waitpid(process, &status, WNOHANG) == 0 && kill(process, SIGKILL) == 0) {
      waitpid(process, &status, 0);
    }
    throw;
  }
  return status;
}

std::string last_line(std::string text) {
  constexpr std::size_t most_bytes = 500;
  text.erase(text.find_last_not_of(" \r\n") + 1);
  return text.substr(text.rfind('\n') + 1, most_bytes);
}

}  // namespace

void Program::declare(Parameters& parameters) {
  parameters
      .add("program", arguments_,
           "The program and its arguments, run without a shell; the data file is added last")
      .program()
      .required();
}

void Program::check() const {
  if (arguments_.empty() || arguments_.front().empty()) {
    throw BadInput(R"("program" must name one, as in ["python3", "mine.py"])");
  }
}

std::string Program::run(const std::string& csv, FrameView table, Context& context) const {
  const ScratchFile input(csv);
  const ScratchFile out;
  const ScratchFile errors;
  std::vector<std::string> arguments = arguments_;
  arguments.push_back(input.path());
  const std::size_t most_bytes = (std::size_t{64} << 20) + (100 * csv.size());
  const int status = wait_for(spawn(arguments, environment_for(table, context), out, errors), [&] {
    context.stop_if_cancelled();
    if (out.size() + errors.size() <= most_bytes) return;
    throw std::runtime_error(title() + " printed more than " + std::to_string(most_bytes >> 20) +
                             " MB");
  });

  const std::string said = last_line(errors.text());
  const std::string ending = said.empty() ? "" : ": " + said;
  if (WIFSIGNALED(status)) {
    throw std::runtime_error(title() + " died (" + strsignal(WTERMSIG(status)) + ")" + ending);
  }
  if (WEXITSTATUS(status) == skipping_status) throw Skipped(title() + " does not apply" + ending);
  if (WEXITSTATUS(status) != 0) {
    throw std::runtime_error(title() + " exited with status " +
                             std::to_string(WEXITSTATUS(status)) + ending);
  }
  if (!said.empty()) context.warn(title() + ending);
  return out.text();
}

std::string number_text(double number) {
  std::array<char, 32> text{};
  const bool whole = number == std::trunc(number) && std::abs(number) < 0x1p63;
  char* const end = text.data() + text.size();
  return {text.data(), whole ? std::to_chars(text.data(), end, number, std::chars_format::fixed).ptr
                             : std::to_chars(text.data(), end, number).ptr};
}

std::optional<double> parse_number(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('+')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  double number = unknown;  // stays so if the text is out of range
  const auto end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  return !text.empty() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace leaklab::program
