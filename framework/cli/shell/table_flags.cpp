#include "shell/table_flags.hpp"

#include "tables/format.hpp"

namespace leaklab::cli {
namespace {

Option setting(const tables::FormatKey& key, Value& settings) {
  return {key.flag,
          key.placeholder,
          key.help,
          Option::Takes::one,
          false,
          false,
          [&settings, name = key.name](const std::string& text) { settings.set(name, text); }};
}

}  // namespace

void declare_format_flags(Options& options, Value& settings) {
  for (const tables::FormatKey& key : tables::format_keys()) options.add(setting(key, settings));
}

void declare_table_flags(Options& options, Value& settings) {
  const auto add_type = [&settings](const std::string& text) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string::npos) throw BadInput("must be COL=TYPE, not \"" + text + "\"");
    const Value* earlier = settings.find("types");
    Value types = earlier == nullptr ? Value() : *earlier;
    types.set(text.substr(0, equals), text.substr(equals + 1));
    settings.set("types", types);
  };
  options.add({"type", "COL=TYPE", "Read a column as continuous, integer, categorical or time",
               Option::Takes::repeated, false, false, add_type});
  options.add(setting({"missing", "missing", "drop|keep",
                       "Drop rows that miss a value (the default), or make missing a category"},
                      settings));
  declare_format_flags(options, settings);
}

}  // namespace leaklab::cli
