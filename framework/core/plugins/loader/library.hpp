// Opens one shared library and checks that it is a plugin.
#pragma once

#include <leaklab/handles.hpp>
#include <leaklab/parameters.hpp>

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace leaklab::host {

inline constexpr std::array all_kinds{Kind::source, Kind::mechanism, Kind::estimator,
                                      Kind::measure};

std::string kind_name(Kind kind);
std::optional<Kind> kind_named(std::string_view name);

struct Plugin {
  Kind kind = Kind::source;
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  std::filesystem::path file;
  const leaklab_plugin* raw = nullptr;

  const Parameter* parameter(std::string_view key) const;
  std::string title() const;  // as in messages: estimator "ksg"
};

// The library stays loaded until the process ends. Throws BadInput if it is no usable plugin.
Plugin open_plugin(const std::filesystem::path& file);

// The file of the running program.
std::filesystem::path program_file();

}  // namespace leaklab::host
