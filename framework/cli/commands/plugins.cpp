#include "shell/shell.hpp"

namespace leaklab::cli {

int plugins(Shell& shell) {
  const std::string actions =
      "list, show KIND/NAME, reference (all, in Markdown), new KIND NAME, or check FILE [NAME]";
  Words words;
  Words overrides;
  bool in_python = false;
  std::optional<std::filesystem::path> out;
  shell.positional("ACTION", words, actions).required().placeholder =
      "list|show|reference|new|check";
  shell.value("out", "DIR", out, "With new: the project's folder; NAME by default");
  shell.flag("python", in_python, "With new: write it in Python");
  shell.value("set", "KEY=VALUE", overrides, "With check: set a parameter of the plugin");
  shell.timeout_flag(
      "Seconds to load a library, or for a rule of check; 300 by default, 0 for any");
  if (!shell.parse()) return exit_done;
  if (out && words[0] != "new") throw BadInput("--out goes with `plugins new`");
  if (in_python && words[0] != "new") throw BadInput("--python goes with `plugins new`");
  if (!overrides.empty() && words[0] != "check") throw BadInput("--set goes with `plugins check`");
  const auto asks = [&](const std::string& action, std::size_t arguments) {
    return words[0] == action && words.size() == arguments + 1;
  };

  Shell::note_signals();
  const Session session = shell.session();
  if (asks("check", 1) || asks("check", 2)) {
    const PluginCheck check =
        session.check_plugin({words[1], {}, overrides, words.size() > 2 ? words[2] : ""});
    shell.print(check);
    return check.passed() ? exit_done : exit_failed;
  }
  if (asks("list", 0)) {
    print_text(session.plugins(), std::cout);
  } else if (asks("show", 1)) {
    print_text(session.plugin(words[1]), std::cout);
  } else if (asks("reference", 0)) {
    print_reference(session.plugins(), std::cout);
  } else if (asks("new", 2) && in_python) {
    const std::filesystem::path folder = out.value_or(words[2]);
    session.new_script(words[1], words[2], folder);
    std::cout << "Wrote " << (folder / (words[2] + ".py")).string()
              << ", with a spec and a test. In that folder:\n  python3 test_" << words[2]
              << ".py\n  leaklab run " << words[2] << ".toml --plugin-path . --allow-commands\n";
  } else if (asks("new", 2)) {
    const std::filesystem::path folder = out.value_or(words[2]);
    session.new_plugin(words[1], words[2], folder);
    std::cout << "Wrote " << (folder / (words[2] + ".cpp")).string()
              << ", with a CMake file, a spec and a test. In that folder:\n"
                 "  cmake -B build && cmake --build build && ctest --test-dir build\n"
                 "  leaklab run "
              << words[2] << ".toml --plugin-path build\n";
  } else {
    throw BadInput("after `plugins`, write " + actions);
  }
  return exit_done;
}

}  // namespace leaklab::cli
