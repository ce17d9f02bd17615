#include "tables/service.hpp"

#include "tables/read_table.hpp"

namespace leaklab::tables {
namespace {

leaklab_status read_for_plugin(const leaklab_context* raw, const char* path,
                               const leaklab_value* options,
                               const leaklab_builder* table) noexcept {
  return status_of(raw, [&] {
    Context context(*raw);
    const Value settings = options == nullptr ? Value() : Value::from_raw(*options);
    read_table(path, table_options_from(settings), context, FrameBuilder(*table));
  });
}

}  // namespace

const leaklab_table_reader* reader_service() {
  static constexpr leaklab_table_reader service{sizeof(leaklab_table_reader), &read_for_plugin};
  return &service;
}

}  // namespace leaklab::tables
