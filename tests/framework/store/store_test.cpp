#include "store/store.hpp"

#include <gtest/gtest.h>

#include "hdf5/hdf5.hpp"
#include "store/side_by_side.hpp"
#include "support/lab.hpp"
#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

using namespace host;

CellResult random_cell(Random& random, std::size_t message_length = 5) {
  const auto setup = [&](const std::string& label) {
    return std::make_shared<const Setup>(
        Setup{label, {{"k", std::to_string(random.below(3))}, {"note", "é,\"\n"}}});
  };
  CellResult cell{std::to_string(random.bits()),
                  setup("s"),
                  setup("m"),
                  setup("e"),
                  random.below(99),
                  1,
                  "in",
                  "p=1",
                  {},
                  {}};
  for (std::size_t i = 0; i <= random.below(3); ++i) {
    leaklab::Row& row = cell.rows.emplace_back();
    row.name = "metric" + std::to_string(i);
    row.value = i == 1 ? HUGE_VAL : random.normal();
    row.interval = static_cast<Interval>(random.below(3));
    row.status = static_cast<Status>(random.below(3));
    row.message.assign(random.below(message_length), 'x');
  }
  if (random.below(4) == 0)
    cell.curves = {{"z/b", "x", "y", {1, 2}, {3, 4}}, {"a", "", "", {}, {}}};
  return cell;
}

std::string bytes_of(const std::vector<CellResult>& cells) {
  Encoder out;
  for (const CellResult& cell : cells) out.cell(cell);
  return out.bytes();
}

TEST(SideBySide, GivesOneUnitAndNamesBuildsThatDiffer) {
  const Workspace folder;
  Random random(1);
  std::vector cells{random_cell(random), random_cell(random)};
  for (const std::size_t i : {0, 1}) {
    cells[i].rows = {{{.name = "leakage", .value = 1, .unit = i == 0 ? "bits" : "nats"}}};
    cells[i].plugins = "source/s=1 mechanism/m=" + std::to_string(i);
  }
  write_result_file(folder.path("r.h5"), {}, pointers_to(cells), {});
  const Results read = load_side_by_side({folder.path("r.h5")});
  EXPECT_EQ(read.cells.at(0).rows.at(0).value, 1);
  EXPECT_DOUBLE_EQ(read.cells.at(1).rows.at(0).value, 1 / std::log(2));
  EXPECT_TRUE(read.caveats.at(0).ends_with("is in two units, and is shown here in bits"));
  EXPECT_EQ(read.caveats.at(1), "the cells come from different builds of mechanism/m");
}

TEST(ResultFile, GivesBackExactlyWhatWasWritten) {
  const Workspace folder;
  Random random(1);
  for (const std::size_t count : {0, 1, 700}) {
    std::vector<CellResult> cells;
    while (cells.size() < count)
      cells.push_back(random_cell(random, cells.size() == 9 ? 1'000'000 : 5));
    const std::vector retired{random_cell(random)};
    const Fields provenance{{"spec", "seed = 1\n"}, {"empty", ""}};
    write_result_file(folder.path("r.h5"), provenance, pointers_to(cells), pointers_to(retired));
    const Results read = read_result_file(folder.path("r.h5"));
    EXPECT_TRUE(bytes_of(read.cells) == bytes_of(cells));
    EXPECT_TRUE(bytes_of(read.retired) == bytes_of(retired));
    EXPECT_EQ(read.provenance, provenance);
  }
}

TEST(ResultFile, RefusesOtherProgramsAndLaterVersions) {
  const Workspace folder;
  const hdf5::Turn turn;
  const auto root = hdf5::Node::create_in_memory(turn);
  const auto refusal = [&] {
    return error_of<BadInput>([&] { read_result_file(folder.write("r.h5", root.file_image())); });
  };
  root.set_attribute("format_version", result_format_version + 1);
  EXPECT_TRUE(contains(refusal(), "another program"));
  root.set_attribute("format", "leaklab results");
  EXPECT_TRUE(contains(refusal(), "needs a newer leaklab"));
}

TEST(Journal, KeepsEveryWholeRecordWhereverItIsCut) {
  const Workspace folder;
  Random random(1);
  std::vector<CellResult> cells;
  std::vector<std::size_t> ends;
  {
    Journal journal(folder.path("r.h5"));
    while (cells.size() < 3) {
      journal.append(cells.emplace_back(random_cell(random)));
      ends.push_back(folder.read("r.h5.journal").size());
    }
  }
  const std::string whole = folder.read("r.h5.journal");
  for (std::size_t cut = 0; cut <= whole.size(); cut += 1 + random.below(20)) {
    folder.write("r.h5.journal", whole.substr(0, cut));
    std::vector expected(cells.begin(), cells.begin() + std::ranges::count_if(ends, [&](auto end) {
                                          return end <= cut;
                                        }));
    Journal(folder.path("r.h5")).append(expected.emplace_back(random_cell(random)));
    ASSERT_TRUE(bytes_of(read_journal(folder.path("r.h5"))) == bytes_of(expected)) << cut;
  }
}

}  // namespace
}  // namespace leaklab::test
