#include "end_to_end/examples.hpp"

#include <leaklab/random.hpp>

#include <algorithm>

namespace leaklab::test {

std::string people_csv(std::size_t rows, std::uint64_t seed) {
  Random random(seed);
  std::string text = "id,group,height,job,noise\n";
  for (std::size_t row = 0; row < rows; ++row) {
    const bool second = random.below(2) == 1;
    const double height = random.normal() + (second ? 1 : 0);
    const bool clerk = (random.uniform() < 0.8) == second;
    text += std::to_string(row) + (second ? ",b," : ",a,") + std::to_string(height) +
            (clerk ? ",clerk," : ",=cook,") + std::to_string(random.normal()) + "\n";
  }
  return text;
}

std::string people_source(const std::string& data) {
  return "[source]\nuse = 'table'\npath = 'people.csv'\nsecret = ['group']\ndata = " + data + "\n";
}

std::filesystem::path copy_program(const std::filesystem::path& from,
                                   const std::filesystem::path& to) {
  const std::string library = "lib/libleaklab.so." LEAKLAB_VERSION;
  for (const std::string& file :
       {std::string("bin/leaklab"), std::string("lib/leaklab/worker"), library}) {
    std::filesystem::create_directories((to / file).parent_path());
    std::filesystem::copy(from / file, to / file);
  }
  return to / library;
}

std::string h5dump_program() { return LEAKLAB_H5DUMP; }

Outcome run_spec(const Workspace& folder, const std::string& spec,
                 const std::vector<std::string>& more) {
  folder.write("spec.toml", spec);
  std::vector<std::string> arguments{"run", "spec.toml", "--out", "out.h5"};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return folder.leaklab(arguments);
}

std::vector<Row> timeless(const Workspace& folder, const std::string& results) {
  std::vector<Row> rows = folder.exported(results);
  for (Row& row : rows) row.erase("seconds");
  return rows;
}

std::vector<Row> where(std::vector<Row> rows, const std::string& column, const std::string& value) {
  std::erase_if(rows, [&](const Row& row) { return row.at(column) != value; });
  return rows;
}

std::vector<double> column_of(const std::vector<Row>& rows, const std::string& column) {
  std::vector<double> values;
  values.reserve(rows.size());
  for (const Row& row : rows) values.push_back(std::stod(row.at(column)));
  return values;
}

std::size_t lines_in(const std::string& text) { return std::ranges::count(text, '\n'); }

double number_after(const std::string& text, const std::string& before) {
  const std::size_t start = text.find(before);
  if (start == std::string::npos) throw std::runtime_error("no \"" + before + "\" in " + text);
  return std::stod(text.substr(start + before.size()));
}

testing::AssertionResult ended(const Outcome& outcome, int status,
                               const std::vector<std::string>& parts) {
  const std::string all = outcome.out + outcome.err;
  if (outcome.status != status) {
    return testing::AssertionFailure() << "status " << outcome.status << " after:\n" << all;
  }
  for (const std::string& part : parts) {
    if (!contains(all, part))
      return testing::AssertionFailure() << "no \"" << part << "\" in:\n" << all;
  }
  return testing::AssertionSuccess();
}

}  // namespace leaklab::test
