// A plugin that passes every sized struct across the boundary, in both directions.
#include <leaklab/plugin.hpp>

namespace {

using namespace leaklab;

// What an older host did not give must read as zero, and must not be lent on as if it were there.
template <class Raw>
void check_copy(const Raw& copy) {
  if (copy.size > sizeof(Raw)) throw std::runtime_error("a copy claims more than it holds");
#ifdef ABI_HAS_GROWN
  if (copy.later != 0 || copy.later_function != nullptr) throw std::runtime_error("no default");
#endif
}

class Everything {
 public:
  static constexpr auto name = "everything";
  static constexpr auto summary = "For tests";

  void declare(Parameters& parameters) { parameters.add("shift", shift_, "Is added").at_most(9); }

  // Through the host, to a plugin of version 1.
  static void draw(std::size_t rows, const SampleBuilder& sample, Context& context) {
    const Sample drawn = create<Source>("specimen", {}, context).draw(rows, context);
    sample.secret.copy(drawn.secret);
    sample.data.copy(drawn.data);
  }

  void apply(FrameView data, const FrameBuilder& release, Context& context) const {
    check_copy(*release.raw());
    check_copy(context.random().raw());
    map_numeric(data, release, [&](double x) { return x + shift_ + context.random().uniform(); });
  }

  static Claim claim(Context& /*context*/) { return {.epsilon = 2, .exact = true, .grid = 0.25}; }
  static std::string save(Context& /*context*/) { return "saved"; }
  static void load(std::string_view saved, Context& /*context*/) {
    throw BadInput(std::string(saved));
  }

  static Estimate estimate(const Cell& cell, Quantity /*quantity*/, Context& context) {
    return {.value = cell.mechanism.claim(context).epsilon, .evidence = {Evidence::Kind::exact}};
  }

  static void measure(const Cell& cell, Context& context) {
    context.stop_if_cancelled();
    context.progress(0.5);
    context.note(context.read_table("heading", {})[0].name());
    context.curve({.name = "line", .x = {1, 2}, .y = {3, 4}});
    context.metric({.name = "own", .value = 7, .evidence = {Evidence::Kind::lower_bound}});
    create<Measure>("specimen", {}, context).measure(cell, context);
  }

 private:
  double shift_ = 3;
};

}  // namespace

LEAKLAB_MECHANISM(Everything)
