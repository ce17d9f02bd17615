// The library shares HDF5 with the program that embeds it, and with its own other threads.
#include "hdf5/hdf5.hpp"

#include <hdf5.h>

#include <future>

#include "reading.hpp"
#include "store/store.hpp"
#include "tables/array.hpp"
#include "tables/stream_rows.hpp"

namespace leaklab::test {
namespace {

const std::string several = source_dir() / "tests/framework/tables/arrays/several.h5";

// Enters HDF5 by every way that there is, and fails in each.
void use_hdf5() {
  const Workspace folder;
  host::write_result_file(folder.path("r.h5"), {{"key", "value"}}, {}, {});
  EXPECT_EQ(host::read_result_file(folder.path("r.h5")).provenance.at(0).second, "value");
  const std::string cut = folder.write("cut.h5", folder.read("r.h5").substr(0, 900));
  EXPECT_THROW(host::read_result_file(cut), BadInput);
  EXPECT_THROW(tables::OpenTable(cut, {}), BadInput);
  EXPECT_THROW(tables::OpenTable(several, {.dataset = "none"}), BadInput);
  tables::RowStream rows(several, {{"age", "city"}, {.dataset = "people"}});
  ASSERT_TRUE(rows.next());
  EXPECT_EQ(rows[0].number(), 31);
}

herr_t count_error(void* count) { return ++*static_cast<int*>(count); }

void fail_in_hdf5() { H5Fopen("/no/such/file", H5F_ACC_RDONLY, H5P_DEFAULT); }

TEST(SharedHdf5, PrintsNothingAndLeavesThePrinterOn) {
  testing::internal::CaptureStderr();
  use_hdf5();
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 0);
  testing::internal::CaptureStderr();
  fail_in_hdf5();
  EXPECT_TRUE(contains(testing::internal::GetCapturedStderr(), "HDF5-DIAG"));
}

TEST(SharedHdf5, TheProgramsPrinterHearsOnlyOfItsOwnErrors) {
  const host::hdf5::Turn puts_the_usual_printer_back;
  int errors = 0;
  H5Eset_auto2(H5E_DEFAULT, [](hid_t, void* count) { return count_error(count); }, &errors);
  use_hdf5();
  fail_in_hdf5();
  EXPECT_EQ(errors, 1);
#ifndef H5_NO_DEPRECATED_SYMBOLS
  H5Eset_auto1(&count_error, &errors);
  use_hdf5();
  fail_in_hdf5();
  EXPECT_EQ(errors, 2);
#endif
}

TEST(SharedHdf5, AThreadWaitsUntilAnothersTurnIsOver) {
  const Workspace folder;
  const auto results = folder.path("r.h5");
  const tables::StreamOptions options{{"age"}, {.dataset = "people"}};
  auto rows = std::make_unique<tables::RowStream>(several, options);
  const std::vector<std::function<void()>> jobs = {
      [&] { host::write_result_file(results, {}, {}, {}); },
      [&] { host::read_result_file(results); },
      [&] { const tables::OpenTable table(several, options.format); }, [&] { rows->next(); },
      [&] { rows.reset(); }};
  for (const auto& job : jobs) {
    std::future<void> other;
    {
      const host::hdf5::Turn turn;
      other = std::async(std::launch::async, job);
      EXPECT_EQ(other.wait_for(std::chrono::milliseconds(100)), std::future_status::timeout);
    }
    other.get();
  }
}

TEST(SharedHdf5, ManyThreadsGetRightAnswersAtOnce) {
  std::vector<std::future<void>> threads;
  while (threads.size() < 4) {
    threads.push_back(std::async(std::launch::async, [] {
      for (int round = 0; round < 10; ++round) use_hdf5();
    }));
  }
  for (auto& thread : threads) thread.get();
}

}  // namespace
}  // namespace leaklab::test
