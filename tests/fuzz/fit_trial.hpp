// Loads damaged saved fits into mechanisms and uses them, for the fuzzer and for the seeded test.
#pragma once

#include <leaklab/handles.hpp>

#include <functional>

namespace leaklab::test {

struct SavingMechanism {
  std::string name;
  Settings settings;
  bool random = true;  // whether a row can be released in more than one way
};

// Each bundled mechanism that has state, under settings that give it some.
std::vector<SavingMechanism> saving_mechanisms();

class FitTrial {
 public:
  using Make = std::function<Mechanism(Context&)>;

  // Fits a mechanism to a small table of numbers and categories.
  FitTrial(Make make, bool random, Context& context);
  FitTrial(const SavingMechanism& chosen, Context& context);

  const std::string& saved() const { return saved_; }

  // Puts any checksum right, loads the bytes and calls each ability. Gives false if they are
  // refused with BadInput. Any other exception is a fault, as is a channel that is not valid.
  bool accepts(std::string bytes, Context& context) const;

 private:
  void use(const Mechanism& mechanism, Context& context) const;

  Make make_;
  bool random_;
  Sample table_;
  std::string saved_;
};

}  // namespace leaklab::test
