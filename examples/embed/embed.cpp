// Estimates, runs a spec and releases a table, all from arrays.
#include <leaklab/leaklab.hpp>

#include <iostream>

int main() {
  leaklab::Random random(1);
  std::vector<std::string> group;
  std::vector<double> height;
  for (int row = 0; row < 5000; ++row) {
    group.emplace_back(row % 2 == 0 ? "a" : "b");
    height.push_back((row % 2) + random.normal());
  }
  const auto people = leaklab::Data().add("group", group).add("height", height);
  const leaklab::Session session;

  const auto found = session.estimate({.data = people, .a = {"height"}, .b = {"group"}});
  std::cout << "The heights leak " << found.estimate().value << " nats\n";

  leaklab::SpecInput spec{.tables = {{"people", people}}};
  spec.text = R"(
    source    = { use = "table", path = "people", secret = ["group"] }
    mechanism = { use = "gaussian", sigma = [1, 3] }
    estimator = { use = "bracket" })";
  print_tables(session.compare(session.run({spec}).results).tables, std::cout);

  spec.overrides = {"mechanism.sigma=3"};
  const leaklab::Release release = session.release({.spec = spec, .max_leakage = 0.02});
  print_text(release, std::cout);
  if (!release.refusal.empty()) return 1;
  std::cout << "The first released height is " << release.table[0][0] << '\n';
}
