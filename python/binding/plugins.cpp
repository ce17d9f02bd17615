// A Python object as a plugin. It has every ability of the SDK, and offers those that the object
// lists; leaklab._instances converts the arguments and the answers.
#include <set>

#include "turn.hpp"

namespace leaklab::python {
namespace {

using namespace nb::literals;

// Lets any thread drop a Python object.
std::shared_ptr<nb::object> shared(nb::object object) {
  return {new nb::object(std::move(object)), [](const nb::object* held) {
            const nb::gil_scoped_acquire interpreter;
            delete held;
          }};
}

// Runs Python code, and throws what it raises as the SDK's exceptions.
template <class Work>
auto in_python(Context* context, const Work& work) {
  const Turn turn;
  const auto call = std::make_shared<Lent>(context);
  const std::shared_ptr<void> afterwards(nullptr, [&](void*) { call->context = nullptr; });
  try {
    return work(call);
  } catch (nb::python_error& error) {
    if (error.matches(PyExc_KeyboardInterrupt)) {
      interrupted_here = true;
      throw Cancelled();
    }
    const std::string text = nb::str(error.value()).c_str();
    if (error.matches(error_class("Skipped"))) throw Skipped(text);
    if (error.matches(error_class("Error"))) throw BadInput(text);
    throw std::runtime_error(text);
  }
}

class Instance {
 public:
  explicit Instance(const nb::object& object)
      : object_(shared(object)),
        gap_treatment_(nb::cast<GapTreatment>(object.attr("gap_treatment"))),
        takes_blocks_(nb::cast<bool>(object.attr("takes_blocks"))) {
    for (const nb::handle ability : object.attr("abilities")) {
      abilities_.insert(nb::cast<std::string>(ability));
    }
  }

  bool offers(std::string_view ability) const { return abilities_.contains(ability); }
  GapTreatment gap_treatment() const { return gap_treatment_; }
  bool takes_blocks() const { return takes_blocks_; }

  void draw(std::size_t rows, const SampleBuilder& sample, Context& context) const {
    fill(sample, call<Frames>("draw", &context, rows));
  }
  std::size_t population() const { return call<std::size_t>("population", nullptr); }
  FrameView exact_secret() {
    exact_secret_ = std::move(call<Frames>("exact_secret", nullptr).at(0));
    return exact_secret_;
  }
  bool hand_over_rows(const SampleBuilder& sample, const FrameBuilder& exact_secret) const {
    const auto frames = call<Frames>("hand_over_rows", nullptr);
    fill(sample, frames);
    exact_secret.copy(frames.at(3));
    return call<bool>("counts_gaps", nullptr);
  }
  Dependence dependence() const {
    return {std::move(call<Frames>("groups", nullptr).at(0)), call<bool>("serial", nullptr)};
  }
  double information() const { return call<double>("information", nullptr); }
  Frame covariance() const { return std::move(call<Frames>("covariance", nullptr).at(0)); }
  Atoms atoms() const {
    auto frames = call<Frames>("atoms", nullptr);
    const auto weights = frames.at(2)[0].values();
    return {std::move(frames[0]), std::move(frames[1]), {weights.begin(), weights.end()}};
  }
  void draw_given(FrameView secret, const FrameBuilder& data, Context& context) const {
    data.copy(call<Frames>("draw_given", &context, secret).at(0));
  }

  void apply(FrameView data, const FrameBuilder& release, Context& context) const {
    release.copy(call<Frames>("apply", &context, data).at(0));
  }
  void decode(FrameView code, const FrameBuilder& published, Context& context) const {
    published.copy(call<Frames>("decode", &context, code).at(0));
  }
  void prepare(FrameView data, Context& context) const { call<void>("prepare", &context, data); }
  void fit(FrameView secret, FrameView data, FrameView target, Context& context) const {
    call<void>("fit", &context, secret, data, target);
  }
  void log_density(FrameView data, FrameView release, std::span<double> out,
                   Context& context) const {
    in_python(&context, [&](const auto& lent) {
      const auto densities =
          nb::cast<Vector<double>>(object_->attr("log_density")(lent, shown(data), shown(release)));
      std::copy_n(densities.data(), std::min(densities.size(), out.size()), out.begin());
    });
  }
  Noise noise(std::size_t column, Context& context) const {
    const auto [family, scale] = call<std::pair<Noise::Family, double>>("noise", &context, column);
    return {family, scale};
  }
  Claim claim(Context& context) const { return call<Claim>("claim", &context); }
  void check_promises(FrameView secret, FrameView data, Context& context) const {
    call<void>("check_promises", &context, secret, data);
  }
  std::string save(Context& context) const {
    return in_python(&context, [&](const auto& lent) {
      const auto saved = nb::cast<nb::bytes>(object_->attr("save")(lent));
      return std::string(saved.c_str(), saved.size());
    });
  }
  void load(std::string_view saved, Context& context) const {
    in_python(&context, [&](const auto& lent) {
      object_->attr("load")(lent, nb::bytes(saved.data(), saved.size()));
    });
  }

  Estimate estimate(FrameView a, FrameView b, Context& context) const {
    return call<Estimate>("estimate", &context, a, b);
  }
  Estimate estimate(const Cell& cell, Quantity quantity, Context& context) const {
    return call<Estimate>("estimate", &context, cell.subject(quantity), cell.release, cell,
                          quantity == Quantity::utility);
  }
  Estimate estimate_given(FrameView a, FrameView b, FrameView given, Context& context) const {
    return call<Estimate>("estimate_given", &context, a, b, given);
  }
  void measure(const Cell& cell, Context& context) const { call<void>("measure", &context, cell); }

 private:
  using Frames = std::vector<Frame>;

  static void fill(const SampleBuilder& sample, const Frames& frames) {
    sample.secret.copy(frames.at(0));
    sample.data.copy(frames.at(1));
    sample.target.copy(frames.at(2));
  }

  template <class Argument>
  static auto passed(const Argument& argument, const std::shared_ptr<Lent>& lent) {
    if constexpr (std::is_same_v<Argument, FrameView>) {
      return shown(argument);
    } else if constexpr (std::is_same_v<Argument, Cell>) {
      return LentCell{argument, lent};
    } else {
      return argument;
    }
  }

  template <class Result, class... Arguments>
  Result call(const char* method, Context* context, const Arguments&... arguments) const {
    return in_python(context, [&](const std::shared_ptr<Lent>& lent) -> Result {
      const nb::object answer =
          object_->attr(method)(context == nullptr ? nullptr : lent, passed(arguments, lent)...);
      if constexpr (std::is_same_v<Result, Frames>) {
        Frames frames;
        for (const nb::handle part : answer) frames.push_back(frame_of(nb::cast<Given>(part)));
        return frames;
      } else if constexpr (!std::is_void_v<Result>) {
        return nb::cast<Result>(answer);
      }
    });
  }

  std::shared_ptr<nb::object> object_;
  std::set<std::string, std::less<>> abilities_;
  GapTreatment gap_treatment_;
  bool takes_blocks_;
  Frame exact_secret_;
};

CreateObject creating_with(const nb::callable& make) {
  return [maker = shared(make)](const leaklab_context* raw, const leaklab_value* settings,
                                leaklab_object* object) {
    return status_of(raw, [&] {
      Context context(*raw);
      *object = detail::raw_object(in_python(&context, [&](const auto& lent) {
        return std::make_unique<Instance>((*maker)(lent, Value::from_raw(*settings)));
      }));
    });
  };
}

[[noreturn]] void serve(int socket, int host, const nb::callable& open,
                        const nb::callable& seconds_importing, const nb::callable& other_sources) {
  const auto opened = [&](const Script& script) {
    return in_python(nullptr, [&](const auto& /*lent*/) {
      const nb::bytes pickle(script.pickle.data(), script.pickle.size());
      return nb::cast<MadePlugin>(open(script.kind, script.name, script.file, pickle));
    });
  };
  const auto seconds = [&] {
    const nb::gil_scoped_acquire interpreter;
    return nb::cast<double>(seconds_importing());
  };
  const auto others = [&] {
    const nb::gil_scoped_acquire interpreter;
    return nb::cast<std::vector<std::filesystem::path>>(other_sources());
  };
  const Leave leave;
  serve_scripts(socket, host, {opened, seconds, others});
}

}  // namespace

void bind_plugins(nb::module_& module) {
  using Bound = MadePlugin;
  nb::class_<Bound, PluginInfo>(module, "MadePlugin")
      .def(
          "__init__",
          [](Bound* plugin, const nb::callable& make) {
            new (plugin) Bound{{}, creating_with(make)};
          },
          "make"_a)
      .LEAKLAB_MEMBER(version)
      .LEAKLAB_MEMBER(sources);
  module
      .def("serve", &serve, "socket"_a, "host"_a, "open"_a, "seconds_importing"_a,
           "other_sources"_a)
      .def("plugin_name_of", &plugin_name_of, "identifier"_a);
}

}  // namespace leaklab::python
