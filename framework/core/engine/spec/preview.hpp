// Lets a command refuse a large grid before it is expanded.
#pragma once

#include <functional>

#include "spec/spec.hpp"

namespace leaklab::host {

// Gets the spec with one repeat and only the ends of each sweep, and may throw. A small grid is
// expanded at no cost, and has no preview.
using Preview = std::function<void(const Spec& ends)>;

Spec read_spec(const std::filesystem::path& file, Catalog& catalog, const SpecOptions& options,
               const Preview& preview);
Spec parse_spec(const std::string& text, const std::filesystem::path& file, Catalog& catalog,
                const SpecOptions& options, const Preview& preview);

}  // namespace leaklab::host
