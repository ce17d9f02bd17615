// What plugins there are, and whether one keeps the rules.
#pragma once

#include <leaklab/handles.hpp>
#include <leaklab/parameters.hpp>

#include <algorithm>
#include <filesystem>

namespace leaklab {

struct PluginInfo {
  Kind kind = Kind::source;
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  std::filesystem::path file;  // none if it was registered
};

struct CheckRequest {
  std::filesystem::path library;         // or a .py file, or none for a registered script
  Settings settings{};                   // the plugin's parameters
  std::vector<std::string> overrides{};  // more of them, each as KEY=VALUE
  std::string name{};  // NAME or KIND/NAME of one script; all in the file by default
};

struct PluginCheck {
  struct Rule {
    std::string name;
    std::optional<std::string> fault;
  };

  std::filesystem::path library;
  std::vector<Rule> rules{};  // those that apply
  bool complete = true;       // or else a fault left the remaining rules without meaning

  bool passed() const {
    return std::ranges::none_of(rules, [](const Rule& rule) { return rule.fault.has_value(); });
  }
};

}  // namespace leaklab
