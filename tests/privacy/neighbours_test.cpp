// Runs `query` and `release` on files that differ in one awkward row.
#include <gtest/gtest.h>
#include <leaklab/random.hpp>

#include <cmath>
#include <cstdlib>
#include <regex>
#include <sstream>

#include "table_files.hpp"

namespace leaklab::test {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

const Cells names{"id", "sex", "team", "pay", "day"};
constexpr std::size_t people = 12;

// Consecutive ids beyond 2^53. Pay is 20.125 to 31.125, where the point could be a thousands mark.
CellRows usual_rows() {
  CellRows rows;
  for (std::size_t i = 0; i < people; ++i) {
    rows.push_back({std::to_string(1'000'000'000'000'000'000 + i), i % 2 == 0 ? "0" : "1",
                    i < 4 ? "1" : "2", std::to_string(20 + i) + ".125", "01/02/2024"});
  }
  rows[7][4] = "5\"";  // it would close a quote that an earlier row left open
  return rows;
}

// Each is of a new person.
CellRows awkward_rows() {
  const Cells plain{"1000000000000000050", "0", "2", "40.125", "01/02/2024"};
  const std::vector<std::pair<std::size_t, std::string>> changes{
      {0, "1000000000000000051.0"},
      {0, std::string(300, '9')},
      {0, "\x1F\x8B\x08"},
      {0, "PK\x03\x04"},
      {0, "\x93NUMPY"},
      {0, "\xFF\xFE"},
      {0, "sep=;"},
      {0, "Total"},
      {0, "\"open"},
      {0, "\"two\nlines\""},
      {1, ""},
      {2, "3"},
      {2, "caf\xE9"},
      {2, "2.0"},
      {3, "1.250.000"},
      {3, "\"40,5\""},
      {3, "$40"},
      {3, "1e308"},
      {3, "inf"},
      {3, ""},
      {3, "forty"},
      {3, "true"},
      {3, std::string("4\0002", 3)},
      {4, "31/01/2024"},
      {4, "2024-01-31T10:00:00.000000001"},
      {4, R"("a;"" b|")"},
      {3, "2024-01-01"},
      {3, "1e400"},
      {4, "\"open"}};
  CellRows rows{plain, {"77", "1"}, Cells(names.size()), {"77", "0", "1", "50", "x", "y", "z"}};
  rows.insert(rows.end(), {Cells(names.size(), R"("")"), {R"("")"}, {";"}, {"|"}});
  for (const auto& [column, cell] : changes) rows.emplace_back(plain)[column] = cell;
  return rows;
}

// All that a command leaves behind, with the noised values taken out.
struct Trace {
  int status = 0;
  std::string out;
  std::string err;
  std::map<std::string, std::string> files{};
  std::vector<double> answers{};
  Words released{};
};

struct Question {
  Words flags;
  std::vector<double> truth;  // on the usual rows
  double sensitivity = 1;
};

class Neighbours : public testing::TestWithParam<FileFormat> {
 protected:
  static std::string column(const std::string& name) {
    if (GetParam().names_columns()) return name;
    return std::to_string(std::ranges::find(names, name) - names.begin() + 1);
  }

  // At the epsilons here the noise vanishes, which bares what one row does to the answers.
  Trace query(const CellRows& rows, Words flags, const std::string& epsilon = "1e15") {
    flags.insert(flags.begin(), {"query", GetParam().file, "--epsilon", epsilon, "--json"});
    flags.insert(flags.end(), {"--ledger", "book", "--budget", epsilon});
    if (!GetParam().header) flags.insert(flags.end(), {"--header", "false"});
    Trace trace = run(rows, flags);
    const std::size_t start = std::min(trace.out.find_first_of("-0123456789"), trace.out.size());
    std::istringstream values(trace.out.substr(start));
    for (double value = 0; values >> value; values.ignore()) trace.answers.push_back(value);
    static const std::regex noised(R"re(("value"|"low"|"high"): (\[[^\]]*\]|[^,]*))re");
    static const std::regex timed(R"(\d{4}-\S+Z|\w{16,})");  // and so the ledger's checksum
    trace.out = std::regex_replace(trace.out, noised, "$1");
    for (auto& [name, bytes] : trace.files) bytes = std::regex_replace(bytes, timed, "");
    return trace;
  }

  // The table for people, in which the width of a number moves the spaces.
  Trace query_as_text(const CellRows& rows, Words flags) {
    flags.insert(flags.begin(), {"query", GetParam().file, "--epsilon", "0.5"});
    if (!GetParam().header) flags.insert(flags.end(), {"--header", "false"});
    Trace trace = run(rows, flags);
    static const std::regex noised(R"((  +\S+){3}\n)");
    static const std::regex padding("[- ]+");
    trace.out = std::regex_replace(std::regex_replace(trace.out, noised, "\n"), padding, " ");
    return trace;
  }

  Trace release(const CellRows& rows, const std::string& epsilon = "1e9") {
    const std::string pay = "'" + column("pay") + "'";
    const std::string team = "'" + column("team") + "'";
    folder.write("spec.toml", "[source]\nuse = 'table'\npath = '" + GetParam().file +
                                  "'\nsecret = '" + column("sex") + "'\ndata = [" + pay + ", " +
                                  team + "]\ntypes = { " + team + " = 'categorical' }\n" +
                                  (GetParam().header ? "" : "header = false\n") +
                                  "[mechanism]\nsteps = [{ use = 'laplace', columns = [" + pay +
                                  "], epsilon = " + epsilon + ", grid = 0.125, bounds = { " + pay +
                                  " = [0, 100] } }, { use = 'randomized_response', columns = [" +
                                  team + "], epsilon = " + epsilon + ", categories = { " + team +
                                  " = ['1', '2'] } }]\n");
    Trace trace = run(
        rows, {"release", "spec.toml", "--out", "out.csv", "--keep-order", "--save-fit", "fit"});
    if (!trace.files.contains("out.csv")) return trace;
    std::istringstream lines(trace.files["out.csv"]);
    std::getline(lines, trace.files["out.csv"]);
    for (std::string line; std::getline(lines, line);) trace.released.push_back(line);
    return trace;
  }

  // The first row, the last, or one between.
  std::ptrdiff_t place(std::size_t places) {
    const std::array choices{std::size_t{0}, places - 1, std::size_t{random.below(places)}};
    return static_cast<std::ptrdiff_t>(choices.at(random.below(choices.size())));
  }

  static std::string differences(const Trace& one, const Trace& other) {
    return std::string(one.status != other.status ? " status" : "") +
           (one.out != other.out ? " stdout" : "") + (one.err != other.err ? " stderr" : "") +
           (one.files != other.files ? " files" : "");
  }

  Workspace folder;
  Random random{GetParam().label.size() + std::size_t{10}};

 private:
  Trace run(const CellRows& rows, const Words& arguments) {
    save_table(folder, GetParam(), names, rows);
    const Outcome outcome = folder.leaklab(arguments);
    Trace trace{outcome.status, outcome.out, outcome.err};
    for (const auto& entry : fs::directory_iterator(folder.path())) {
      const std::string name = entry.path().filename();
      if (name == GetParam().file || name == "spec.toml" || name.starts_with('.')) continue;
      trace.files[name] = folder.read(name);
    }
    for (const auto& [name, bytes] : trace.files) fs::remove(folder.path(name));
    return trace;
  }
};

TEST_P(Neighbours, OneMoreRowMovesOnlyTheAnswersOfAQueryAndByItsShare) {
  const std::vector<Question> questions{
      {{"--count"}, {12}},
      {{"--sum", column("pay"), "--bounds", "0:100", "--where", column("team") + "=2"}, {221}, 100},
      {{"--count", "--by", column("team"), "--groups", "1,2", "--user", column("id"), "--max-rows",
        "1"},
       {4, 8}},
      {{"--histogram", column("pay"), "--edges", "0,25,inf"}, {5, 7}}};
  std::vector<Trace> usual;
  for (const Question& question : questions) {
    usual.push_back(query(usual_rows(), question.flags));
    EXPECT_EQ(usual.back().answers, question.truth) << usual.back().err;
  }
  for (const Cells& row : awkward_rows()) {
    CellRows rows = usual_rows();
    const std::ptrdiff_t at = place(people + 1);
    rows.insert(rows.begin() + at, row);
    const std::size_t asked = random.below(questions.size());
    const Trace other = query(rows, questions[asked].flags);
    double moved = 0;
    for (std::size_t i = 0; i < std::min(other.answers.size(), usual[asked].answers.size()); ++i) {
      moved += std::abs(other.answers[i] - usual[asked].answers[i]);
    }
    const char* excess = moved > questions[asked].sensitivity ? " answers" : "";
    EXPECT_EQ(differences(usual[asked], other) + excess, "")
        << testing::PrintToString(row) << " at " << at << ", question " << asked;
  }
}

TEST_P(Neighbours, OneMoreRowChangesNoWordOfAQuery) {
  for (const char* statistic : {"--mean", "--variance", "--quantile"}) {
    const Words flags{statistic, column("pay"), "--bounds", "0:100", "--unreadable", "skip"};
    const Trace usual = query_as_text(usual_rows(), flags);
    EXPECT_EQ(usual.status, 0) << usual.err;
    for (const Cells& row : awkward_rows()) {
      if (random.below(3) != 0) continue;
      CellRows rows = usual_rows();
      rows.insert(rows.begin() + place(people + 1), row);
      EXPECT_EQ(differences(usual, query_as_text(rows, flags)), "")
          << testing::PrintToString(row) << statistic;
    }
  }
}

TEST_P(Neighbours, OneChangedRowChangesOnlyItsOwnRowOfARelease) {
  const Trace usual = release(usual_rows());
  Words truth;
  for (const Cells& row : usual_rows()) truth.push_back(row[3] + "," + row[2]);
  EXPECT_EQ(usual.released, truth) << usual.err;
  EXPECT_TRUE(contains(usual.out, "epsilon = 2"));
  for (const Cells& row : awkward_rows()) {
    CellRows rows = usual_rows();
    const std::ptrdiff_t at = place(people);
    rows[at] = row;
    Trace other = release(rows);
    if (other.released.size() == usual.released.size() && at < std::ssize(usual.released)) {
      other.released[at] = usual.released[at];
    }
    EXPECT_EQ(differences(usual, other) + (other.released != usual.released ? " rows" : ""), "")
        << testing::PrintToString(row) << " at " << at;
  }
}

FileFormat format_named(const std::string& label) {
  const std::vector<FileFormat> formats = file_formats();
  return *std::ranges::find(formats, label, &FileFormat::label);
}

const auto label_of = testing::PrintToStringParamName();

INSTANTIATE_TEST_SUITE_P(Formats, Neighbours, testing::ValuesIn(file_formats()), label_of);

// The user has pointed the reader at a row in place of the header.
class MistakenHeader : public Neighbours {};

TEST_P(MistakenHeader, NoMessageOrStatusDependsOnThatRow) {
  for (const Words& flags : {Words{"--count", "--skip", "3"}, Words{"--count", "--skip", "13"},
                             Words{"--count", "--skip", "3", "--where", "forty=1"},
                             Words{"--mean", "pay", "--bounds", "0:1", "--skip", "3"},
                             Words{"--mean", "pay", "--bounds", "0:1", "--skip", "13"}}) {
    const Trace usual = query(usual_rows(), flags);
    for (const Cells& row : awkward_rows()) {
      CellRows rows = usual_rows();
      rows.insert(rows.begin() + 2, row);
      EXPECT_EQ(differences(usual, query(rows, flags)), "")
          << testing::PrintToString(row) << testing::PrintToString(flags);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Text, MistakenHeader, testing::Values(format_named("comma")), label_of);

// The auditor on whole commands, with their real noise. LEAKLAB_AUDIT_RUNS asks for more runs.
class Audited : public Neighbours {
 protected:
  // The noise has no seed; at this confidence a sound command is accused once in a million times.
  template <class Observe>
  Outcome audit(const CellRows& other, const std::string& claim, const Observe& observe) {
    const char* asked = std::getenv("LEAKLAB_AUDIT_RUNS");
    const std::size_t runs = asked != nullptr ? std::stoul(asked) : 100;
    const Workspace samples;
    for (const auto& [file, rows] : {std::pair{"a.csv", usual_rows()}, std::pair{"b.csv", other}}) {
      std::string text;
      for (std::size_t run = 0; run < runs; ++run) {
        const auto [trace, values] = observe(rows);
        if (run == 0) {
          text = "status,said";
          for (std::size_t i = 0; i < values.size(); ++i) text += ",y" + std::to_string(i);
        }
        text += "\n" + std::to_string(trace.status) + "," + std::to_string(trace.err.size());
        for (const double value : values) text += "," + std::to_string(value);
      }
      samples.write(file, text);
    }
    // This build's auditor, whichever program LEAKLAB_PROGRAM puts on trial.
    return samples.run({build_dir() / "bin/leaklab", "audit", "--samples", "a.csv", "b.csv",
                        "--claim", claim, "--confidence", "0.999999"});
  }

  // One more person, whose id a double would take for the first one's.
  Outcome audit_query(const std::string& epsilon) {
    CellRows rows = usual_rows();
    rows.insert(rows.begin(), awkward_rows().front());
    return audit(rows, "1", [&](const CellRows& table) {
      const Trace trace = query(
          table, {"--count", "--by", "team", "--groups", "1,2", "--user", "id", "--max-rows", "1"},
          epsilon);
      return std::pair(trace, trace.answers);
    });
  }

  // The last person's pay and team change, and the pay's notation. Each has the epsilon given.
  Outcome audit_release(const std::string& epsilon) {
    CellRows rows = usual_rows();
    rows.back()[2] = "1";
    rows.back()[3] = "1.250.000";
    return audit(rows, "1", [&](const CellRows& table) {
      const Trace trace = release(table, epsilon);
      double total = 0;
      for (const std::string& line : trace.released) total += std::stod(line);
      const std::string& last = trace.released.at(people - 1);
      return std::pair(trace, std::vector{total, std::stod(last), last.ends_with('1') ? 1.0 : 0.0});
    });
  }
};

class AuditedQuery : public Audited {};
class AuditedRelease : public Audited {};

TEST_P(AuditedQuery, KeepsItsEpsilon) {
  const Outcome verdict = audit_query("1");
  EXPECT_EQ(verdict.status, 0) << verdict.out << verdict.err;
  RecordProperty("verdict", verdict.out);
}

TEST_P(AuditedQuery, IsCaughtWithTooLittleNoise) { EXPECT_EQ(audit_query("50").status, 1); }

TEST_P(AuditedRelease, KeepsItsEpsilon) {
  const Outcome verdict = audit_release("0.5");
  EXPECT_EQ(verdict.status, 0) << verdict.out << verdict.err;
  RecordProperty("verdict", verdict.out);
}

TEST_P(AuditedRelease, IsCaughtWithTooLittleNoise) { EXPECT_EQ(audit_release("50").status, 1); }

INSTANTIATE_TEST_SUITE_P(Array, AuditedQuery, testing::Values(format_named("npy_records")),
                         label_of);
INSTANTIATE_TEST_SUITE_P(Text, AuditedRelease, testing::Values(format_named("comma")), label_of);

}  // namespace
}  // namespace leaklab::test
