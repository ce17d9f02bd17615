// Times a mechanism's draws on one thread, through the plugin's real library:
//
//   time-mechanism NAME EPSILON DRAWS seeded|secure
//
// It prints the CPU seconds.
#include <ctime>
#include <iostream>

#include "digest/digest.hpp"
#include "support/lab.hpp"

int main(int count, char** arguments) try {
  using namespace leaklab;
  if (count != 5)
    throw std::runtime_error("usage: time-mechanism NAME EPSILON DRAWS seeded|secure");
  test::Lab lab;
  if (std::string_view(arguments[4]) == "secure") lab.random() = host::secure_stream();
  const Mechanism mechanism = lab.mechanism(arguments[1], {{"epsilon", std::stod(arguments[2])}});
  const Frame zeros = test::numbers({std::vector<double>(std::stoul(arguments[3]))});
  mechanism.prepare(zeros, lab.context());

  const std::clock_t start = std::clock();
  const Frame noise = mechanism.apply(zeros, lab.context());
  std::cout << static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
