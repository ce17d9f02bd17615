// The host's side: the loader and the SDK's handles. It is compiled once for each header.
#include <gtest/gtest.h>

#include <leaklab/plugin.hpp>

#include "loader/plugin_host.hpp"

namespace leaklab {
namespace {

#if defined(ABI_HAS_GROWN) != GROWN
#error "the wrong abi.h was found"
#endif

constexpr std::size_t rows = 5000;

// Gives one empty column, named after the path.
leaklab_status read_heading(const leaklab_context* context, const char* path,
                            const leaklab_value* /*options*/, const leaklab_builder* table) {
  return status_of(context, [&] { FrameBuilder(*table).add(path, 0); });
}
constexpr leaklab_table_reader reader{sizeof(leaklab_table_reader), &read_heading};

struct Bench {
  explicit Bench(const std::string& age = "today")
      : plugins({FOLDER "/v1", FOLDER "/" + age}, [](const std::string& text) { FAIL() << text; }) {
    plugins.lend(LEAKLAB_SERVICE_TABLE_READER, &reader);
  }

  host::PluginHost plugins;
  Recorder reports;
  Context context = plugins.context(reports, Random(1));
};

TEST(Abi, VersionOnePluginsRun) {
  Bench bench;
  Context& context = bench.context;
  const auto source = create<Source>("specimen", {}, context);
  const auto mechanism = create<Mechanism>("specimen", {{"scale", 0.5}}, context);
  const Sample sample = source.draw(rows, context);
  const Frame release = mechanism.apply(sample.data, context);
  EXPECT_EQ(mechanism.claim(context).epsilon, 2);
  EXPECT_EQ(mechanism.noise(0, context).scale, 0.5);
  EXPECT_EQ(mechanism.save(context).size(), sizeof(double));

  const Cell cell{sample.secret, sample.data, release, {}, source, mechanism};
  const Estimate found =
      create<Estimator>("specimen", {}, context).estimate(cell, Quantity::leakage, context);
  // Noise of variance 1/2 leaves r^2 = 0.64 / 1.5; the standard error is about r / sqrt(n).
  constexpr double squared = 0.64 / 1.5;
  EXPECT_NEAR(found.value, -std::log1p(-squared) / 2, 5 * std::sqrt(squared / rows));
  EXPECT_EQ(found.evidence.kind, Evidence::Kind::unstated);
  create<Measure>("specimen", {}, context).measure(cell, context);
  EXPECT_EQ(bench.reports.metrics.at(0).value, rows);
  EXPECT_EQ(bench.reports.metrics.at(0).evidence.kind, Evidence::Kind::unstated);
}

class SdkPlugin : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Abi, SdkPlugin, testing::Values("today", "grown"));

TEST_P(SdkPlugin, DrawsAndReleases) {
  Bench bench(GetParam());
  Context& context = bench.context;
  EXPECT_THROW(create<Mechanism>("everything", {{"shift", 10.0}}, context), BadInput);
  const auto plugin = create<Mechanism>("everything", {}, context);
  const Sample sample = Source{plugin}.draw(rows, context);
  EXPECT_NEAR(plugin.apply(sample.data, context)[0][0] - sample.data[0][0], 3.5, 0.5);
  EXPECT_EQ(plugin.save(context), "saved");
  EXPECT_THROW(plugin.load("junk", context), BadInput);
}

TEST_P(SdkPlugin, FillsInAClaimAndAnEstimate) {
  Bench bench(GetParam());
  const auto plugin = create<Mechanism>("everything", {}, bench.context);
  EXPECT_EQ(plugin.claim(bench.context).grid, 0.25);
  const Estimate found =
      Estimator{plugin}.estimate({.mechanism = plugin}, Quantity::leakage, bench.context);
  EXPECT_EQ(found.value, 2);
  EXPECT_EQ(found.evidence.kind, Evidence::Kind::exact);
}

TEST_P(SdkPlugin, ReportsAndUsesServices) {
  Bench bench(GetParam());
  Measure{create<Mechanism>("everything", {}, bench.context)}.measure({}, bench.context);
  EXPECT_EQ(bench.reports.notes, std::vector<std::string>{"heading"});
  EXPECT_EQ(bench.reports.curves.at(0).y, (std::vector<double>{3, 4}));
  EXPECT_EQ(bench.reports.metrics.at(0).evidence.kind, Evidence::Kind::lower_bound);
  EXPECT_EQ(bench.reports.metrics.at(1).name, "rows");
}

// The first `size` bytes of a struct, with nothing behind them.
template <class Raw>
struct Cut {
  Cut(Raw whole, std::size_t size) : bytes(size) {
    whole.size = size;
    std::memcpy(bytes.data(), &whole, size);
  }
  Raw* get() { return reinterpret_cast<Raw*>(bytes.data()); }

  std::vector<char> bytes;
};

Mechanism with_table(void* table) {
  const auto find = [](void* self, const char* /*ability*/) -> const void* { return self; };
  return {Object::borrowing({table, find, nullptr})};
}

TEST(Abi, AMissingFunctionIsALackingAbility) {
  Bench bench;
  const auto save = [](auto... /*arguments*/) -> leaklab_status { return LEAKLAB_OK; };
  Cut<leaklab_state> saves({0, save, nullptr}, offsetof(leaklab_state, load));
  EXPECT_EQ(with_table(saves.get()).save(bench.context), "");
  EXPECT_THROW(with_table(saves.get()).load("", bench.context), Skipped);
  Cut<leaklab_state> empty({}, offsetof(leaklab_state, save));
  EXPECT_FALSE(with_table(empty.get()).has(LEAKLAB_ABILITY_STATE));
}

TEST(Abi, AShortContextLendsWhatItHas) {
  Recorder reports;
  Random random(1);
  Cut<leaklab_host> host({}, offsetof(leaklab_host, create));
  Cut output(reports.raw(), offsetof(leaklab_output, metric));
  Cut stream(random.raw(), offsetof(leaklab_random, secure));
  Cut<leaklab_context> raw({0, host.get(), stream.get(), output.get(), 4},
                           offsetof(leaklab_context, threads));
  Context context(*raw.get());
  context.note("kept");
  context.metric({.name = "dropped"});
  EXPECT_NO_THROW(context.stop_if_cancelled());
  EXPECT_EQ(reports.notes.size(), 1U);
  EXPECT_TRUE(reports.metrics.empty());
  EXPECT_EQ(context.threads(), 1U);
  EXPECT_EQ(context.random().bits(), Random(1).bits());
  EXPECT_THROW(create<Source>("specimen", {}, context), Skipped);
  EXPECT_THROW(context.read_table("heading", {}), std::runtime_error);
}

struct Registered {
  static constexpr auto name = "registered";
  static constexpr auto summary = "Has no library";
  static double information() { return 1.5; }
};

TEST(Abi, AClassIsDescribedWithoutALibrary) {
  Bench bench;
  const leaklab_plugin* plugin = describe<Registered>(Kind::source);
  EXPECT_EQ(describe<Registered>(Kind::measure)->kind, LEAKLAB_KIND_MEASURE);
  EXPECT_EQ(plugin->kind, LEAKLAB_KIND_SOURCE);
  leaklab_object made{};
  bench.context.call([&](const leaklab_context* raw) {
    return plugin->create(raw, RawValue(Value()).get(), &made);
  });
  EXPECT_EQ(Source{Object::owning(made)}.information(bench.context), 1.5);
}

}  // namespace
}  // namespace leaklab
