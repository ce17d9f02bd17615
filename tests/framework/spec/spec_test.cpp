#include "spec/spec.hpp"

#include <gtest/gtest.h>

#include "loader/plugin_host.hpp"
#include "results/results.hpp"
#include "support/lab.hpp"
#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

using Names = std::vector<std::string>;

const std::string source = "[source]\nuse = 'gaussian'\n";
const std::string laplace = source + "[[mechanism]]\nuse = 'laplace'\n";

host::Spec parse(const std::string& text, const Names& overrides = {}) {
  static Lab lab;
  // With no text at all, the file would be read.
  return host::read_spec(
      {.file = "my.toml", .text = text.empty() ? "\n" : text, .overrides = overrides},
      lab.host().catalog());
}

Names shown(const std::vector<host::Entry>& entries, const std::string& key) {
  Names values;
  for (const auto& entry : entries) values.push_back(host::field(entry.parameters, key));
  return values;
}

TEST(Spec, SweepsListsAndRanges) {
  EXPECT_EQ(
      shown(parse(laplace + "scale = { from = 0.1, to = 10, steps = 3, log = true }").mechanisms,
            "scale"),
      (Names{"0.1", "1", "10"}));
  EXPECT_EQ(shown(parse(source + "rho = { from = -0.1, to = 0.3, steps = 5 }").sources, "rho"),
            (Names{"-0.1", "0", "0.1", "0.2", "0.3"}));
  const auto sources = parse(source + "rho = [0.1, 0.2, 0.1]\ndim = [1, 2]").sources;
  EXPECT_EQ(shown(sources, "rho"), (Names{"0.1", "0.1", "0.2", "0.2"}));
  EXPECT_EQ(shown(sources, "dim"), (Names{"1", "2", "1", "2"}));
}

TEST(Spec, AllSweepsTheChoicesOfOneFamily) {
  const auto tasks = [](const std::string& value) {
    return shown(parse("[source]\nuse = 'benchmark'\ntask = " + value).sources, "task");
  };
  const Names strong{"strong/pairs-8",    "strong/embedding-256", "strong/wrapped-64",
                     "strong/mixture-64", "strong/student-64",    "strong/spiral-64"};
  EXPECT_EQ(tasks("'strong/all'"), strong);
  EXPECT_EQ(tasks("['strong/pairs-8', 'strong/all']"), strong);
  EXPECT_EQ(tasks("'all'").size(), 40);
  EXPECT_EQ(tasks("['all', 'strong/all']").size(), 46);
  EXPECT_THROW(tasks("'weak/all'"), BadInput);
  EXPECT_THROW(tasks("''"), BadInput);
}

TEST(Spec, AListParameterSweepsOnlyByAListOfLists) {
  EXPECT_EQ(parse(laplace + "columns = ['a', 'b']").mechanisms.size(), 1);
  EXPECT_EQ(shown(parse(laplace + "columns = [['a'], ['a', 'b']]").mechanisms, "columns"),
            (Names{R"(["a"])", R"(["a", "b"])"}));
}

TEST(Spec, SweepsInsideStepsAndOverBudgets) {
  const auto mechanisms =
      parse(source +
            "[mechanism]\nsteps = [{ use = 'laplace', scale = [1, 2] }, { use = 'gaussian' }]\n"
            "tune = { parameter = 'sigma', max_leakage = [0.1, 0.2], by = 'ksg' }")
          .mechanisms;
  EXPECT_EQ(shown(mechanisms, "1.scale"), (Names{"1", "1", "2", "2"}));
  EXPECT_EQ(shown(mechanisms, "max_leakage"), (Names{"0.1", "0.2", "0.1", "0.2"}));
  EXPECT_EQ(mechanisms[0].label, "laplace+gaussian");
  EXPECT_EQ(mechanisms[0].tuning->steps, std::vector<std::size_t>{1});
}

TEST(Spec, IdentityIgnoresSpellingOrderAndDefaults) {
  EXPECT_EQ(parse(source + "rho = 0.5\ndim = 1").sources[0].identity,
            parse("[[source]]\nlabel = 'x'\nrho = 5e-1\nuse = 'gaussian'").sources[0].identity);
  EXPECT_NE(parse(source + "rho = 0.5").sources[0].identity,
            parse(source + "rho = 0.5000000001").sources[0].identity);
}

TEST(Spec, OverridesReachTheEntriesThatTakeThem) {
  const std::string two = laplace + "[[mechanism]]\nuse = 'gaussian'\nlabel = 'bell'\n";
  const auto spec = parse(two, {"seed=7", "mechanism.scale=[2,3]", "mechanism.bell.relative=true"});
  EXPECT_EQ(spec.seed, 7);
  EXPECT_EQ(shown(spec.mechanisms, "scale"), (Names{"2", "3", ""}));
  EXPECT_EQ(shown(spec.mechanisms, "relative"), (Names{"false", "false", "true"}));
  EXPECT_TRUE(contains(
      error_of<BadInput>([&] { parse(two, {"mechanism.scael=1"}); }),
      "‹overrides› mechanism.scael=1: no mechanism has \"scael\"; the nearest is \"scale\""));
}

TEST(Spec, AnOverrideThatIsNoTomlIsText) {
  for (const std::string label : {"knn", "été", "пол", "1é", "性别"}) {
    EXPECT_EQ(parse(source, {"source.label=" + label}).sources[0].label, label);
  }
}

TEST(Spec, ErrorsNameTheLineAndWhatIsAllowed) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"sampels = 3\n" + source,
       R"(my.toml:1: the spec has no key "sampels"; the nearest is "samples")"},
      {"unit = 'bit'\n" + source, R"(my.toml:1: "unit" of the spec must be one of "nats", "bits")"},
      {"\n[!]", "my.toml:2: this is not valid TOML"},
      {"\né = 1", "my.toml:2: this is not valid TOML"},
      {"samples = 1000000001\n" + source, "my.toml:1: \"samples\" of the spec must be"},
      {"name = '../x'\n" + source, "my.toml:1: \"name\" becomes a file name"},
      {"[source]\n\nuse = 'gausian'",
       R"(my.toml:3: there is no source "gausian"; the nearest is "gaussian")"},
      {"[source]\nrho = 0.1", R"(my.toml:1: this source needs "use")"},
      {source + "roh = 0.1",
       R"(my.toml:3: source "gaussian" has no parameter "roh"; the nearest is "rho")"},
      {source + "rho = [\n0.1,\n1]",
       "my.toml:5: \"rho\" of source \"gaussian\" must be a number, above -1 and below 1; it is 1"},
      {source + "rho = []", "my.toml:3: \"rho\" sweeps an empty list"},
      {source + "rho = { from = 0, to = 0.5, steps = 3, log = true }",
       "my.toml:3: a range with log"},
      {source + "label = “a”", "use straight quotes"},
      {laplace + "[[mechanism]]\nuse = 'laplace'",
       "my.toml:5: the label \"laplace\" is taken by the entry at my.toml:3"},
      {laplace + "tune = { parameter = 'scal', max_leakage = 1 }",
       R"(my.toml:5: there is no numeric parameter "scal")"},
      {laplace + "tune = { parameter = 'scale' }", "my.toml:5: \"tune\" needs either"},
      {"repeats = 2000000\nsamples = [1, 2]\n" + source + "[estimator]\nuse = 'ksg'",
       "at most 2000000"},
      {"a = " + std::string(5000, '['), "my.toml:1: this is not valid TOML"},
      {"", "my.toml:1: the spec needs a [[source]]"}};
  for (const auto& [text, expected] : cases) {
    const std::string error = error_of<BadInput>([&spec = text] { parse(spec); });
    EXPECT_TRUE(contains(error, expected)) << error;
  }
}

std::string repeated(const std::string& part, std::size_t times) {
  std::string text;
  while (times-- > 0) text += part;
  return text;
}

TEST(Spec, DeepNestingOfEveryKindIsRefusedBeforeItIsParsed) {
  const std::string key = repeated("a.", 50'000) + "a";
  // No one key and no one value is too deep here, but together they are.
  const std::string mixed =
      repeated("{" + repeated("a.", 200) + "a = ", 200) + "1" + repeated("}", 200);
  for (const std::string& text :
       {key + " = 1", "[" + key + "]", "[[" + key + "]]", repeated("'#' . ", 50'000) + "a = 1",
        "a = { b = 1, " + key + " = 1 }", "a = " + mixed, "a = " + repeated("[", 50'000),
        R"(a = { b = """x"""", c = '\', d = "\"", )" + key + " = 1 }"}) {
    const std::string error = error_of<BadInput>([&] { parse("# it's\n" + text); });
    EXPECT_TRUE(error.starts_with("my.toml:2: ") && contains(error, "at most 256 levels")) << error;
  }
  for (const std::string& change :
       {key + "=1", "source.rho." + key + "=1", "seed=" + mixed, "seed=1\n[" + key + "]"}) {
    const std::string error = error_of<BadInput>([&] { parse(source, {change}); });
    EXPECT_TRUE(contains(error, "at most 256 levels") && error.size() < 400) << error;
  }
  EXPECT_TRUE(contains(error_of<BadInput>([] { parse("a = [" + repeated("1,", 5'000'000)); }),
                       "at most 5000000 values"));
}

TEST(Spec, DotsAndBracketsInValuesAndCommentsAreNoNesting) {
  const std::string noise = repeated(".[{", 300);
  for (const std::string quote : {"'", "\"", "'''", R"(""")"}) {
    EXPECT_EQ(parse("name = " + quote + noise + quote + " # " + noise + "\n" + source).name, noise);
  }
  EXPECT_EQ(parse(source + "rho = [" + repeated("0.5,\n", 300) + "]").sources.size(), 1);
  EXPECT_TRUE(
      contains(error_of<BadInput>([] { parse(repeated("a.", 255) + "a = 0.5"); }), "no key \"a\""));
}

// The last value of each range is out of bounds, which expanding it would find.
TEST(Spec, AGridIsCountedBeforeAnySweepIsExpanded) {
  const std::string rho = "rho = { from = 0, to = 1, steps = 1000000 }\n";
  const std::string scale = "{ from = 1, to = -1, steps = 1000000 }";
  for (const std::string& text :
       {source + rho + "dim = [1, 2, 3]", "repeats = 3\n" + source + rho,
        "samples = { from = 1, to = 2e9, steps = 1000000 }\n" + source + rho,
        source + rho + "[mechanism]\nuse = 'laplace'\nscale = " + scale,
        source + rho + "[[estimator]]\nuse = 'ksg'\nk = [1, 2]\n[[estimator]]\nuse = 'ksg'",
        source + rho +
            "[mechanism]\nuse = 'laplace'\ntune = { parameter = 'scale', max_leakage = " + scale +
            " }"}) {
    const std::string error = error_of<BadInput>([&] { parse(text); });
    EXPECT_TRUE(error.starts_with("my.toml:") && contains(error, "2000000")) << error;
  }
  // Steps that round to one value are one cell.
  const auto spec =
      parse("repeats = 1000000\n" + source + "dim = { from = 1, to = 2, steps = 99 }");
  EXPECT_EQ(spec.sources.size(), 2);
}

TEST(Spec, ReadsAByteOrderMarkAndCrlf) {
  Lab lab;
  const Workspace folder;
  const auto file =
      folder.write("windows.toml", "\xEF\xBB\xBFseed = 4\r\n[source]\r\nuse = 'gaussian'\r\n");
  const auto spec = host::read_spec({file}, lab.host().catalog());
  EXPECT_EQ(spec.seed, 4);
  EXPECT_EQ(spec.name, "windows");
}

TEST(Spec, DamagedTextIsAcceptedOrRefusedNeverACrash) {
  const std::string whole = "samples = [10, 20]\n" + laplace +
                            "columns = ['x1']\ntune = { parameter = 'scale', max_leakage = [0.1], "
                            "by = { use = 'ksg', k = 2 } }\n"
                            "[[estimator]]\nuse = 'ksg'\nk = { from = 1, to = 9, steps = 3 }\n";
  const std::string letters = "[]{}=,.'\n1e-k ";
  Random random(1);
  std::size_t refused = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::string text = whole;
    text.replace(random.below(text.size()), random.below(4), 1,
                 letters[random.below(letters.size())]);
    const std::string error = error_of<BadInput>([&] { parse(text); });
    refused += error == "no error" ? 0 : 1;
    EXPECT_TRUE(error == "no error" || error.starts_with("my.toml:")) << error;
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, 1000);
}

}  // namespace
}  // namespace leaklab::test
