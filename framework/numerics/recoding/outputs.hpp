// The rows that stand for boxes, or for mixtures of them, in a release.
#pragma once

#include "recoding/state.hpp"

namespace leaklab::recoding {

// Releases each box as the output of its own number.
Channel one_output_a_box(std::size_t boxes);

// For each output, the mean of each number and the commonest category among the rows sent to it.
Frame typical_rows(FrameView data, const Partition& partition, const Channel& channel);

// For each box, what it allows in one column: "a|b", "not c", "(30, 45]", "> 45", or "*" for all.
std::vector<std::string> box_labels(FrameView data, std::size_t column, const Partition& partition);

// Rows that tell the outputs apart. One categorical column keeps its name, and its labels list the
// categories behind each output. Other data become their typical row, after a column COLUMN_group.
Frame named_outputs(FrameView data, const Partition& partition, const Channel& channel);

// Adds a categorical column that holds these labels.
void add_labels(Frame& frame, const std::string& name, const std::vector<std::string>& labels);

}  // namespace leaklab::recoding
