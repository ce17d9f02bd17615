// A TOML document as a tree whose nodes know where they were written.
#pragma once

#include <leaklab/error.hpp>
#include <leaklab/value.hpp>

#include <string>
#include <vector>

namespace leaklab::host {

struct Node {
  std::string key;
  std::string where;  // "file:line", or the override
  Value::Type type = Value::Type::table;
  Value scalar;
  std::vector<Node> children;  // in the order written

  bool is(Value::Type other) const { return type == other; }
  const Node* find(std::string_view name) const;
  Node* find(std::string_view name);
  void set(Node child);
  Value value() const;

  [[noreturn]] void refuse(const std::string& why) const { throw BadInput(where + ": " + why); }
  void need(bool holds, const std::string& otherwise) const {
    if (!holds) refuse(otherwise);
  }

  // Refuses any other key, naming the nearest.
  void allow_only(const std::vector<std::string>& keys, const std::string& owner) const;

  // Runs `work`, and puts this place before the message of a BadInput.
  template <class Work>
  decltype(auto) locate(const Work& work) const {
    try {
      return work();
    } catch (const BadInput& error) {
      refuse(error.what());
    }
  }
};

Node parse_document(const std::string& text, const std::string& file);

// Reads KEY=VALUE of an override. VALUE is TOML, or else plain text.
Node parse_assignment(const std::string& assignment);

}  // namespace leaklab::host
