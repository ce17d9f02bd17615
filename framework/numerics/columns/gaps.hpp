// Frames with gaps, as LEAKLAB_ABILITY_GAPS has them: stand-ins, and marks behind all other
// columns.
#pragma once

#include <leaklab/context.hpp>
#include <optional>
#include <string>
#include <vector>

namespace leaklab::columns {

// What is taken for a gap. Where gaps are counted, the category LEAKLAB_GAP is a value like others.
// A NaN, which has no mark yet, is always one.
enum class Gaps : std::uint8_t { all, marked };

inline std::string mark_name(const std::string& column) { return column + LEAKLAB_GAP_MARK; }

// The column that a mark belongs to; of any other column, its own name.
std::string marked_name(const ColumnView& column);

// The code of the category LEAKLAB_GAP, if there is one.
std::optional<std::size_t> gap_code(const ColumnView& column);

// The number of the other categories.
std::size_t known_levels(const ColumnView& column);

// For each row, whether it has a gap.
std::vector<bool> gap_rows(FrameView frame, Gaps gaps = Gaps::all);

// For each row, whether the mark of that column says that it is a gap.
std::vector<bool> marked_rows(FrameView frame, const std::string& column);

std::vector<std::size_t> every_place(std::size_t count);  // 0, 1, 2, ...
std::vector<std::size_t> rows_unless(const std::vector<bool>& left_out);

void add_mark(Frame& frame, const std::string& column, const std::vector<bool>& gaps);

// The lower median, so that it is one of the values. NaN is no value; 0 if there is none.
double stand_in(std::span<const double> values);

// Gives each NaN a stand-in, and its column a mark. The frame must own the values that it changes.
void mark_gaps(Frame& frame);

// These borrow their columns.
Frame without_marks(FrameView frame);
Frame without_idle_marks(FrameView frame);  // keeps those that mark a gap
Frame with_its_mark(FrameView frame, std::size_t column);

// A copy of some rows, without the categories and the marks that only other rows need.
Frame table_of_rows(FrameView frame, std::span<const std::size_t> rows);

// The rows that an estimate can use, and what a user is told of the others.
class UsableRows {
 public:
  explicit UsableRows(std::size_t rows) : left_out_(rows) {}

  void leave_out_gaps(FrameView frame, Gaps gaps = Gaps::all);

  bool all() const { return counts_.empty(); }
  std::vector<std::size_t> rows() const { return rows_unless(left_out_); }

  // As in `dropped 12 of 300 rows with a missing value (10 in "age", 3 in "job")`, or
  // `every row has a missing value (...)`.
  std::string loss() const;

 private:
  std::vector<bool> left_out_;
  std::vector<std::pair<std::size_t, std::string>> counts_;  // of gaps, by column
};

}  // namespace leaklab::columns
