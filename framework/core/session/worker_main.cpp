#include <iostream>

#include "session/worker.hpp"

int main(int count, char** arguments) {
  const auto log = [](const leaklab::Message& message) {
    if (message.count == 1) std::cerr << message.text + "\n";
  };
  try {
    return leaklab::host::work({arguments + 1, arguments + count}, {.message = log}) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
