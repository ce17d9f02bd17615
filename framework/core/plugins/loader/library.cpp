#include "loader/library.hpp"

#include <dlfcn.h>
#include <boost/dll/shared_library.hpp>

#include <algorithm>

#include "digest/digest.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

constexpr auto entry_point = "leaklab_plugin_entry";

bool is_name(const char* text) {
  const std::string_view name = text == nullptr ? "" : text;
  return !name.empty() &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

const leaklab_plugin* entry_of(const std::filesystem::path& file) {
  namespace mode = boost::dll::load_mode;
  // Unloading is unsafe for libraries with threads or thread-local data, LibTorch among them.
  const auto flags = mode::rtld_lazy | mode::rtld_local | static_cast<mode::type>(RTLD_NODELETE);
  std::error_code error;
  const boost::dll::shared_library library(std::filesystem::absolute(file), error, flags);
  if (error) {
    const char* reason = dlerror();
    throw BadInput(std::string("it does not load: ") +
                   (reason == nullptr ? error.message().c_str() : reason));
  }
  if (!library.has(entry_point)) throw BadInput(std::string("it does not export ") + entry_point);
  return library.get<const leaklab_plugin*()>(entry_point)();
}

Parameter read_parameter(const leaklab_parameter* given) {
  const leaklab_parameter raw = detail::read_sized(given);
  // Version 1 ends with `default_value`.
  need(raw.size > offsetof(leaklab_parameter, default_value) && is_name(raw.name),
       "a parameter has no valid size or name");
  need(raw.type >= LEAKLAB_VALUE_BOOLEAN && raw.type <= LEAKLAB_VALUE_TEXT && raw.depth >= 0 &&
           raw.depth <= 2,
       "parameter \"{}\" has no valid type", raw.name);
  Parameter parameter;
  parameter.name = raw.name;
  parameter.help = raw.help == nullptr ? "" : raw.help;
  parameter.type = static_cast<Value::Type>(raw.type);
  parameter.depth = raw.depth;
  parameter.flags = raw.flags;
  parameter.minimum = raw.minimum;
  parameter.maximum = raw.maximum;
  parameter.choices.assign(raw.choices, raw.choices + raw.choice_count);
  if (raw.default_value != nullptr) parameter.default_value = Value::from_raw(*raw.default_value);
  return parameter;
}

void check_header(const leaklab_plugin* raw) {
  if (raw == nullptr) throw BadInput("its entry point gives no plugin");
  const leaklab_plugin whole = detail::read_sized(raw);
  need(whole.size == 0 || whole.abi_version == LEAKLAB_ABI_VERSION,
       "it was built for ABI version {}, and this leaklab has version {}", whole.abi_version,
       LEAKLAB_ABI_VERSION);
  if (whole.create == nullptr) throw BadInput("its leaklab_plugin is incomplete");
  need(raw->kind >= LEAKLAB_KIND_SOURCE && raw->kind <= LEAKLAB_KIND_MEASURE,
       "its kind is unknown");
  if (raw->name == nullptr) throw BadInput("its name is not lower-case letters, digits and _");
}

void check_names(const PluginInfo& plugin) {
  need(is_name(plugin.name.c_str()), "its name is not lower-case letters, digits and _");
  std::vector<std::string> taken = host_keys(plugin.kind);
  for (const Parameter& parameter : plugin.parameters) {
    need(is_name(parameter.name.c_str()),
         "the parameter name \"{}\" is not lower-case letters, digits and _", parameter.name);
    need(std::ranges::count(taken, parameter.name) == 0,
         "the parameter name \"{}\" is reserved or used twice", parameter.name);
    taken.push_back(parameter.name);
  }
}

}  // namespace

const Parameter* Plugin::parameter(std::string_view key) const {
  const auto found = std::ranges::find(parameters, key, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

std::string Plugin::title() const { return kind_name(kind) + " \"" + name + "\""; }

std::vector<std::string> host_keys(Kind kind) {
  if (kind == Kind::mechanism) return {"use", "label", "columns", "steps", "tune", "certify"};
  if (kind == Kind::source) return {"use", "label", "include_target"};
  return {"use", "label"};
}

Plugin plugin_from(const leaklab_plugin* raw) {
  check_header(raw);
  Plugin plugin{{static_cast<Kind>(raw->kind),
                 raw->name,
                 raw->summary == nullptr ? "" : raw->summary,
                 {},
                 {}},
                raw->create};
  for (std::size_t i = 0; i < raw->parameter_count; ++i) {
    plugin.parameters.push_back(read_parameter(raw->parameters[i]));
  }
  check_names(plugin);
  return plugin;
}

Plugin plugin_from(const MadePlugin& made) {
  need(made.create != nullptr, "it has no `create`");
  check_names(made);
  Plugin plugin{made, made.create,
                made.version.empty() ? std::string(unknown_hash) : digest(made.version)};
  for (const auto& file : made.sources) plugin.sources.emplace_back(file);
  return plugin;
}

Plugin open_here(const Origin& origin) {
  need(origin.name.empty(), "{} \"{}\" is in Python, so it needs the ‹executor› workers",
       kind_name(origin.kind), origin.name);
  return open_plugin(origin.file);
}

const std::string& hash_of(const Plugin& plugin) {
  static const std::string changed(unknown_hash);
  if (std::ranges::any_of(plugin.sources, &FileStamp::touched)) return changed;
  return plugin.hash.empty() ? loaded_hash(plugin.file) : plugin.hash;
}

Plugin open_plugin(const std::filesystem::path& file) {
  const FileStamp before(file);
  std::error_code no_folder;
  const auto folder = std::filesystem::current_path(no_folder);
  const leaklab_plugin* raw = entry_of(file);
  // Its constructors may have left the folder.
  if (std::filesystem::current_path(no_folder) != folder)
    std::filesystem::current_path(folder, no_folder);
  Plugin plugin = plugin_from(raw);
  plugin.file = file;
  record_loaded(file, before);
  return plugin;
}

}  // namespace leaklab::host
