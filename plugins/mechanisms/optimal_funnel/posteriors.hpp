// An output y is known by its posterior q = p(x|y). For each unit of p(y) it adds D(q ‖ p(x)) to
// the utility and D(p(s|y) ‖ p(s)) to the leakage, so it is a column of a linear program: a row for
// each symbol, and a last one for the leakage.
#pragma once

#include "linear_program.hpp"
#include "recoding/alphabet.hpp"

namespace leaklab::optimal {

using recoding::Alphabet;

Column column_of(const Alphabet& alphabet, std::vector<Entry> posterior);

// The posterior of an output that says nothing.
Column erasure(const Alphabet& alphabet);

// For every two symbols, their best mixture at these prices, if it has a surplus. Some best
// posterior mixes no more symbols than the secret has values, so pairs suffice for a binary one.
std::vector<Column> best_pairs(const Alphabet& alphabet, const std::vector<double>& prices);

// Climbs from `start`, which is positive for every symbol, towards a local maximum of the surplus.
Column climb(const Alphabet& alphabet, const std::vector<double>& prices,
             const std::vector<double>& start);

}  // namespace leaklab::optimal
