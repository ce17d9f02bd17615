// The record of a privacy budget and what was spent of it. The file is text:
//
//   leaklab-ledger 1
//   budget 1
//   spent 0.1 2026-01-31T12:00:00Z --count on people.csv
//   checksum HASH-OF-ALL-ABOVE
//
// It is only ever replaced whole, under a lock on FILE.lock.
#pragma once

#include <leaklab/query.hpp>

namespace leaklab::ledger {

// Throws BadInput if the file is missing, damaged or of a later version.
Ledger read_ledger(const std::filesystem::path& file);

// What `charge` would find left, with its errors. It takes no lock, and writes nothing.
Amount available(const std::filesystem::path& file, const std::optional<Amount>& budget);

// Records the spending on disk, and gives what remains. `budget` creates the ledger, or must equal
// its budget. Throws OverBudget or BadInput, or `stop` throws while it waits for the lock, and then
// nothing is charged.
Amount charge(
    const std::filesystem::path& file, const std::optional<Amount>& budget, const Amount& epsilon,
    const std::string& query, const std::function<void()>& stop = [] {});

}  // namespace leaklab::ledger
