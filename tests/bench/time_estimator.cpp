// Times one estimate on one thread, through the plugin's real library and with no interval:
//
//   time-estimator NAME FILE ROWS COLUMNS
//
// FILE holds raw doubles: COLUMNS columns of A, then as many of B. It prints the estimate, the CPU
// seconds, which other load disturbs less than the clock, and the process's peak memory in bytes.
#include <ctime>
#include <fstream>
#include <iomanip>
#include <iostream>

#include "support/lab.hpp"

namespace {

leaklab::Frame read_frame(std::istream& file, std::size_t rows, std::size_t columns) {
  leaklab::Frame frame;
  for (std::size_t column = 0; column < columns; ++column) {
    const auto values = frame.builder().add(std::to_string(column), rows);
    if (!file.read(reinterpret_cast<char*>(values.data()),
                   static_cast<std::streamsize>(values.size_bytes()))) {
      throw std::runtime_error("the file is missing or too short");
    }
  }
  return frame;
}

// getrusage would include the memory of the program that started this one.
std::size_t peak_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (std::size_t kilobytes = 0; word == "VmHWM:" && status >> kilobytes) return kilobytes * 1024;
  }
  throw std::runtime_error("/proc/self/status has no VmHWM");
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 5) throw std::runtime_error("usage: time-estimator NAME FILE ROWS COLUMNS");
  std::ifstream file(arguments[2], std::ios::binary);
  const leaklab::Frame a = read_frame(file, std::stoul(arguments[3]), std::stoul(arguments[4]));
  const leaklab::Frame b = read_frame(file, a.rows(), a.columns());
  leaklab::test::Lab lab;
  const leaklab::Estimator estimator = lab.estimator(arguments[1], {{"interval", false}});

  const std::clock_t start = std::clock();
  const double nats = estimator.estimate(a, b, lab.context()).value;
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  std::cout << std::setprecision(17) << nats << ' ' << seconds << ' ' << peak_bytes() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
