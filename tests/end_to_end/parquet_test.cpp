// The commands on Parquet files, and those that write them.
#include <gtest/gtest.h>

#include <cmath>

#include "containers/arrow_module.hpp"
#include "data/columns.hpp"
#include "support/workspace.hpp"
#include "tables/array.hpp"

namespace leaklab::test {
namespace {

using Columns = std::map<std::string, Data::Column>;

class ParquetCommands : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(build_dir() / "lib/leaklab/arrow.so")) GTEST_SKIP() << "no Arrow";
  }

  Columns columns_in(const std::string& file, const std::vector<std::string>& names) const {
    const tables::OpenTable table(folder.path(file), {});
    std::vector<std::size_t> positions;
    positions.reserve(names.size());
    for (const std::string& name : names) {
      positions.push_back(table.array->header.choose({{name}}).front().column);
    }
    Columns columns;
    for (auto& column : table.array->read(positions, 0, table.array->rows)) {
      columns[column.name] = column;
    }
    return columns;
  }

  // The rows of pyarrow's file many times over, beside a secret and a number to noise.
  void write_people() const {
    std::vector<std::size_t> rows(300);
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = row % 3;
    Columns all =
        columns_in(source_dir() / "tests/framework/tables/files/types.parquet", untouched);
    Data table;
    for (const std::string& name : untouched) table.add(host::rows_of(all.at(name), rows));
    std::vector<std::int64_t> sex;
    std::vector<std::int64_t> age;
    for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
      sex.push_back(row % 2);
      age.push_back(20 + (row % 47));
    }
    std::vector<Data::Column> columns = table.add("sex", sex).add("age", age).columns();
    columns.back().storage.format = "s";
    folder.write("people.parquet", tables::parquet_file(columns, ""));
    folder.write(
        "spec.toml",
        "name = 'p'\nsource = { use = 'table', path = 'people.parquet', secret = ['sex'] }\n"
        "mechanism = { use = 'geometric', epsilon = 1, sensitivity = 1, columns = ['age'] }\n");
  }

  const std::vector<std::string> untouched = {
      "small", "id",    "real", "flag",    "word",    "code",   "grade",  "price", "day",
      "when",  "clock", "wait", "fixed.1", "fixed.2", "list.1", "list.2", "last"};
  const Workspace folder;
};

TEST_F(ParquetCommands, AReleaseGivesBackTheTypesAndCellsThatItLeftAlone) {
  write_people();
  const Outcome done =
      folder.leaklab({"release", "spec.toml", "--out", "out.parquet", "--keep-order"});
  ASSERT_EQ(done.status, 0) << done.err;
  const Columns before = columns_in("people.parquet", untouched);
  for (const auto& [name, column] : columns_in("out.parquet", untouched)) {
    const Data::Column& original = before.at(name);
    EXPECT_EQ(column.storage.format, original.storage.format) << name;
    EXPECT_EQ(column.storage.codes, original.storage.codes) << name;
    EXPECT_EQ(column.storage.list_format, original.storage.list_format) << name;
    EXPECT_EQ(column.storage.nullable, original.storage.nullable) << name;
    ASSERT_EQ(column.rows(), original.rows());
    for (std::size_t row = 0; row < column.rows(); ++row) {
      ASSERT_EQ(host::stored_form(column, row), host::stored_form(original, row)) << name;
    }
  }
  const Data::Column age = columns_in("out.parquet", {"age"}).at("age");
  EXPECT_EQ(age.storage.format, "s");
  EXPECT_NE(age.numbers, columns_in("people.parquet", {"age"}).at("age").numbers);

  ASSERT_EQ(folder.leaklab({"release", "spec.toml", "--out", "out.csv", "--keep-order"}).status, 0);
  const Row first = parse_csv(folder.read("out.csv")).at(0);
  EXPECT_EQ(first.at("when"), "1970-01-02 12:00:00+00:00");
  EXPECT_EQ(first.at("id"), "1152921504606846976");
}

TEST_F(ParquetCommands, IntegerCodesThatAreExchangedStayIntegers) {
  write_people();
  folder.write("codes.toml",
               "source = { use = 'table', path = 'people.parquet', secret = ['sex'], "
               "data = ['age', 'id'], types = { age = 'categorical', id = 'categorical' } }\n"
               "mechanism = { use = 'randomized_response', epsilon = 1 }\n");
  const Outcome done = folder.leaklab({"release", "codes.toml", "--out", "out.parquet"});
  ASSERT_EQ(done.status, 0) << done.err;
  const Columns before = columns_in("people.parquet", {"age", "id"});
  for (const auto& [name, column] : columns_in("out.parquet", {"age", "id"})) {
    EXPECT_EQ(column.storage.format, before.at(name).storage.format) << name;
    for (const std::uint64_t code : column.wholes) {
      ASSERT_GT(std::ranges::count(before.at(name).wholes, code), 0) << name;
    }
  }
}

TEST_F(ParquetCommands, AReleaseIsNotWrittenUnderTheNameOfAnotherFormat) {
  write_people();
  const Outcome refused = folder.leaklab({"release", "spec.toml", "--out", "out.xlsx"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_TRUE(contains(refused.err, "CSV or Parquet")) << refused.err;
  EXPECT_FALSE(std::filesystem::exists(folder.path("out.xlsx")));
}

TEST_F(ParquetCommands, APipeGivesWhatTheFileDoes) {
  write_people();
  const auto asked = [&](const std::string& start) {
    const std::string question = " --a code --b grade --estimator histogram --json";
    const std::string out = folder.run({"sh", "-c", start + question, leaklab_program()}).out;
    return out.substr(out.find("\"value\""), 30);
  };
  EXPECT_EQ(asked("cat people.parquet | \"$0\" mi -"), asked("\"$0\" mi people.parquet"));
}

TEST_F(ParquetCommands, AnExportHasTheNamesAndValuesOfTheCsvWithTheirTypes) {
  folder.write("run.toml",
               "name = 'e'\nsamples = 200\nsource = { use = 'gaussian', rho = [0.3, 0.9] }\n"
               "estimator = { use = 'histogram' }\n");
  ASSERT_EQ(folder.leaklab({"run", "run.toml", "--out", "r.h5"}).status, 0);
  EXPECT_EQ(folder.leaklab({"export", "r.h5", "--format", "parquet"}).status, 2);
  EXPECT_EQ(folder.leaklab({"export", "r.h5", "--format", "parquet", "--out", "r.h5"}).status, 2);
  ASSERT_EQ(folder.leaklab({"export", "r.h5", "--format", "parquet", "--out", "r.parquet"}).status,
            0);
  EXPECT_EQ(folder.leaklab({"export", "r.h5", "--out", "r.XLSX"}).status, 2);
  EXPECT_FALSE(std::filesystem::exists(folder.path("r.XLSX")));
  ASSERT_EQ(folder.leaklab({"export", "r.h5", "--out", "r.csv"}).status, 0);
  EXPECT_EQ(folder.read("r.csv"), folder.leaklab({"export", "r.h5"}).out);

  const std::vector<Row> rows = folder.exported("r.h5");
  const auto names = tables::OpenTable(folder.path("r.parquet"), {}).array->header.names;
  ASSERT_EQ(names.size(), rows.at(0).size());
  const Columns columns = columns_in("r.parquet", names);
  EXPECT_EQ(columns.at("samples").type, Data::Type::int64);
  EXPECT_EQ(columns.at("source.rho").type, Data::Type::float64);
  for (const auto& [name, column] : columns) {
    ASSERT_EQ(column.rows(), rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::string& text = rows[row].at(name);
      if (column.has_texts()) {
        EXPECT_EQ(column.texts[row], text) << name;
      } else {
        EXPECT_TRUE(text.empty() ? std::isnan(column.numbers[row])
                                 : column.numbers[row] == std::stod(text))
            << name;
      }
    }
  }
}

}  // namespace
}  // namespace leaklab::test
