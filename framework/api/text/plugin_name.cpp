#include <leaklab/scripts.hpp>

#include <cctype>

namespace leaklab {

std::string plugin_name_of(std::string_view identifier) {
  const auto is = [&](int (*kind)(int), std::size_t i) {
    return i < identifier.size() && kind(static_cast<unsigned char>(identifier[i])) != 0;
  };
  std::string name;
  for (std::size_t i = 0; i < identifier.size(); ++i) {
    const bool starts_word = i > 0 && is(std::isupper, i) && is(std::isalnum, i - 1) &&
                             (is(std::islower, i - 1) || is(std::islower, i + 1));
    if (starts_word) name += '_';
    name += static_cast<char>(std::tolower(static_cast<unsigned char>(identifier[i])));
  }
  return name;
}

}  // namespace leaklab
