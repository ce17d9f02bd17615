// The neighbouring inputs on which a mechanism is tried. Each pair is a frame of two rows.
#pragma once

#include <leaklab/handles.hpp>

namespace leaklab::audit {

// Frames whose columns a mechanism may or may not accept: one, two and five numbers, then two and
// five categories. If the settings have `bounds` or `categories` by column, only those columns,
// with the ends of each as its two rows.
std::vector<Frame> usual_shapes(const Value& settings);

// Pairs with the columns of `shape`, as far apart as the claim's neighbours allow.
std::vector<Frame> usual_pairs(FrameView shape, const Claim& claim);

// The pair that a user typed. Throws BadInput.
Frame typed_pair(const std::vector<std::string>& first, const std::vector<std::string>& second,
                 const Value& settings);

// As in "(0, 1) and (1, 0)".
std::string pair_text(FrameView pair);

}  // namespace leaklab::audit
