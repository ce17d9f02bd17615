#include "containers/arrow_module.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <leaklab/error.hpp>

#include "data/arrow_types.hpp"
#include "system/surroundings.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {

const ArrowModule& arrow_module(const std::string& where) {
  const std::filesystem::path file = host::install_prefix() / "lib/leaklab/arrow.so";
  const auto unusable = [&](const std::string& reason) {
    return BadInput(fmt::format(
        "{}: Parquet and Feather files need Apache Arrow, and {}. Use CSV, or build leaklab with "
        "libarrow and libparquet 23 or later, as LEAKLAB_DEPENDENCIES=conda ./lab does in a fresh "
        "checkout",
        where, reason));
  };
  std::error_code unseen;
  if (!std::filesystem::exists(file, unseen)) throw unusable("this leaklab was built without it");
  // It is never closed: Arrow has thread-local data.
  void* handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) throw unusable(fmt::format("it does not load: {}", dlerror()));
  const auto* found = static_cast<const ArrowModule*>(dlsym(handle, "leaklab_arrow"));
  if (found == nullptr || std::string_view(found->version) != LEAKLAB_VERSION) {
    throw unusable(file.string() + " is of another version of leaklab");
  }
  return *found;
}

std::string parquet_file(std::vector<Data::Column> columns, const std::string& where) {
  const ArrowModule& module = arrow_module(where);
  for (Data::Column& column : columns) {
    const bool binary = ascii_lower(column.storage.format).ends_with('z') &&
                        host::arrow_type(column.storage.format).type == Data::Type::text;
    for (std::string& text : column.texts) {
      if (!binary && !is_utf8(text)) text = to_utf8(text);
    }
  }
  host::HeldArrow<ArrowSchema> schema;
  host::HeldArrow<ArrowArray> batch;
  Data(std::move(columns)).to_arrow_as_stored(&schema, &batch);
  return module.parquet_bytes(&schema, &batch);
}

}  // namespace leaklab::tables
