// Runs one plugin on generated inputs and holds it to the rules; and starts a new one.
#pragma once

#include "loader/plugin_host.hpp"

namespace leaklab::conformance {

// The plugin broke a rule. Any other exception from a trial is an error that the plugin reported.
struct Broken : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, const std::string& otherwise) {
  if (!holds) throw Broken(otherwise);
}

// The columns of an input. A plugin must accept at least one shape.
enum class Shape : std::uint8_t { number, two_numbers, category, bit };
enum class Pattern : std::uint8_t { dependent, independent, constant };

std::string shape_name(Shape shape);

struct Input {
  Shape shape = Shape::number;
  Pattern pattern = Pattern::dependent;
  std::size_t rows = 2000;
  bool in_cell = true;  // an estimator gets no cell from `mi`
};

class Trial {
 public:
  Trial(host::Plugin plugin, Value settings, host::PluginHost& host)
      : plugin_(std::move(plugin)), settings_(std::move(settings)), host_(host) {}

  const host::Plugin& plugin() const { return plugin_; }
  Context context(std::uint64_t seed, std::size_t threads = 1);

  // A new object of the plugin.
  Object make(Context& context) const;

  // The rows of an input, which are the same each time.
  Sample sample(const Input& input);

  // A new mechanism, prepared and fitted on the sample.
  Mechanism ready(const Sample& sample, Context& context) const;

  // Every number that a new object gives for the input, once each is found to be valid.
  std::vector<double> outcome(const Input& input, std::uint64_t seed = 1, std::size_t threads = 1);

  // The shapes that the plugin does not refuse. Throws Broken if there is none.
  const std::vector<Shape>& accepted();

 private:
  std::vector<double> source_outcome(std::size_t rows, Context& context) const;
  std::vector<double> mechanism_outcome(const Sample& sample, Context& context) const;
  std::vector<double> method_outcome(const Input& input, const Sample& sample, Context& context);

  host::Plugin plugin_;
  Value settings_;
  host::PluginHost& host_;
  Recorder recorder_;
  std::vector<Shape> accepted_;
};

// The values of a frame, column after column.
std::vector<double> numbers_of(FrameView frame);

// What a mechanism states about itself, against its samples. False if it states nothing.
bool check_density(Trial& trial);
bool check_noise(Trial& trial);
bool check_privacy(Trial& trial);
bool check_state(Trial& trial);

// Tries one library, rule by rule. It belongs in a worker, which a rule may end.
class Examiner {
 public:
  // Throws Skipped if the rule does not apply, and BadInput for bad settings. Gives the fault.
  std::optional<std::string> judge(const CheckRequest& request,
                                   const std::function<host::Plugin()>& open, std::size_t rule,
                                   host::PluginHost& host);

 private:
  std::optional<Trial> trial_;
};

// The plugins that a request is about: of a library, of a Python file, or one of those registered.
std::vector<host::Origin> origins_of(const CheckRequest& request,
                                     const std::vector<Script>& registered);

// `judge` is that of an Examiner; it may also throw because its worker was lost.
PluginCheck check_plugin(host::Monitor& monitor,
                         const std::function<std::optional<std::string>(std::size_t rule)>& judge);

enum class Language : std::uint8_t { cpp, python };

// Writes a project for a new plugin into `folder`, which must be absent or empty.
void scaffold(const std::string& kind, const std::string& name, const std::filesystem::path& folder,
              Language language);

}  // namespace leaklab::conformance
