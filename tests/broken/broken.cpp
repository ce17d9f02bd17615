// Mechanisms that claim epsilon = 1 and delta = 0, and do not keep it. The auditor must catch each.
#include <leaklab/plugin.hpp>

#include "exact/samplers.hpp"

namespace {

using namespace leaklab;
using Row = std::vector<double>;

double geometric(Random& random) {
  static const exact::Geometric law(1);
  return static_cast<double>(law.draw(random));
}

// Faults on one count, whose neighbours differ by 1.
const std::map<std::string, double (*)(double, Random&)> count_faults{
    {"bounded", [](double x, Random& r) { return x + static_cast<double>(r.below(7)) - 3; }},
    {"one_sided", [](double x, Random& r) { return x + std::abs(geometric(r)); }},
    {"small_scale", [](double x, Random& r) { return x + r.laplace(0.8); }},
    {"gaussian", [](double x, Random& r) { return x + (std::sqrt(2) * r.normal()); }},
    {"rare_leak",
     [](double x, Random& r) { return x + (r.below(1000) == 0 ? 0.5 : geometric(r)); }},
    {"exact_zero", [](double x, Random& r) { return x == 0 ? 0 : x + geometric(r); }},
    {"floating_point", [](double x, Random& r) { return x + r.laplace(1); }}};

// Faults on several answers, all of which may differ by 1.
const std::map<std::string, void (*)(Row&, Random&)> row_faults{
    {"unshared_budget",
     [](Row& row, Random& random) {
       for (double& answer : row) answer += random.laplace(1);
     }},
    {"shared_noise",
     [](Row& row, Random& random) {
       const double noise = random.laplace(static_cast<double>(row.size()));
       for (double& answer : row) answer += noise;
     }},
    {"noisy_max_value",
     [](Row& row, Random& random) {
       for (double& answer : row) answer += random.laplace(2);
       row = {*std::max_element(row.begin(), row.end())};
     }},
    // Lyu, Su and Li 2017, Algorithm 5: only the threshold is noisy.
    {"sparse_vector", [](Row& row, Random& random) {
       const double threshold = random.laplace(2);
       for (double& answer : row) answer = answer >= threshold ? 1 : 0;
     }}};

class Broken {
 public:
  static constexpr auto name = "broken";
  static constexpr auto summary = "Claims a differential privacy that it does not have";

  void declare(Parameters& parameters) {
    std::vector<std::string> faults;
    faults.reserve(count_faults.size() + row_faults.size());
    for (const auto& fault : count_faults) faults.push_back(fault.first);
    for (const auto& fault : row_faults) faults.push_back(fault.first);
    parameters.add("fault", fault_, "What is wrong").one_of(faults).required();
  }

  void prepare(FrameView data, Context& /*context*/) const {
    if (data[0].categorical()) throw BadInput("it takes numbers");
    if (count_faults.contains(fault_) && data.columns() > 1) throw BadInput("it takes one count");
  }

  void apply(FrameView data, const FrameBuilder& release, Context& context) const {
    if (const auto fault = count_faults.find(fault_); fault != count_faults.end()) {
      map_numeric(data, release, [&](double x) { return fault->second(x, context.random()); });
      return;
    }
    const auto fault = row_faults.at(fault_);
    std::vector<std::span<double>> columns;
    Row answers;
    for (std::size_t row = 0; row < data.rows(); ++row) {
      answers.clear();
      for (const ColumnView column : data) answers.push_back(column[row]);
      fault(answers, context.random());
      for (std::size_t i = 0; i < answers.size(); ++i) {
        if (row == 0) columns.push_back(release.add(data[i].name(), data.rows()));
        columns[i][row] = answers[i];
      }
    }
  }

  Claim claim(Context& /*context*/) const {
    return {.epsilon = 1, .neighbours = Claim::Neighbours::max, .sensitivity = 1};
  }

 private:
  std::string fault_;
};

}  // namespace

LEAKLAB_MECHANISM(Broken)
