// The value of a parameter: a boolean, number or text, or a list or table of values.
#pragma once

#include <leaklab/abi.h>

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace leaklab {

class Value;
using Settings = std::vector<std::pair<std::string, Value>>;

class Value {
 public:
  enum class Type : std::uint8_t { boolean, integer, real, text, list, table };

  Value() = default;  // an empty table
  Value(bool flag) : type_(Type::boolean), integer_(flag ? 1 : 0) {}
  template <std::integral T>
  Value(T number) : type_(Type::integer), integer_(static_cast<std::int64_t>(number)) {}
  Value(double number) : type_(Type::real), real_(number) {}
  Value(std::string text) : type_(Type::text), text_(std::move(text)) {}
  Value(const char* text) : Value(std::string(text)) {}
  template <class T>
  Value(const std::vector<T>& items) : type_(Type::list), items_(items.begin(), items.end()) {}

  static Value list(const std::vector<Value>& items) { return items; }
  static Value table(const Settings& settings);

  static Value from_raw(const leaklab_value& raw) {
    Value value;
    value.type_ = static_cast<Type>(raw.type);
    if (value.is(Type::boolean) || value.is(Type::integer)) value.integer_ = raw.integer;
    if (value.is(Type::real)) value.real_ = raw.real;
    if (value.is(Type::text)) value.text_ = raw.text;
    if (!value.is(Type::list) && !value.is(Type::table)) return value;
    for (std::size_t i = 0; i < raw.count; ++i) {
      if (value.is(Type::table)) value.keys_.emplace_back(raw.items[i].key);
      value.items_.push_back(from_raw(raw.items[i]));
    }
    return value;
  }

  Type type() const { return type_; }
  bool is(Type type) const { return type_ == type; }
  bool is_number() const { return is(Type::integer) || is(Type::real); }

  bool boolean() const { return integer_ != 0; }
  std::int64_t integer() const { return integer_; }
  double real() const { return is(Type::real) ? real_ : static_cast<double>(integer_); }
  const std::string& text() const { return text_; }
  const std::vector<Value>& items() const { return items_; }
  const std::vector<std::string>& keys() const { return keys_; }  // of a table's items

  const Value* find(std::string_view key) const {
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      if (keys_[i] == key) return &items_[i];
    }
    return nullptr;
  }

  void set(const std::string& key, Value value) {
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      if (keys_[i] != key) continue;
      items_[i] = std::move(value);
      return;
    }
    keys_.push_back(key);
    items_.push_back(std::move(value));
  }

  bool operator==(const Value& other) const {
    return type_ == other.type_ && integer_ == other.integer_ && real_ == other.real_ &&
           text_ == other.text_ && keys_ == other.keys_ && items_ == other.items_;
  }

 private:
  Type type_ = Type::table;
  std::int64_t integer_ = 0;
  double real_ = 0;
  std::string text_;
  std::vector<std::string> keys_;
  std::vector<Value> items_;
};

inline Value Value::table(const Settings& settings) {
  Value value;
  for (const auto& [key, item] : settings) value.set(key, item);
  return value;
}

// Owns a value in the form that crosses the C boundary.
class RawValue {
 public:
  explicit RawValue(Value value) : value_(std::make_unique<Value>(std::move(value))) {
    auto root = std::make_unique<std::vector<leaklab_value>>(1, lay_out(*value_, nullptr));
    lists_.push_back(std::move(root));
  }

  const leaklab_value* get() const { return lists_.back()->data(); }

 private:
  leaklab_value lay_out(const Value& value, const char* key) {
    auto items = std::make_unique<std::vector<leaklab_value>>();
    for (std::size_t i = 0; i < value.items().size(); ++i) {
      const char* item_key = value.keys().empty() ? nullptr : value.keys()[i].c_str();
      items->push_back(lay_out(value.items()[i], item_key));
    }
    lists_.push_back(std::move(items));
    return {static_cast<std::int32_t>(value.type()),
            key,
            value.integer(),
            value.real(),
            value.text().c_str(),
            lists_.back()->data(),
            lists_.back()->size()};
  }

  std::unique_ptr<Value> value_;
  std::vector<std::unique_ptr<std::vector<leaklab_value>>> lists_;
};

}  // namespace leaklab
