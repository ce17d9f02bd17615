// Handles through which the host and plugins call objects. Asking for an ability that an object
// lacks throws Skipped; `has` tells beforehand.
#pragma once

#include <leaklab/abi.h>
#include <leaklab/context.hpp>

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace leaklab {

enum class Kind : std::uint8_t { source, mechanism, estimator, measure };
enum class Quantity : std::uint8_t { leakage, utility };

// See LEAKLAB_ABILITY_GAPS.
enum class GapTreatment : std::uint8_t { left_out, marked, passed };

// Copies of a handle share one object.
class Object {
 public:
  Object() = default;

  static Object borrowing(const leaklab_object& raw) {
    Object object;
    object.raw_ = raw;
    return object;
  }
  static Object owning(const leaklab_object& raw) {
    Object object = borrowing(raw);
    object.owner_ = std::shared_ptr<void>(raw.self, raw.destroy);
    return object;
  }

  bool has(const char* ability) const { return table<AnyTable>(ability).first != nullptr; }
  const leaklab_object& raw() const { return raw_; }

  GapTreatment gap_treatment(Context& context) const {
    std::int32_t treatment = LEAKLAB_GAPS_LEFT_OUT;
    if (has(LEAKLAB_ABILITY_GAPS)) {
      invoke(context, LEAKLAB_ABILITY_GAPS, &leaklab_gaps::treatment, &treatment);
    }
    const bool known = treatment == LEAKLAB_GAPS_MARKED || treatment == LEAKLAB_GAPS_PASSED;
    return known ? static_cast<GapTreatment>(treatment) : GapTreatment::left_out;
  }

  bool takes_blocks(Context& context) const {
    std::int32_t takes = 0;
    if (has(LEAKLAB_ABILITY_BLOCKS)) {
      invoke(context, LEAKLAB_ABILITY_BLOCKS, &leaklab_takes_blocks::takes_blocks, &takes);
    }
    return takes != 0;
  }

 protected:
  template <class Table, class Function, class... Arguments>
  void invoke(Context& context, const char* ability, Function Table::* function,
              Arguments... arguments) const {
    call(false, context, ability, function, arguments...);
  }

  // The same, with the context's blocks if the object takes them.
  template <class Table, class Function, class... Arguments>
  void invoke_on_rows(std::size_t rows, Context& context, const char* ability,
                      Function Table::* function, Arguments... arguments) const {
    const bool with_blocks = !context.blocks().empty() && takes_blocks(context);
    if (with_blocks && context.blocks().of_row.size() != rows) {
      throw std::logic_error("the context's blocks are not those of the rows that are passed on");
    }
    call(with_blocks, context, ability, function, arguments...);
  }

 private:
  template <class Table, class Function, class... Arguments>
  void call(bool with_blocks, Context& context, const char* ability, Function Table::* function,
            Arguments... arguments) const {
    const Function found = table<Table>(ability).*function;
    if (found == nullptr) throw Skipped(std::string("a plugin lacks the ability ") + ability);
    context.call([&](const leaklab_context* raw) { return found(raw_.self, raw, arguments...); },
                 with_blocks);
  }

  // How the table of every ability starts.
  struct AnyTable {
    std::size_t size;
    void (*first)();
  };

  template <class Table>
  Table table(const char* ability) const {
    const void* found = detail::call_if_given(raw_.find, raw_.self, ability);
    const Table ours = detail::read_sized(static_cast<const Table*>(found));
    if (found != nullptr && ours.size == 0) {
      throw std::runtime_error(std::string("the table of ") + ability +
                               " does not start with its size");
    }
    return ours;
  }

  leaklab_object raw_{};
  std::shared_ptr<void> owner_;
};

struct Sample {
  Frame secret;
  Frame data;
  Frame target;
  Blocks blocks{};  // the host fills them in
};

// See LEAKLAB_ABILITY_DEPENDENCE.
struct Dependence {
  Frame groups{};  // one column, or none
  bool serial = false;
};

// See LEAKLAB_ABILITY_DISCRETE_LAW.
struct Atoms {
  Frame secret;
  Frame data;
  std::vector<double> probability;
};

struct Source : Object {
  static constexpr Kind kind = Kind::source;

  Sample draw(std::size_t rows, Context& context) const {
    Sample sample;
    invoke(context, LEAKLAB_ABILITY_SOURCE, &leaklab_source::draw, rows,
           sample.secret.builder().raw(), sample.data.builder().raw(),
           sample.target.builder().raw());
    return sample;
  }

  std::size_t population(Context& context) const {
    std::size_t rows = 0;
    invoke(context, LEAKLAB_ABILITY_POPULATION, &leaklab_population::rows, &rows);
    return rows;
  }

  Frame exact_secret(Context& context) const {
    Frame secret;
    invoke(context, LEAKLAB_ABILITY_EXACT_SECRET, &leaklab_exact_secret::exact_secret,
           secret.builder().raw());
    return secret;
  }

  // Gives whether estimates count gaps; see LEAKLAB_ABILITY_HAND_OVER.
  bool hand_over(Sample& rows, Frame& exact_secret, Context& context) const {
    std::int32_t counts_gaps = 0;
    invoke(context, LEAKLAB_ABILITY_HAND_OVER, &leaklab_hand_over::hand_over,
           rows.secret.builder().raw(), rows.data.builder().raw(), rows.target.builder().raw(),
           exact_secret.builder().raw(), &counts_gaps);
    return counts_gaps != 0;
  }

  // A source without the ability has independent rows.
  Dependence dependence(Context& context) const {
    Dependence found;
    if (!has(LEAKLAB_ABILITY_DEPENDENCE)) return found;
    std::int32_t serial = 0;
    invoke(context, LEAKLAB_ABILITY_DEPENDENCE, &leaklab_dependence::dependence,
           found.groups.builder().raw(), &serial);
    found.serial = serial != 0;
    return found;
  }

  double information(Context& context) const {
    double nats = unknown;
    invoke(context, LEAKLAB_ABILITY_INFORMATION, &leaklab_information::information, &nats);
    return nats;
  }

  Frame covariance(Context& context) const {
    Frame matrix;
    invoke(context, LEAKLAB_ABILITY_GAUSSIAN_LAW, &leaklab_gaussian_law::covariance,
           matrix.builder().raw());
    return matrix;
  }

  Atoms atoms(Context& context) const {
    Atoms law;
    Frame probability;
    invoke(context, LEAKLAB_ABILITY_DISCRETE_LAW, &leaklab_discrete_law::atoms,
           law.secret.builder().raw(), law.data.builder().raw(), probability.builder().raw());
    if (probability.columns() != 1) throw std::runtime_error("a law needs one column of weights");
    const auto weights = probability[0].values();
    law.probability.assign(weights.begin(), weights.end());
    return law;
  }

  Frame draw_given(FrameView secret, Context& context) const {
    Frame data;
    invoke(context, LEAKLAB_ABILITY_DRAW_GIVEN, &leaklab_draw_given::draw_given, secret.raw(),
           data.builder().raw());
    return data;
  }
};

// See LEAKLAB_ABILITY_ADDITIVE.
struct Noise {
  enum class Family : std::uint8_t { none, gaussian, laplace, uniform };
  Family family = Family::none;
  double scale = 0;
};

// See leaklab_claim.
struct Claim {
  enum class Neighbours : std::uint8_t { any, l1, l2, max };
  double epsilon = unknown;
  double delta = 0;
  Neighbours neighbours = Neighbours::any;
  double sensitivity = 0;
  bool exact = false;
  bool from_data = false;
  double grid = 0;
};

struct Mechanism : Object {
  static constexpr Kind kind = Kind::mechanism;

  // Does nothing to a mechanism that needs no preparing.
  void prepare(FrameView data, Context& context) const {
    if (!has(LEAKLAB_ABILITY_PREPARE)) return;
    invoke(context, LEAKLAB_ABILITY_PREPARE, &leaklab_prepare::prepare, data.raw());
  }

  void fit(FrameView secret, FrameView data, FrameView target, Context& context) const {
    invoke_on_rows(data.rows(), context, LEAKLAB_ABILITY_FIT, &leaklab_fit::fit, secret.raw(),
                   data.raw(), target.raw());
  }

  Frame apply(FrameView data, Context& context) const {
    Frame release;
    invoke(context, LEAKLAB_ABILITY_MECHANISM, &leaklab_mechanism::apply, data.raw(),
           release.builder().raw());
    return release;
  }

  Frame decode(FrameView code, Context& context) const {
    Frame published;
    invoke(context, LEAKLAB_ABILITY_DECODE, &leaklab_decode::decode, code.raw(),
           published.builder().raw());
    return published;
  }

  // out[i * data.rows() + j] = ln p(release row i | data row j).
  void log_density(FrameView data, FrameView release, std::span<double> out,
                   Context& context) const {
    if (out.size() < data.rows() * release.rows()) throw std::length_error("block too small");
    invoke(context, LEAKLAB_ABILITY_DENSITY, &leaklab_density::log_density, data.raw(),
           release.raw(), out.data());
  }

  Noise noise(std::size_t column, Context& context) const {
    std::int32_t family = LEAKLAB_NOISE_NONE;
    double scale = 0;
    invoke(context, LEAKLAB_ABILITY_ADDITIVE, &leaklab_additive::noise, column, &family, &scale);
    return {static_cast<Noise::Family>(family), scale};
  }

  Claim claim(Context& context) const {
    leaklab_claim raw{sizeof(leaklab_claim), unknown, 0, LEAKLAB_NEIGHBOURS_ANY, 0, 0, 0, 0};
    invoke(context, LEAKLAB_ABILITY_PRIVACY, &leaklab_privacy::claim, &raw);
    return {raw.epsilon,     raw.delta,      static_cast<Claim::Neighbours>(raw.neighbours),
            raw.sensitivity, raw.exact != 0, raw.from_data != 0,
            raw.grid};
  }

  // Throws if a release of these rows would break a promise.
  void check_promises(FrameView secret, FrameView data, Context& context) const {
    invoke(context, LEAKLAB_ABILITY_PROMISES, &leaklab_promises::check_promises, secret.raw(),
           data.raw());
  }

  std::string save(Context& context) const {
    std::string saved;
    const auto write = [](void* writer, const char* bytes, std::size_t count) -> leaklab_status {
      try {
        static_cast<std::string*>(writer)->append(bytes, count);
        return LEAKLAB_OK;
      } catch (const std::exception&) {
        return LEAKLAB_FAILED;
      }
    };
    invoke(context, LEAKLAB_ABILITY_STATE, &leaklab_state::save, &saved, +write);
    return saved;
  }

  void load(std::string_view saved, Context& context) const {
    invoke(context, LEAKLAB_ABILITY_STATE, &leaklab_state::load, saved.data(), saved.size());
  }
};

// See leaklab_cell.
struct Cell {
  FrameView secret{};
  FrameView data{};
  FrameView release{};
  FrameView target{};
  Source source{};
  Mechanism mechanism{};

  static Cell from_raw(const leaklab_cell& given) {
    const leaklab_cell raw = detail::read_sized(&given);
    return {FrameView(raw.secret),           FrameView(raw.data),
            FrameView(raw.release),          FrameView(raw.target),
            {Object::borrowing(raw.source)}, {Object::borrowing(raw.mechanism)}};
  }

  leaklab_cell raw() const {
    return {sizeof(leaklab_cell), *secret.raw(), *data.raw(),    *release.raw(),
            *target.raw(),        source.raw(),  mechanism.raw()};
  }

  // The A of I(A;Y).
  FrameView subject(Quantity quantity) const {
    return quantity == Quantity::leakage ? secret : data;
  }
};

struct Estimator : Object {
  static constexpr Kind kind = Kind::estimator;

  Estimate estimate(FrameView a, FrameView b, Context& context) const {
    return ask(context, LEAKLAB_ABILITY_ESTIMATOR, &leaklab_estimator::estimate, a.raw(), b.raw(),
               nullptr, LEAKLAB_LEAKAGE);
  }

  Estimate estimate(const Cell& cell, Quantity quantity, Context& context) const {
    const leaklab_cell raw = cell.raw();
    return ask(context, LEAKLAB_ABILITY_ESTIMATOR, &leaklab_estimator::estimate,
               cell.subject(quantity).raw(), cell.release.raw(), &raw,
               static_cast<std::int32_t>(quantity));
  }

  Estimate estimate_given(FrameView a, FrameView b, FrameView given, Context& context) const {
    return ask(context, LEAKLAB_ABILITY_CONDITIONAL, &leaklab_conditional::estimate_given, a.raw(),
               b.raw(), given.raw());
  }

 private:
  template <class Function, class... Arguments>
  Estimate ask(Context& context, const char* ability, Function function, const leaklab_frame* a,
               Arguments... arguments) const {
    leaklab_estimate raw{sizeof(leaklab_estimate), unknown, unknown, unknown, 0, 0, {}, 0};
    invoke_on_rows(a->rows, context, ability, function, a, arguments..., &raw);
    return {raw.value,
            raw.low,
            raw.high,
            static_cast<Interval>(raw.interval),
            static_cast<Side>(raw.side),
            detail::evidence_in(raw),
            raw.room_for_bias};
  }
};

struct Measure : Object {
  static constexpr Kind kind = Kind::measure;

  void measure(const Cell& cell, Context& context) const {
    const leaklab_cell raw = cell.raw();
    invoke_on_rows(cell.data.rows(), context, LEAKLAB_ABILITY_MEASURE, &leaklab_measure::measure,
                   &raw);
  }
};

// Asks the host for another plugin, as in create<Estimator>("ksg", {{"k", 5}}, context). Throws
// Skipped if it is not installed.
template <class Handle>
Handle create(const std::string& name, const Settings& settings, Context& context) {
  const RawValue raw_settings(Value::table(settings));
  const leaklab_host host = detail::read_sized(&context.host());
  if (host.create == nullptr) throw Skipped("this host makes no other plugins");
  leaklab_object made{};
  context.call([&](const leaklab_context* raw) {
    return host.create(host.self, raw, static_cast<std::int32_t>(Handle::kind), name.c_str(),
                       raw_settings.get(), &made);
  });
  return Handle{Object::owning(made)};
}

}  // namespace leaklab
