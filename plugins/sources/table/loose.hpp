// Columns that can be given up one by one, so that a table is never held twice.
#pragma once

#include <deque>
#include <leaklab/frame.hpp>

namespace leaklab::table {

class Loose {
 public:
  leaklab_builder builder() {
    return {sizeof(leaklab_builder), this,
            [](void* self, const leaklab_column* shape, std::size_t rows) -> double* {
              try {
                Frame& own = static_cast<Loose*>(self)->columns_.emplace_back();
                return own.builder().add_like({*shape, 0}, rows).data();
              } catch (const std::exception&) {
                return nullptr;
              }
            }};
  }

  Frame view() const {
    Frame all;
    for (const Frame& column : columns_) all.borrow(column.view());
    return all;
  }

  void move_into(const FrameBuilder& builder) {
    for (; !columns_.empty(); columns_.pop_front()) builder.copy(columns_.front().view());
  }

 private:
  std::deque<Frame> columns_;
};

}  // namespace leaklab::table
