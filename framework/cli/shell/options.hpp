// A command's flags and arguments, each bound to a variable.
#pragma once

#include <leaklab/leaklab.hpp>

#include <functional>

namespace leaklab::cli {

using Words = std::vector<std::string>;

struct Option {
  enum class Takes : std::uint8_t { nothing, one, repeated, several };

  std::string name;         // without dashes; of a positional argument, in capitals
  std::string placeholder;  // for the value in the help
  std::string help;
  Takes takes = Takes::one;
  bool positional = false;
  bool needed = false;
  std::function<void(const std::string&)> assign;  // once for each value
  std::function<void()> on_flag{};                 // before the values of each use of the flag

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
void read_into(const std::string& text, std::filesystem::path& target);
void read_into(const std::string& text, Data& target);
void read_into(const std::string& text, Amount& target);
void read_into(const std::string& text, double& target);
void read_into(const std::string& text, std::size_t& target);
void read_into(const std::string& text, std::int64_t& target);

template <class T>
void read_into(const std::string& text, std::vector<T>& target) {
  read_into(text, target.emplace_back());
}

template <class T>
void read_into(const std::string& text, std::optional<T>& target) {
  read_into(text, target.emplace());
}

// The items of a comma-separated list, without the spaces around them. As in CSV, an item in
// quotes may hold commas.
Words split_list(const std::string& list);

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
    const bool many = requires { target.emplace_back(); };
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

  // Comma-separated items. With `several`, also in more than one word.
  template <class T>
  Option& items(const std::string& name, const std::string& placeholder, std::vector<T>& target,
                const std::string& help) {
    return parsed(name, placeholder, help, [&target](const std::string& text) {
      for (const std::string& item : split_list(text)) read_into(item, target);
    });
  }

  Option& parsed(const std::string& name, const std::string& placeholder, const std::string& help,
                 std::function<void(const std::string&)> assign) {
    return add({name, placeholder, help, Option::Takes::one, false, false, std::move(assign)});
  }

  // --delimiter, --decimal and the rest; and with `typed`, --type and any --missing.
  void table_flags(Settings& reading, bool typed, bool with_missing = true);

  // Assigns the arguments. Throws BadInput.
  void read(const Words& arguments) const;
  void print_help(const std::string& command, const std::string& summary) const;

  // One of a few words.
  Option& choice(const std::string& name, const std::vector<std::string>& words,
                 std::string& target, const std::string& help);

  Option& add(Option option) { return list_.emplace_back(std::move(option)); }
  const std::vector<Option>& list() const { return list_; }

 private:
  std::vector<Option> list_;
};

}  // namespace leaklab::cli
