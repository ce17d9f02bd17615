// Maps of one side that keep the information: each is one-to-one, or only adds independent noise.
// A seed fixes a map's weights, which are thus the same in every sample.
#pragma once

#include "law.hpp"

namespace leaklab::benchmark {

using Map = std::function<void(Point&)>;

Law mapped(const Law& law, const Map& of_a, const Map& of_b);
Law mapped(const Law& law, const Map& of_both);

// A map for each side, made by `map(size, seed)` with seeds that differ.
Law mapped_apart(const Law& law, Map (*map)(int, std::uint64_t), int size);

void unchanged(Point& point);

Map each(const Function& change);

// Turns coordinates `first` and `first + 1` by `speed` times the mean square of all.
Map spiral(std::size_t first, double speed = 1);

// Spreads every coordinate over all columns.
Map rotation(int dimension, std::uint64_t seed);

// Two tanh layers, of `columns` / 2 and `columns` units, for a point no longer than the first.
Map network(int columns, std::uint64_t seed);

// Coordinate k gets the variance 1 / k, as in a learned embedding, and all are then rotated.
Law embedded(const Law& law, int dimension);

// Adds so many columns of normal noise to each side.
Law padded(const Law& law, int columns);

}  // namespace leaklab::benchmark
