// Turns a class into an object of the C ABI. The class has an ability if it has the method:
//
//   source     void draw(size_t rows, const SampleBuilder&, Context&)               required
//              size_t population()
//              FrameView exact_secret()
//              bool hand_over_rows(const SampleBuilder&, const FrameBuilder& exact_secret)
//              Dependence dependence()
//              double information()
//              Frame covariance()
//              Atoms atoms()
//              void draw_given(FrameView secret, const FrameBuilder& data, Context&)
//   mechanism  void apply(FrameView data, const FrameBuilder& release, Context&)    required
//              void prepare(FrameView data, Context&)
//              void fit(FrameView secret, FrameView data, FrameView target, Context&)
//              void log_density(FrameView data, FrameView release, span<double>, Context&) const
//              void decode(FrameView code, const FrameBuilder& published, Context&)
//              Noise noise(size_t column, Context&)
//              Claim claim(Context&)
//              void check_promises(FrameView secret, FrameView data, Context&)
//              string save(Context&), with void load(string_view, Context&)
//   estimator  Estimate estimate(FrameView a, FrameView b, Context&)                one of the two
//              Estimate estimate(const Cell&, Quantity, Context&)
//              Estimate estimate_given(FrameView a, FrameView b, FrameView given, Context&)
//   measure    void measure(const Cell&, Context&)                                  required
//   the last 3 GapTreatment gap_treatment()
//              bool takes_blocks()
//
// `bool offers(string_view ability) const` withdraws those that the settings rule out. abi.h says
// what each one means.
#pragma once

#include <leaklab/abi.h>
#include <leaklab/handles.hpp>

#include <memory>
#include <string_view>

namespace leaklab {

struct SampleBuilder {
  FrameBuilder secret;
  FrameBuilder data;
  FrameBuilder target;
};

namespace detail {

// A C function that runs `Body`, a function of the object, a context and the C arguments.
template <class T, auto Body, class... Arguments>
leaklab_status bridge(void* self, const leaklab_context* raw, Arguments... arguments) noexcept {
  return status_of(raw, [&] {
    Context context(*raw);
    Body(*static_cast<T*>(self), context, arguments...);
  });
}

template <class Table, class T, auto... Bodies>
inline constexpr Table table_of{sizeof(Table), &bridge<T, Bodies>...};

using RawFrame = const leaklab_frame*;
using RawBuilder = const leaklab_builder*;

inline void write_estimate(const Estimate& estimate, leaklab_estimate* raw) {
  write_sized(
      raw, {sizeof(leaklab_estimate), estimate.value, estimate.low, estimate.high,
            static_cast<std::int32_t>(estimate.interval), static_cast<std::int32_t>(estimate.side),
            raw_evidence(estimate.evidence), estimate.room_for_bias});
}

// The bodies of the C functions. Each is compiled only for a class that has the method.
template <class T>
struct Calls {
  static void draw(T& self, Context& context, std::size_t rows, RawBuilder secret, RawBuilder data,
                   RawBuilder target) {
    self.draw(rows, {FrameBuilder(*secret), FrameBuilder(*data), FrameBuilder(*target)}, context);
  }
  static void population(T& self, Context& /*context*/, std::size_t* rows) {
    *rows = self.population();
  }
  static void exact_secret(T& self, Context& /*context*/, RawBuilder secret) {
    FrameBuilder(*secret).copy(self.exact_secret());
  }
  static void hand_over(T& self, Context& /*context*/, RawBuilder secret, RawBuilder data,
                        RawBuilder target, RawBuilder exact_secret, std::int32_t* counts_gaps) {
    const SampleBuilder rows{FrameBuilder(*secret), FrameBuilder(*data), FrameBuilder(*target)};
    *counts_gaps = self.hand_over_rows(rows, FrameBuilder(*exact_secret)) ? 1 : 0;
  }
  static void dependence(T& self, Context& /*context*/, RawBuilder groups, std::int32_t* serial) {
    const Dependence stated = self.dependence();
    FrameBuilder(*groups).copy(stated.groups.view());
    *serial = stated.serial ? 1 : 0;
  }
  static void information(T& self, Context& /*context*/, double* nats) {
    *nats = self.information();
  }
  static void covariance(T& self, Context& /*context*/, RawBuilder matrix) {
    FrameBuilder(*matrix).copy(self.covariance());
  }
  static void atoms(T& self, Context& /*context*/, RawBuilder secret, RawBuilder data,
                    RawBuilder probability) {
    const Atoms law = self.atoms();
    FrameBuilder(*secret).copy(law.secret);
    FrameBuilder(*data).copy(law.data);
    const auto weights = FrameBuilder(*probability).add("probability", law.probability.size());
    std::copy(law.probability.begin(), law.probability.end(), weights.begin());
  }
  static void draw_given(T& self, Context& context, RawFrame secret, RawBuilder data) {
    self.draw_given(FrameView(*secret), FrameBuilder(*data), context);
  }

  static void apply(T& self, Context& context, RawFrame data, RawBuilder release) {
    self.apply(FrameView(*data), FrameBuilder(*release), context);
  }
  static void decode(T& self, Context& context, RawFrame code, RawBuilder published) {
    self.decode(FrameView(*code), FrameBuilder(*published), context);
  }
  static void prepare(T& self, Context& context, RawFrame data) {
    self.prepare(FrameView(*data), context);
  }
  static void fit(T& self, Context& context, RawFrame secret, RawFrame data, RawFrame target) {
    self.fit(FrameView(*secret), FrameView(*data), FrameView(*target), context);
  }
  static void log_density(const T& self, Context& context, RawFrame data, RawFrame release,
                          double* out) {
    self.log_density(FrameView(*data), FrameView(*release),
                     std::span<double>(out, data->rows * release->rows), context);
  }
  static void noise(T& self, Context& context, std::size_t column, std::int32_t* family,
                    double* scale) {
    const Noise law = self.noise(column, context);
    *family = static_cast<std::int32_t>(law.family);
    *scale = law.scale;
  }
  static void claim(T& self, Context& context, leaklab_claim* raw) {
    const Claim made = self.claim(context);
    write_sized(raw, {sizeof(leaklab_claim), made.epsilon, made.delta,
                      static_cast<std::int32_t>(made.neighbours), made.sensitivity,
                      made.exact ? 1 : 0, made.from_data ? 1 : 0, made.grid});
  }
  static void check_promises(T& self, Context& context, RawFrame secret, RawFrame data) {
    self.check_promises(FrameView(*secret), FrameView(*data), context);
  }
  static void save(T& self, Context& context, void* writer,
                   leaklab_status (*write)(void*, const char*, std::size_t)) {
    const std::string saved = self.save(context);
    throw_unless_ok(write(writer, saved.data(), saved.size()), "the fit could not be saved");
  }
  static void load(T& self, Context& context, const char* bytes, std::size_t count) {
    self.load(std::string_view(bytes, count), context);
  }

  static constexpr bool estimates_pairs = requires(T& self, FrameView frame, Context& context) {
    self.estimate(frame, frame, context);
  };
  static constexpr bool estimates_cells = requires(T& self, const Cell& cell, Context& context) {
    self.estimate(cell, Quantity::leakage, context);
  };

  static void estimate(T& self, Context& context, [[maybe_unused]] RawFrame a,
                       [[maybe_unused]] RawFrame b, [[maybe_unused]] const leaklab_cell* cell,
                       [[maybe_unused]] std::int32_t quantity, leaklab_estimate* raw) {
    if constexpr (estimates_cells) {
      if (cell != nullptr) {
        const auto asked = static_cast<Quantity>(quantity);
        write_estimate(self.estimate(Cell::from_raw(*cell), asked, context), raw);
        return;
      }
    }
    if constexpr (estimates_pairs) {
      write_estimate(self.estimate(FrameView(*a), FrameView(*b), context), raw);
    } else {
      throw Skipped("this estimator needs a source and a mechanism: use it in a spec");
    }
  }
  static void estimate_given(T& self, Context& context, RawFrame a, RawFrame b, RawFrame given,
                             leaklab_estimate* raw) {
    write_estimate(self.estimate_given(FrameView(*a), FrameView(*b), FrameView(*given), context),
                   raw);
  }
  static void measure(T& self, Context& context, const leaklab_cell* cell) {
    self.measure(Cell::from_raw(*cell), context);
  }
  static void gap_treatment(T& self, Context& /*context*/, std::int32_t* treatment) {
    *treatment = static_cast<std::int32_t>(self.gap_treatment());
  }
  static void takes_blocks(T& self, Context& /*context*/, std::int32_t* takes) {
    *takes = self.takes_blocks() ? 1 : 0;
  }
};

// Looking a method up by name alone makes a wrong signature a compile error, not a lost ability.
#define LEAKLAB_OFFER(method, name, Table, ...)                     \
  if constexpr (requires { &T::method; }) {                         \
    if (ability == (name)) return &table_of<Table, T, __VA_ARGS__>; \
  }

template <class T>
const void* find_ability([[maybe_unused]] void* self, const char* name) noexcept {
  using C = Calls<T>;
  const std::string_view ability = name;
  if constexpr (requires { &T::offers; }) {
    if (!static_cast<const T*>(self)->offers(ability)) return nullptr;
  }
  LEAKLAB_OFFER(draw, LEAKLAB_ABILITY_SOURCE, leaklab_source, &C::draw)
  LEAKLAB_OFFER(population, LEAKLAB_ABILITY_POPULATION, leaklab_population, &C::population)
  LEAKLAB_OFFER(exact_secret, LEAKLAB_ABILITY_EXACT_SECRET, leaklab_exact_secret, &C::exact_secret)
  LEAKLAB_OFFER(hand_over_rows, LEAKLAB_ABILITY_HAND_OVER, leaklab_hand_over, &C::hand_over)
  LEAKLAB_OFFER(dependence, LEAKLAB_ABILITY_DEPENDENCE, leaklab_dependence, &C::dependence)
  LEAKLAB_OFFER(information, LEAKLAB_ABILITY_INFORMATION, leaklab_information, &C::information)
  LEAKLAB_OFFER(covariance, LEAKLAB_ABILITY_GAUSSIAN_LAW, leaklab_gaussian_law, &C::covariance)
  LEAKLAB_OFFER(atoms, LEAKLAB_ABILITY_DISCRETE_LAW, leaklab_discrete_law, &C::atoms)
  LEAKLAB_OFFER(draw_given, LEAKLAB_ABILITY_DRAW_GIVEN, leaklab_draw_given, &C::draw_given)
  LEAKLAB_OFFER(apply, LEAKLAB_ABILITY_MECHANISM, leaklab_mechanism, &C::apply)
  LEAKLAB_OFFER(decode, LEAKLAB_ABILITY_DECODE, leaklab_decode, &C::decode)
  LEAKLAB_OFFER(prepare, LEAKLAB_ABILITY_PREPARE, leaklab_prepare, &C::prepare)
  LEAKLAB_OFFER(fit, LEAKLAB_ABILITY_FIT, leaklab_fit, &C::fit)
  LEAKLAB_OFFER(log_density, LEAKLAB_ABILITY_DENSITY, leaklab_density, &C::log_density)
  LEAKLAB_OFFER(noise, LEAKLAB_ABILITY_ADDITIVE, leaklab_additive, &C::noise)
  LEAKLAB_OFFER(claim, LEAKLAB_ABILITY_PRIVACY, leaklab_privacy, &C::claim)
  LEAKLAB_OFFER(check_promises, LEAKLAB_ABILITY_PROMISES, leaklab_promises, &C::check_promises)
  LEAKLAB_OFFER(save, LEAKLAB_ABILITY_STATE, leaklab_state, &C::save, &C::load)
  LEAKLAB_OFFER(estimate_given, LEAKLAB_ABILITY_CONDITIONAL, leaklab_conditional,
                &C::estimate_given)
  LEAKLAB_OFFER(measure, LEAKLAB_ABILITY_MEASURE, leaklab_measure, &C::measure)
  LEAKLAB_OFFER(gap_treatment, LEAKLAB_ABILITY_GAPS, leaklab_gaps, &C::gap_treatment)
  LEAKLAB_OFFER(takes_blocks, LEAKLAB_ABILITY_BLOCKS, leaklab_takes_blocks, &C::takes_blocks)
  if constexpr (C::estimates_pairs || C::estimates_cells) {
    if (ability == LEAKLAB_ABILITY_ESTIMATOR) return &table_of<leaklab_estimator, T, &C::estimate>;
  }
  return nullptr;
}

#undef LEAKLAB_OFFER

template <class T>
leaklab_object raw_object(std::unique_ptr<T> instance) {
  return {instance.release(), &find_ability<T>, [](void* self) { delete static_cast<T*>(self); }};
}

}  // namespace detail

// Wraps an instance without a library, as in make_object<Mechanism>(std::make_unique<Mine>()).
template <class Handle, class T>
Handle make_object(std::unique_ptr<T> instance) {
  return Handle{Object::owning(detail::raw_object(std::move(instance)))};
}

}  // namespace leaklab
