// What a command of `leaklab` is made of.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "loader/plugin_host.hpp"

namespace leaklab::cli {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;  // a cell failed, or a budget was refused
inline constexpr int exit_bad_input = 2;

struct Option {
  enum class Takes : std::uint8_t { nothing, one, repeated, several };

  std::string name;         // without dashes; of a positional argument, in capitals
  std::string placeholder;  // for the value in the help
  std::string help;
  Takes takes = Takes::one;
  bool positional = false;
  bool needed = false;
  std::function<void(const std::string&)> assign;  // once for each value

  Option& required() {
    needed = true;
    return *this;
  }
  // The values follow one flag, as in --samples A B.
  Option& several() {
    takes = Takes::several;
    return *this;
  }
};

// Each throws BadInput that says what is allowed.
void read_into(const std::string& text, std::string& target);
void read_into(const std::string& text, double& target);
void read_into(const std::string& text, std::size_t& target);
void read_into(const std::string& text, std::vector<std::string>& target);  // appends
template <class T>
void read_into(const std::string& text, std::optional<T>& target) {
  read_into(text, target.emplace());
}

// A command's flags and arguments, each bound to a member.
class Options {
 public:
  void flag(const std::string& name, bool& target, const std::string& help) {
    add({name, "", help, Option::Takes::nothing, false, false,
         [&target](const std::string&) { target = true; }});
  }

  // A vector may be given many times.
  template <class T>
  Option& value(const std::string& name, const std::string& placeholder, T& target,
                const std::string& help) {
    const bool many = std::is_same_v<T, std::vector<std::string>>;
    return add({name, placeholder, help, many ? Option::Takes::repeated : Option::Takes::one, false,
                false, [&target](const std::string& text) { read_into(text, target); }});
  }

  // A vector takes all that remain.
  template <class T>
  Option& positional(const std::string& name, T& target, const std::string& help) {
    Option& option = value(name, name, target, help);
    option.positional = true;
    return option;
  }

  // One of a few words.
  Option& choice(const std::string& name, const std::vector<std::string>& words,
                 std::string& target, const std::string& help);

  Option& add(Option option) { return list_.emplace_back(std::move(option)); }
  const std::vector<Option>& list() const { return list_; }

 private:
  std::vector<Option> list_;
};

class Command;
using Commands = std::vector<std::pair<std::string, std::unique_ptr<Command>>>;

struct Session {
  host::PluginHost& host;
  std::vector<std::filesystem::path> plugin_folders;  // the user's, without the bundled one
  const Commands& commands;
};

class Command {
 public:
  virtual ~Command() = default;

  virtual std::string summary() const = 0;
  virtual void declare(Options& options) = 0;

  // Gives the exit status. BadInput and Skipped end in status 2, any other exception in 1.
  virtual int run(Session& session) = 0;
};

// Writes "warning: TEXT" to stderr.
void warn(const std::string& text);

// The names in a comma-separated list, without the spaces around them.
std::vector<std::string> split_list(const std::string& list);

// The cores that this process may use.
std::size_t available_cores();

}  // namespace leaklab::cli
