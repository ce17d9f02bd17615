#include "shell/command.hpp"

#include <sched.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iostream>

#include "text/nearest.hpp"

namespace leaklab::cli {
namespace {

template <class Number>
bool parses(const std::string& text, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

void read_into(const std::string& text, std::string& target) { target = text; }

void read_into(const std::string& text, double& target) {
  if (!parses(text, target) || !std::isfinite(target)) {
    throw BadInput("must be a number, not \"" + text + "\"");
  }
}

void read_into(const std::string& text, std::size_t& target) {
  if (!parses(text, target)) throw BadInput("must be a whole number, not \"" + text + "\"");
}

void read_into(const std::string& text, std::vector<std::string>& target) {
  target.push_back(text);
}

Option& Options::choice(const std::string& name, const std::vector<std::string>& words,
                        std::string& target, const std::string& help) {
  const auto assign = [&target, words](const std::string& text) {
    if (std::ranges::count(words, text) == 0) {
      throw BadInput("must be one of " + host::joined(words) + ", not \"" + text + "\"");
    }
    target = text;
  };
  return add({name, host::joined(words, "|"), help, Option::Takes::one, false, false, assign});
}

void warn(const std::string& text) { std::cerr << "warning: " + text + "\n"; }

std::vector<std::string> split_list(const std::string& list) {
  std::vector<std::string> names;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    std::string name = list.substr(start, end - start);
    name.erase(0, name.find_first_not_of(' '));
    name.erase(name.find_last_not_of(' ') + 1);
    if (!name.empty()) names.push_back(name);
    start = end + 1;
  }
  return names;
}

std::size_t available_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace leaklab::cli
