#include "program/program.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <thread>

#include "program/process.hpp"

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

// The shortest text that reads back as the same number; a whole number has no exponent.
std::string number_text(double number) {
  std::array<char, 32> text{};
  const bool whole = number == std::trunc(number) && std::abs(number) < 0x1p63;
  char* const end = text.data() + text.size();
  return {text.data(), whole ? std::to_chars(text.data(), end, number, std::chars_format::fixed).ptr
                             : std::to_chars(text.data(), end, number).ptr};
}

std::string csv_cell(const std::string& text) {
  if (!text.empty() && text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string cell = "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string csv_of(const std::vector<std::string>& header, FrameView table, bool labels) {
  std::string csv;
  const auto ending = [&](std::size_t k) { return k + 1 == header.size() ? '\n' : ','; };
  for (std::size_t k = 0; k < header.size(); ++k) csv += csv_cell(header[k]) + ending(k);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (std::size_t k = 0; k < header.size(); ++k) {
      const ColumnView column = table[k];
      csv += labels && column.categorical() ? csv_cell(column.level(column.code(row)))
                                            : number_text(column[row]);
      csv += ending(k);
    }
  }
  return csv;
}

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
  return {"LEAKLAB_TYPES=" + types, "LEAKLAB_SEED=" + seed, "LEAKLAB_THREADS=" + threads,
          "OMP_NUM_THREADS=" + threads};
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

void Program::start(Context& /*context*/) const {
  if (arguments_.empty() || arguments_.front().empty()) {
    throw BadInput(R"("program" must name one, as in ["python3", "mine.py"])");
  }
}

std::string Program::run(const std::vector<std::string>& header, FrameView table,
                         Categories categories, Context& context) const {
  const std::string csv = csv_of(header, table, categories == Categories::as_labels);
  context.stop_if_cancelled();
  const ScratchFile input(csv);
  const ScratchFile out;
  const ScratchFile errors;
  std::vector<std::string> arguments = arguments_;
  arguments.push_back(input.path());
  const std::size_t most_bytes = (std::size_t{64} << 20) + (100 * csv.size());
  Process process({arguments,
                   {{-1, STDIN_FILENO},
                    {out.descriptor(), STDOUT_FILENO},
                    {errors.descriptor(), STDERR_FILENO}},
                   environment_for(table, context)});
  for (; !process.has_ended(); std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    context.stop_if_cancelled();
    if (out.size() + errors.size() <= most_bytes) continue;
    throw std::runtime_error(title() + " printed more than " + std::to_string(most_bytes >> 20) +
                             " MB");
  }
  const int status = process.status();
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

std::optional<double> parse_number(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('+')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  double number = unknown;  // stays so if the text is out of range
  const auto end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  return !text.empty() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace leaklab::program
