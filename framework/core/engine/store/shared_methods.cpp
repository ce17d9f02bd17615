#include "store/shared_methods.hpp"

#include <cmath>
#include <unordered_map>

#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

bool same(double left, double right) {
  return left == right || (std::isnan(left) && std::isnan(right));
}

// A method as some files have it.
struct MethodForm {
  std::vector<std::size_t> parts;
  std::unordered_map<std::string_view, const CellResult*> cells;

  bool is_also(const CellList& others) const {
    bool met = false;
    for (const CellResult* other : others) {
      const auto own = cells.find(other->id);
      if (own == cells.end()) continue;
      if (!agree(*own->second, *other)) return false;
      met = true;
    }
    return met;
  }
};

}  // namespace

bool agree(const CellResult& left, const CellResult& right) {
  const auto same_row = [](const Row& one, const Row& other) {
    return one.name == other.name && one.status == other.status && one.unit == other.unit &&
           same(one.value, other.value) && same(one.low, other.low) && same(one.high, other.high);
  };
  return left.inputs == right.inputs && left.plugins == right.plugins &&
         std::ranges::equal(left.rows, right.rows, same_row);
}

std::vector<Origins> origins_of_methods(const std::vector<Results>& parts,
                                        const std::vector<std::string>& files, bool may_share) {
  std::map<std::string, std::vector<MethodForm>> methods;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    std::map<std::string, CellList> by_label;
    for (const CellResult& cell : parts[i].cells) by_label[cell.method->label].push_back(&cell);
    for (const auto& method : by_label) {
      std::vector<MethodForm>& forms = methods[method.first];
      const auto found = std::ranges::find_if(
          forms, [&](const MethodForm& one) { return may_share && one.is_also(method.second); });
      MethodForm& form = found == forms.end() ? forms.emplace_back() : *found;
      form.parts.push_back(i);
      for (const CellResult* cell : method.second) form.cells.try_emplace(cell->id, cell);
    }
  }
  std::vector<Origins> origins(parts.size());
  for (const auto& [label, forms] : methods) {
    for (const MethodForm& form : forms) {
      std::vector<std::string> names;
      names.reserve(form.parts.size());
      for (const std::size_t part : form.parts) names.push_back(files[part]);
      const bool common = forms.size() == 1 && names.size() > 1;
      for (const std::size_t part : form.parts) origins[part][label] = common ? "" : joined(names);
    }
  }
  return origins;
}

}  // namespace leaklab::host
