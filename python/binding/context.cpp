// What a Python plugin is lent: its context, its cell, other plugins, and secure random bits.
#include <sys/random.h>

#include "turn.hpp"

namespace leaklab::python {
namespace {

using namespace nb::literals;

// NumPy's `bitgen_t` (numpy/random/bitgen.h), on the operating system's generator. No seed stands
// behind the bits, so what a release shows of them tells nothing of the others.
struct SecureBits {
  void* state = this;
  std::uint64_t (*next_uint64)(void*) = &word;
  std::uint32_t (*next_uint32)(void*) = [](void* self) {
    return static_cast<std::uint32_t>(word(self));
  };
  double (*next_double)(void*) = [](void* self) {
    return static_cast<double>(word(self) >> 11) * 0x1p-53;
  };
  std::uint64_t (*next_raw)(void*) = &word;

  std::array<std::uint64_t, 32> words{};  // a request of up to 256 bytes is never cut short
  std::size_t left = 0;

  static std::uint64_t word(void* self) {
    auto& bits = *static_cast<SecureBits*>(self);
    if (bits.left == 0) {
      if (getentropy(bits.words.data(), sizeof(bits.words)) != 0) std::terminate();
      bits.left = bits.words.size();
    }
    return bits.words[--bits.left];
  }
};

Handle made(Lent& call, Kind kind, const std::string& name, const Settings& settings) {
  Context& context = call.get();
  return outside([&]() -> Handle {
    if (kind == Kind::source) return {create<Source>(name, settings, context)};
    if (kind == Kind::mechanism) return {create<Mechanism>(name, settings, context)};
    if (kind == Kind::estimator) return {create<Estimator>(name, settings, context)};
    return {create<Measure>(name, settings, context)};
  });
}

// Calls a method of a handle with the context as its last argument.
template <class Typed, class Result, class... Parameters, class... Arguments>
Result ask(const Handle& handle, const Lent& call, Result (Typed::*method)(Parameters...) const,
           const Arguments&... arguments) {
  const auto typed = handle.as<Typed>();
  Context& context = call.get();
  return outside([&] { return (typed.*method)(arguments..., context); });
}

template <Frame (Source::*Method)(Context&) const>
Shown stated(const Handle& source, const Lent& call) {
  return shown(ask(source, call, Method));
}

template <auto Method>
Shown mapped(const Handle& handle, const Lent& call, const Given& rows) {
  return shown(ask(handle, call, Method, frame_of(rows)));
}

void bind_source(nb::class_<Handle>& bound) {
  bound
      .def("draw",
           [](const Handle& source, const Lent& call, std::size_t rows) {
             const Sample sample = ask(source, call, &Source::draw, rows);
             return std::tuple(shown(sample.secret), shown(sample.data), shown(sample.target));
           })
      .def("population", [](const Handle& source,
                            const Lent& call) { return ask(source, call, &Source::population); })
      .def("information", [](const Handle& source,
                             const Lent& call) { return ask(source, call, &Source::information); })
      .def("exact_secret", &stated<&Source::exact_secret>)
      .def("covariance", &stated<&Source::covariance>)
      .def("atoms",
           [](const Handle& source, const Lent& call) {
             const Atoms law = ask(source, call, &Source::atoms);
             return std::tuple(shown(law.secret), shown(law.data), law.probability);
           })
      .def("draw_given", &mapped<&Source::draw_given>);
}

void bind_mechanism(nb::class_<Handle>& bound) {
  bound.def("apply", &mapped<&Mechanism::apply>)
      .def("decode", &mapped<&Mechanism::decode>)
      .def("prepare",
           [](const Handle& mechanism, const Lent& call, const Given& data) {
             ask(mechanism, call, &Mechanism::prepare, frame_of(data));
           })
      .def("fit",
           [](const Handle& mechanism, const Lent& call, const Given& secret, const Given& data,
              const Given& target) {
             ask(mechanism, call, &Mechanism::fit, frame_of(secret), frame_of(data),
                 frame_of(target));
           })
      .def("log_density",
           [](const Handle& mechanism, const Lent& call, const Given& data, const Given& release,
              const nb::ndarray<double, nb::ndim<2>, nb::c_contig, nb::device::cpu>& out) {
             ask(mechanism, call, &Mechanism::log_density, frame_of(data), frame_of(release),
                 std::span(out.data(), out.size()));
           })
      .def("noise",
           [](const Handle& mechanism, const Lent& call, std::size_t column) {
             const Noise noise = ask(mechanism, call, &Mechanism::noise, column);
             return std::pair(noise.family, noise.scale);
           })
      .def("claim", [](const Handle& mechanism,
                       const Lent& call) { return ask(mechanism, call, &Mechanism::claim); })
      .def("save",
           [](const Handle& mechanism, const Lent& call) {
             const std::string saved = ask(mechanism, call, &Mechanism::save);
             return nb::bytes(saved.data(), saved.size());
           })
      .def("load", [](const Handle& mechanism, const Lent& call, const nb::bytes& saved) {
        ask(mechanism, call, &Mechanism::load, std::string_view(saved.c_str(), saved.size()));
      });
}

void bind_methods(nb::class_<Handle>& bound) {
  using OfPair = Estimate (Estimator::*)(FrameView, FrameView, Context&) const;
  using OfCell = Estimate (Estimator::*)(const Cell&, Quantity, Context&) const;
  bound
      .def("estimate",
           [](const Handle& estimator, const Lent& call, const Given& a, const Given& b) {
             return ask(estimator, call, OfPair{&Estimator::estimate}, frame_of(a), frame_of(b));
           })
      .def("estimate_cell",
           [](const Handle& estimator, const Lent& call, const LentCell& cell, bool utility) {
             return ask(estimator, call, OfCell{&Estimator::estimate}, cell.get(),
                        utility ? Quantity::utility : Quantity::leakage);
           })
      .def("estimate_given",
           [](const Handle& estimator, const Lent& call, const Given& a, const Given& b,
              const Given& given) {
             return ask(estimator, call, &Estimator::estimate_given, frame_of(a), frame_of(b),
                        frame_of(given));
           })
      .def("measure", [](const Handle& measure, const Lent& call, const LentCell& cell) {
        ask(measure, call, &Measure::measure, cell.get());
      });
}

void bind_lent(nb::module_& module) {
  nb::class_<Lent>(module, "Context")
      .def("secure", [](Lent& call) { return call.get().random().secure(); })
      .def("bits", [](Lent& call) { return call.get().random().bits(); })
      .def("threads", [](Lent& call) { return call.get().threads(); })
      .def("note", [](Lent& call, const std::string& text) { call.get().note(text); })
      .def("warn", [](Lent& call, const std::string& text) { call.get().warn(text); })
      .def("metric", [](Lent& call, const Metric& metric) { call.get().metric(metric); })
      .def("curve", [](Lent& call, const Curve& curve) { call.get().curve(curve); })
      .def("progress", [](Lent& call, double fraction) { call.get().progress(fraction); })
      .def("stop_if_cancelled",
           [](Lent& call) {
             const Context& context = call.get();
             const nb::gil_scoped_release since_the_observer_may_need_it;
             context.stop_if_cancelled();
           })
      .def("blocks",
           [](Lent& call) {
             const Blocks& blocks = call.get().blocks();
             return std::tuple(blocks.of_row, blocks.count, blocks.places, blocks.reach);
           })
      .def("create", &made)
      .def("read_table", [](Lent& call, const std::string& path, const Settings& options) {
        Context& context = call.get();
        return shown(outside([&] { return context.read_table(path, options); }));
      });
}

}  // namespace

void bind_context(nb::module_& module) {
  nb::class_<Handle> handle(module, "Handle");
  nb::class_<LentCell>(module, "Cell")
      .def("frames",
           [](const LentCell& lent) {
             const Cell& cell = lent.get();
             return std::vector{shown(cell.secret), shown(cell.data), shown(cell.release),
                                shown(cell.target)};
           })
      .def("source", [](const LentCell& lent) { return Handle{lent.get().source, lent.call}; })
      .def("mechanism",
           [](const LentCell& lent) { return Handle{lent.get().mechanism, lent.call}; });
  bind_lent(module);
  handle.def("has", [](const Handle& self, const std::string& ability) {
    const auto object = self.as<Object>();
    return outside([&] { return object.has(ability.c_str()); });
  });
  bind_source(handle);
  bind_mechanism(handle);
  bind_methods(handle);
  module.def("secure_bits", [] {
    return nb::capsule(new SecureBits, "BitGenerator",
                       [](void* bits) noexcept { delete static_cast<SecureBits*>(bits); });
  });
}

}  // namespace leaklab::python
