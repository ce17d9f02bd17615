// Tables and specs that the tests of the program share, and ways to look at what comes back.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include "support/workspace.hpp"

namespace leaklab::test {

// A generated table. `group` is a fair bit, `height` is N(0, 1) plus 1 in group b, `job` agrees
// with the group 80% of the time, `id` numbers the rows, and `noise` is independent of all.
std::string people_csv(std::size_t rows, std::uint64_t seed = 1);

// A [source] on people.csv with the secret `group`.
std::string people_source(const std::string& data);

std::string h5dump_program();

// Copies the program, the library and the worker to another prefix, and gives the library.
std::filesystem::path copy_program(const std::filesystem::path& from,
                                   const std::filesystem::path& to);

// Writes spec.toml, and runs it into out.h5.
Outcome run_spec(const Workspace& folder, const std::string& spec,
                 const std::vector<std::string>& more = {});

// The exported rows without their times, which alone may differ between runs.
std::vector<Row> timeless(const Workspace& folder, const std::string& results = "out.h5");

std::vector<Row> where(std::vector<Row> rows, const std::string& column, const std::string& value);
std::vector<double> column_of(const std::vector<Row>& rows, const std::string& column);
std::size_t lines_in(const std::string& text);

// A number that follows `before` in the text.
double number_after(const std::string& text, const std::string& before);

// Waits up to a minute.
template <class Condition>
bool eventually(const Condition& condition) {
  for (int tries = 0; tries < 30000 && !condition(); ++tries) usleep(2000);
  return condition();
}

// That status, with all those parts on stdout or stderr.
testing::AssertionResult ended(const Outcome& outcome, int status,
                               const std::vector<std::string>& parts = {});

}  // namespace leaklab::test
