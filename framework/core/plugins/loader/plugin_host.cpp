#include "loader/plugin_host.hpp"

#include "loader/schema.hpp"
#include "loader/scripts.hpp"

namespace leaklab::host {

PluginHost::PluginHost(std::vector<std::filesystem::path> folders, Warn warn, Open open)
    : catalog_(std::move(folders), std::move(warn), std::move(open)),
      raw_{sizeof(leaklab_host), this, {}, {}} {
  raw_.create = [](void* self, const leaklab_context* context, std::int32_t kind, const char* name,
                   const leaklab_value* settings, leaklab_object* object) {
    return status_of(context, [&] {
      const Value table = settings == nullptr ? Value() : Value::from_raw(*settings);
      *object = static_cast<PluginHost*>(self)->make(context, static_cast<Kind>(kind), name, table);
    });
  };
  raw_.find = [](void* self, const char* service) -> const void* {
    const auto& services = static_cast<PluginHost*>(self)->services_;
    const auto found = services.find(service);
    return found == services.end() ? nullptr : found->second;
  };
}

const Plugin* PluginHost::find(Kind kind, const std::string& name) {
  const std::scoped_lock lock(lookup_);
  requests_.emplace(kind, name);
  return catalog_.find(kind, name);
}

double PluginHost::seconds() const {
  return seconds_since({}) - (interpreter_ == nullptr ? 0 : interpreter_->seconds_importing());
}

const std::map<std::filesystem::path, std::string>& PluginHost::other_sources() {
  if (interpreter_ == nullptr) return other_sources_;
  for (const std::filesystem::path& file : interpreter_->other_sources()) {
    if (!other_sources_.contains(file)) other_sources_[file] = source_hash(file);
  }
  return other_sources_;
}

leaklab_object PluginHost::make(const leaklab_context* context, Kind kind, const std::string& name,
                                const Value& settings) {
  const Plugin* plugin = find(kind, name);
  if (plugin == nullptr) throw Skipped(kind_name(kind) + " \"" + name + "\" is not installed");

  const RawValue resolved(resolve(*plugin, settings));
  leaklab_object object{};
  Context(*context).call(
      [&](const leaklab_context* raw) { return plugin->create(raw, resolved.get(), &object); });
  if (object.find == nullptr || object.destroy == nullptr) {
    throw std::runtime_error(plugin->title() + " made an incomplete object");
  }
  if (object.find(object.self, ("leaklab." + kind_name(kind)).c_str()) == nullptr) {
    object.destroy(object.self);
    throw std::runtime_error(plugin->title() + " lacks the ability leaklab." + kind_name(kind));
  }
  return object;
}

}  // namespace leaklab::host
