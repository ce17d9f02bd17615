// Values as bytes between two processes of one build. Nothing in this form is ever stored.
#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/tuple.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

#include "spec/spec.hpp"

// Names all members of a struct, so that one which it gains later does not compile until it is
// here.
#define LEAKLAB_WIRE(Type, ...)                            \
  template <class Archive>                                 \
  void serialize(Archive& archive, leaklab::Type& whole) { \
    auto& [__VA_ARGS__] = whole;                           \
    archive(__VA_ARGS__);                                  \
  }

namespace cereal {

LEAKLAB_WIRE(Budget, on, limit)
LEAKLAB_WIRE(Data::Storage, format, nullable, codes, ordered, order, list, list_format,
             list_nullable, part, parts)
LEAKLAB_WIRE(Data::Column, name, type, numbers, wholes, texts, ticks_a_day, storage, gaps)
LEAKLAB_WIRE(Message, level, text, count)
LEAKLAB_WIRE(Parameter, name, help, type, depth, flags, minimum, maximum, choices, default_value)
LEAKLAB_WIRE(Progress, stage, done, total, fraction, within)
LEAKLAB_WIRE(Script, kind, name, file, pickle)
LEAKLAB_WIRE(host::Use, name, settings, columns)
LEAKLAB_WIRE(host::Tuning, parameter, steps, column, budget, by, metric, unit)
LEAKLAB_WIRE(host::Entry, kind, label, where, steps, tuning, parameters, identity, inputs, target,
             certify)

void save(BinaryOutputArchive& archive, const leaklab::Value& value);
void load(BinaryInputArchive& archive, leaklab::Value& value);
void save(BinaryOutputArchive& archive, const leaklab::Frame& frame);
void load(BinaryInputArchive& archive, leaklab::Frame& frame);
void save(BinaryOutputArchive& archive, const std::filesystem::path& path);
void load(BinaryInputArchive& archive, std::filesystem::path& path);

// A table goes by its name. One in memory is lent under that name to all who work on a job.
void save(BinaryOutputArchive& archive, const leaklab::Data& data);
void load(BinaryInputArchive& archive, leaklab::Data& data);

}  // namespace cereal

namespace leaklab::host {

template <class... Parts>
std::string pack(const Parts&... parts) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive{bytes}(parts...);
  return std::move(bytes).str();
}

template <class... Parts>
void unpack_into(std::string bytes, Parts&... parts) {
  std::istringstream stream(std::move(bytes));
  cereal::BinaryInputArchive{stream}(parts...);
}

template <class Whole>
Whole unpack(std::string bytes) {
  Whole whole{};
  unpack_into(std::move(bytes), whole);
  return whole;
}

// A table in memory with its columns, and back.
std::string pack_table(const Data& table);
Data unpack_table(std::string bytes);

}  // namespace leaklab::host
