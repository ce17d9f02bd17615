// A table on its way through the steps of a chain. Work is proportional to the columns that a step
// names, however wide the table.
#pragma once

#include <leaklab/frame.hpp>
#include <leaklab/handles.hpp>

#include <unordered_map>

namespace leaklab::host {

class ChainColumns {
 public:
  // Borrows the columns.
  explicit ChainColumns(FrameView frame);

  bool has(const std::string& name) const { return position_.contains(name); }

  // The columns of these names. Throws BadInput if one is missing.
  ChainColumns only(const std::vector<std::string>& names) const;

  // Puts `made` in place of the columns `replaced`. A name that stays keeps its position.
  void splice(const std::vector<std::string>& replaced, Frame made);

  // Valid until this table changes or ends.
  Frame frame() const;

 private:
  struct Slot {
    ColumnView column;
    std::shared_ptr<const Frame> owner{};  // none if the column is borrowed
    bool present = true;
  };

  ChainColumns() = default;
  void append(Slot slot);

  std::vector<Slot> slots_;
  std::unordered_map<std::string, std::size_t> position_;
};

// Each gap takes its column's known values in turn, so that a spread is that of the known ones.
Frame with_typical_stand_ins(FrameView input, const ChainColumns& all);

// Sets out[i * given.rows() + j] to minus infinity unless row i of `released` is row j of `given`.
void rule_out_changes(FrameView given, FrameView released, std::span<double> out);

// Equal for equal values, and seldom otherwise.
std::uint64_t fingerprint(FrameView frame);

// Sequential composition, for neighbours that both claims cover.
Claim composed(const Claim& first, const Claim& second);

// What the steps of a chain promise, judged on one release.

// A step that promises something, and what it was given.
struct Promiser {
  Mechanism mechanism;
  std::size_t step = 0;  // from 1
  ChainColumns input;
  bool has_last_word = false;  // the release is its output, and nothing else
};

// A step is held to its promises on its own columns. Where the release is more than that step's
// output, its metrics are named as in "k over age, job", a warning says so, and "k over whole rows"
// and the like tell what a reader of the file finds.
void judge_promises(std::span<const Promiser> promisers, FrameView secret, FrameView published,
                    Context& context);

}  // namespace leaklab::host
