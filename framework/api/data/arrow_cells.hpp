// The cells of Arrow's record batches, in place.
#pragma once

#include <optional>

#include "data/arrow_types.hpp"

namespace leaklab::host {

bool is_list(const ArrowSchema& field);

// The length that the type of a list column gives, if it does.
std::optional<std::size_t> fixed_length(const ArrowSchema& field);

// That of the first list which is not null, in the column number `field`.
std::optional<std::size_t> first_length(const ArrowSchema& table, const ArrowArray& batch,
                                        std::size_t field);

// The columns, with no rows, that a field is: one, or for a list its `parts`. A list of none, or of
// what cannot be read, is one foreign column.
std::vector<Data::Column> columns_of(const ArrowSchema& field, const std::string& name,
                                     std::size_t parts = 0);

// Where the cells of one column lie, for some rows of a batch.
class ArrowCells {
 public:
  static constexpr std::int64_t null = -1;
  static constexpr std::int64_t null_item = -2;

  // False if a list does not have the `parts` of the shape. Throws BadInput for damaged arrays.
  bool find(const ArrowSchema& table, const ArrowArray& batch, std::size_t field,
            const Data::Storage& shape, std::size_t first, std::size_t count);

  const ArrowType& type() const { return type_; }
  std::size_t size() const { return size_; }

  // Of a row among the values, or one of the nulls. Few values have many rows if they are `coded`.
  std::int64_t slot(std::size_t row) const {
    return is_dense() ? first_ + (stride_ * static_cast<std::int64_t>(row)) : slots_[row];
  }
  bool is_dense() const { return slots_.empty(); }
  std::int64_t stride() const { return stride_; }
  bool coded() const { return coded_; }
  std::size_t slot_count() const;

  const char* item(std::int64_t slot) const {
    return static_cast<const char*>(values_->buffers[1]) +
           (static_cast<std::size_t>(slot) * type_.bytes);
  }
  std::string_view text(std::int64_t slot);  // until the next call

  // Adds the levels that it lacks, if the dictionary is ordered.
  void extend_order(Data::Storage& storage);

  void append_to(Data::Column& column);

 private:
  void spell_out_slots();
  void drop_nulls(std::int64_t mark);
  bool enter_lists(const ArrowSchema& field, const Data::Storage& shape);
  void enter_dictionary(const ArrowSchema& field);

  ArrowType type_;
  const ArrowArray* values_ = nullptr;
  std::size_t size_ = 0;
  std::int64_t first_ = 0;
  std::int64_t stride_ = 1;
  std::vector<std::int64_t> slots_;  // none if they run evenly from `first_`
  bool coded_ = false;
  std::string spelled_;
};

// Leaves the batch released at the end. Throws BadInput.
void next_batch(ArrowArrayStream& stream, ArrowArray& batch);
void schema_of(ArrowArrayStream& stream, ArrowSchema& schema);

void require_arrow(bool holds, const char* fault);

}  // namespace leaklab::host
