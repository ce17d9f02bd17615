// The rules of `plugins check`. Each gives false where it does not apply, and throws where broken.
#include <fmt/format.h>

#include <cmath>

#include "conformance/trial.hpp"
#include "loader/schema.hpp"
#include "loader/scripts.hpp"
#include "spec/spec.hpp"
#include "text/nearest.hpp"

namespace leaklab::conformance {
namespace {

using namespace host;

bool same(const std::vector<double>& left, const std::vector<double>& right) {
  return std::ranges::equal(
      left, right, [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); });
}

bool check_file_name(Trial& trial) {
  const Plugin& plugin = trial.plugin();
  if (plugin.file.empty() || plugin.file.extension() == ".py") return false;
  const std::string stem = plugin.file.stem();
  const std::string proper = kind_name(plugin.kind) + "-" + plugin.name;
  const bool names_a_kind =
      kind_named(stem.substr(0, stem.find('-'))) && stem.find('-') != stem.npos;
  require(plugin.file.extension() == ".so" && (stem == proper || !names_a_kind),
          "the host will not find it; name it " + proper + ".so");
  return true;
}

bool check_schema(Trial& trial) {
  require(!trial.plugin().summary.empty(), "it has no summary");
  for (const Parameter& parameter : trial.plugin().parameters) {
    const std::string it = "parameter \"" + parameter.name + "\" ";
    require(!parameter.help.empty(), it + "has no help");
    require(parameter.minimum <= parameter.maximum, it + "has an empty range");
    require(parameter.choices.empty() || parameter.type == Value::Type::text,
            it + "has choices, but is no text");
    if (!parameter.default_value) continue;
    require(!parameter.has(LEAKLAB_PARAMETER_REQUIRED), it + "is required, yet has a default");
    checked(*parameter.default_value, parameter, "the defaults");
  }
  return true;
}

bool check_abilities(Trial& trial) {
  Context context = trial.context(1);
  const Object object = trial.make(context);
  const std::string needed = "leaklab." + kind_name(trial.plugin().kind);
  require(object.has(needed.c_str()), "it lacks the ability " + needed);
  require(!object.has("leaklab.no-such-ability"), "it offers an ability that it cannot know");
  for (const std::string name :
       {LEAKLAB_ABILITY_SOURCE, LEAKLAB_ABILITY_POPULATION, LEAKLAB_ABILITY_EXACT_SECRET,
        LEAKLAB_ABILITY_INFORMATION, LEAKLAB_ABILITY_GAUSSIAN_LAW, LEAKLAB_ABILITY_DISCRETE_LAW,
        LEAKLAB_ABILITY_DRAW_GIVEN, LEAKLAB_ABILITY_MECHANISM, LEAKLAB_ABILITY_PREPARE,
        LEAKLAB_ABILITY_FIT, LEAKLAB_ABILITY_DENSITY, LEAKLAB_ABILITY_DECODE,
        LEAKLAB_ABILITY_ADDITIVE, LEAKLAB_ABILITY_PRIVACY, LEAKLAB_ABILITY_PROMISES,
        LEAKLAB_ABILITY_STATE, LEAKLAB_ABILITY_ESTIMATOR, LEAKLAB_ABILITY_CONDITIONAL,
        LEAKLAB_ABILITY_MEASURE}) {
    const auto* size =
        static_cast<const std::size_t*>(object.raw().find(object.raw().self, name.c_str()));
    const std::size_t functions = name == LEAKLAB_ABILITY_STATE ? 2 : 1;  // in version 1
    require(size == nullptr || *size >= sizeof(std::size_t) + (functions * sizeof(void (*)())),
            fmt::format("the table of {} does not start with its size", name));
  }
  return true;
}

// The plugin may give an error here, but no invalid result.
void tolerate_errors(Trial& trial, const Input& input) {
  try {
    trial.outcome(input);
  } catch (const Broken& error) {
    throw Broken(
        fmt::format("on {} rows of {}, {}", input.rows, shape_name(input.shape), error.what()));
  } catch (const std::runtime_error&) {
    return;
  }
}

bool check_output(Trial& trial) {
  const Shape shape = trial.accepted().front();
  if (trial.plugin().kind == Kind::estimator) {
    tolerate_errors(trial, {.shape = shape, .in_cell = false});
  }
  return true;
}

bool check_seed(Trial& trial) {
  const Input input{trial.accepted().front()};
  require(same(trial.outcome(input), trial.outcome(input)), "one seed gives two results");
  return true;
}

bool check_threads(Trial& trial) {
  const Input input{trial.accepted().front()};
  require(same(trial.outcome(input, 1, 1), trial.outcome(input, 1, 3)),
          "1 and 3 threads give different results");
  return true;
}

// With a generator of its own, a plugin would repeat its noise in every repeat and release.
bool check_stream(Trial& trial) {
  const Input input{trial.accepted().front()};
  const std::string fault = "its random draws ignore the seed; take them from the context";
  Context first = trial.context(1);
  if (trial.plugin().kind == Kind::source) {
    if (trial.make(first).has(LEAKLAB_ABILITY_POPULATION)) return false;
    require(!same(trial.outcome(input, 1), trial.outcome(input, 2)), fault);
    return true;
  }
  if (trial.plugin().kind != Kind::mechanism) return false;
  const Sample sample = trial.sample(input);
  const Frame copies = take_rows(sample.data, std::vector<std::size_t>(input.rows, 0));
  const auto released = [&](std::uint64_t seed) {
    Context fitting = trial.context(1);
    Context applying = trial.context(seed);
    return trial.ready(sample, fitting).apply(copies, applying);
  };
  const Frame release = released(1);
  const Frame repeated = take_rows(release, std::vector<std::size_t>(input.rows, 0));
  if (same(numbers_of(release), numbers_of(repeated))) return false;  // nothing is random
  require(!same(numbers_of(release), numbers_of(released(2))), fault);
  return true;
}

template <std::size_t Rows, Pattern pattern>
bool check_degenerate(Trial& trial) {
  if (trial.plugin().kind == Kind::source && pattern == Pattern::constant) return false;
  for (const Shape shape : trial.accepted()) tolerate_errors(trial, {shape, pattern, Rows});
  return true;
}

bool check_independence(Trial& trial) {
  constexpr double most_nats = 0.1;
  for (const Shape shape : trial.accepted()) {
    const double nats = trial.outcome({shape, Pattern::independent}).front();
    require(std::abs(nats) <= most_nats,
            fmt::format("it finds {:.3f} nats between S and {} that is independent of it", nats,
                        shape_name(shape)));
  }
  return true;
}

// The inputs share 0.25 nats or more.
bool check_dependence(Trial& trial) {
  constexpr double least_nats = 0.1;
  const double nats = trial.outcome({trial.accepted().front()}).front();
  require(nats >= least_nats, fmt::format("it finds {:.3f} nats in strongly dependent data", nats));
  return true;
}

struct Rule {
  const char* name;
  bool (*test)(Trial&);
  std::optional<Kind> kind{};
  bool essential = false;  // the later rules mean nothing without it
};

constexpr std::array<Rule, 17> rules{
    {{"abi", [](Trial&) { return true; }, {}, true},  // the loader's checks, on opening
     {"file name", &check_file_name},
     {"schema", &check_schema, {}, true},
     {"abilities", &check_abilities, {}, true},
     {"output", &check_output, {}, true},
     {"same seed", &check_seed},
     {"threads", &check_threads},
     {"random stream", &check_stream},
     {"no rows", &check_degenerate<0, Pattern::dependent>},
     {"one row", &check_degenerate<1, Pattern::dependent>},
     {"constant", &check_degenerate<200, Pattern::constant>},
     {"independence", &check_independence, Kind::estimator},
     {"dependence", &check_dependence, Kind::estimator},
     {"density", &check_density, Kind::mechanism},
     {"noise", &check_noise, Kind::mechanism},
     {"privacy", &check_privacy, Kind::mechanism},
     {"saved fit", &check_state, Kind::mechanism}}};

}  // namespace

std::optional<std::string> Examiner::judge(const CheckRequest& request,
                                           const std::function<Plugin()>& open, std::size_t rule,
                                           PluginHost& host) {
  std::optional<Plugin> plugin;
  try {
    if (!trial_) plugin = open();
  } catch (const std::exception& error) {
    return error.what();
  }
  try {
    if (plugin) {
      const Settings settings = settings_from(request.overrides, *plugin, request.settings);
      trial_.emplace(*plugin, resolve(*plugin, Value::table(settings)), host);
    }
  } catch (const BadInput& error) {
    throw BadInput(error.what() + std::string(" (parameters are given by ‹overrides› KEY=VALUE)"));
  }
  try {
    const std::optional<Kind> kind = rules.at(rule).kind;
    if (trial_ && (!kind || kind == trial_->plugin().kind) && rules.at(rule).test(*trial_))
      return {};
  } catch (const std::exception& error) {
    return error.what();
  }
  throw Skipped("");
}

std::vector<Origin> origins_of(const CheckRequest& request, const std::vector<Script>& registered) {
  const std::filesystem::path& file = request.library;
  const bool is_registered = file.empty() && !request.name.empty();
  need(is_registered || std::filesystem::is_regular_file(file),
       "there is no file " + file.string());
  if (!is_registered && file.extension() != ".py") {
    need(request.name.empty(), "a library holds one plugin, so it takes no NAME");
    return {{.file = file}};
  }
  std::vector<Origin> all =
      is_registered ? registered : scripts_in(std::filesystem::absolute(file));
  need(is_registered || !all.empty(),
       "{} has no plugin: a decorator such as @leaklab.estimator must start a line, or the file "
       "be named KIND-NAME.py",
       file.string());
  std::vector<std::string> names;
  std::erase_if(all, [&](const Origin& one) {
    names.push_back(one.name);
    return !request.name.empty() && request.name != one.name &&
           request.name != kind_name(one.kind) + "/" + one.name;
  });
  need(!all.empty(), "there is no plugin \"{}\"; {}", request.name,
       nearest_of(request.name, names));
  need(all.size() == 1 || (request.settings.empty() && request.overrides.empty()),
       "{} has the plugins {}; to set a parameter, name one after the file", file.string(),
       joined(names));
  return all;
}

PluginCheck check_plugin(Monitor& monitor,
                         const std::function<std::optional<std::string>(std::size_t)>& judge) {
  PluginCheck check;
  monitor.begin("rules", rules.size());
  for (std::size_t i = 0; i < rules.size() && check.complete; ++i, monitor.advance()) {
    try {
      check.rules.push_back({rules.at(i).name, judge(i)});
    } catch (const Skipped&) {
      continue;
    } catch (const WorkerLost& loss) {
      check.rules.push_back({rules.at(i).name, loss.what()});
    }
    check.complete = !check.rules.back().fault || !rules.at(i).essential;
  }
  return check;
}

}  // namespace leaklab::conformance
