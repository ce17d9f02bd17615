// Finds the secret, the target and the data of a private release in its table's header.
#pragma once

#include "spec/spec.hpp"
#include "tables/stream_rows.hpp"

namespace leaklab::host {

// The secret and the target are looked for in the header, but never read.
class DeclaredRoles {
 public:
  using Names = std::vector<std::string>;

  // `declared` are the columns that the mechanism names. Throws BadInput.
  DeclaredRoles(const Value& source, Names declared);

  // Whether the spec alone names the data. If not, they are the declared columns until `find`.
  bool settled() const { return listed_ && !has_patterns_; }
  const Names& secret() const { return secret_; }
  const Names& data() const { return data_; }
  const tables::StreamOptions& options() const { return options_; }

  // Gives the stream's columns that are the data. Throws BadInput, which quotes no header.
  std::vector<std::size_t> find(const tables::RowStream& rows);

 private:
  std::vector<std::size_t> by_patterns(const Names& names, std::span<const std::size_t> in_order);

  bool listed_;
  bool has_patterns_ = false;
  Names secret_;
  Names target_;
  Names listed_data_;
  Names data_;
  tables::StreamOptions options_;
};

}  // namespace leaklab::host
