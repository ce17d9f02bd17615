// Writes a new plugin's project from the files in templates/, which the build embeds.
#include <map>

#include "conformance/trial.hpp"
#include "system/files.hpp"
#include "system/surroundings.hpp"
#include "text/nearest.hpp"
#include "text/text.hpp"

namespace leaklab::conformance {
namespace {

namespace fs = std::filesystem;
using host::need;
using Texts = std::map<std::string, std::string>;

Texts templates() {
  return {
#include "templates.inc"
  };
}

std::string filled(std::string text, const Texts& fields) {
  for (const auto& [key, value] : fields) host::replace_all(text, "%" + key + "%", value);
  return text;
}

// With the kind at its end, so that it is no name of the SDK or of a macro.
std::string class_name(const std::string& name, const std::string& kind) {
  std::string result;
  bool starts_word = true;
  for (const char letter : name + "_" + kind) {
    if (letter != '_') result += starts_word ? static_cast<char>(std::toupper(letter)) : letter;
    starts_word = letter == '_';
  }
  return result;
}

void check_name(const std::string& name) {
  constexpr std::size_t longest = 64;
  need(!name.empty() && name.size() <= longest && name[0] >= 'a' && name[0] <= 'z' &&
           name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == name.npos,
       "NAME must be up to 64 lower-case letters, digits and _, a letter first, not \"" + name +
           "\"");
}

}  // namespace

void scaffold(const std::string& kind, const std::string& name, const fs::path& folder,
              Language language) {
  need(host::kind_named(kind).has_value(),
       "KIND must be source, mechanism, estimator or measure, not \"" + kind + "\"");
  check_name(name);
  need(!fs::exists(folder) || (fs::is_directory(folder) && fs::is_empty(folder)),
       folder.string() + " exists already; choose another NAME, or a folder by ‹out›");
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw BadInput("cannot make the folder " + folder.string() + ": " + error.message());

  const Texts fields{{"KIND", kind},
                     {"NAME", name},
                     {"CLASS", class_name(name, kind)},
                     {"PREFIX", host::install_prefix()}};
  Texts files{{name + ".toml", kind + ".toml.in"}};
  if (language == Language::python) {
    files.insert({{name + ".py", kind + ".py.in"}, {"test_" + name + ".py", "test.py.in"}});
  } else {
    files.insert({{"CMakeLists.txt", "CMakeLists.txt.in"},
                  {"test.sh", "test.sh.in"},
                  {name + ".cpp", kind + ".cpp.in"}});
  }
  const Texts texts = templates();
  for (const auto& [file, pattern] : files) {
    host::replace_file(folder / file, filled(texts.at(pattern), fields));
  }
}

}  // namespace leaklab::conformance
