// Reads the values of datasets: all of them, or some rows of a field.
#include <array>
#include <cstring>
#include <optional>
#include <utility>

#include "data/columns.hpp"
#include "hdf5/calls.hpp"
#include "hdf5/hdf5.hpp"

namespace leaklab::host::hdf5 {
namespace {

struct Rows {
  hsize_t first;
  hsize_t count;
};

template <class Item>
std::vector<Item> read_items(const Field& field, hid_t type, std::optional<Rows> rows = {}) {
  Node wanted(H5Tcopy(type));
  if (!field.member.empty()) {
    wanted = Node(H5Tcreate(H5T_COMPOUND, H5Tget_size(type)));
    checked(H5Tinsert(wanted.id(), field.member.c_str(), 0, type));
  }
  const Node stored(H5Dget_space(field.dataset.id()));
  Node loaded = stored;
  if (rows) {
    const std::array<hsize_t, 2> start = {rows->first, field.column};
    const std::array<hsize_t, 2> extent = {rows->count, 1};
    loaded =
        Node(H5Screate_simple(H5Sget_simple_extent_ndims(stored.id()), extent.data(), nullptr));
    checked(H5Sselect_hyperslab(stored.id(), H5S_SELECT_SET, start.data(), nullptr, extent.data(),
                                nullptr));
  }
  const std::size_t count = checked(H5Sget_simple_extent_npoints(loaded.id()));
  if (count > SIZE_MAX / H5Tget_size(type)) throw std::runtime_error("a dataset is too large");
  std::vector<Item> items(count * H5Tget_size(type) / sizeof(Item));
  if (items.empty()) return items;
  checked(H5Dread(field.dataset.id(), wanted.id(), loaded.id(), stored.id(), H5P_DEFAULT,
                  static_cast<void*>(items.data())));
  return items;
}

std::vector<std::string> read_texts(const Field& field, std::optional<Rows> rows = {}) {
  if (!field.has_texts()) throw std::runtime_error("a dataset holds no text");
  const hid_t type = field.type.id();
  std::vector<std::string> texts;
  if (H5Tis_variable_str(type) > 0) {
    const Node native(H5Tget_native_type(type, H5T_DIR_ASCEND));
    for (char* text : read_items<char*>(field, native.id(), rows)) texts.push_back(take_text(text));
    return texts;
  }
  const std::size_t size = field.bytes();
  const bool named = H5Tget_class(type) == H5T_ENUM;
  const std::vector<char> items = read_items<char>(field, type, rows);
  for (std::size_t start = 0; start < items.size(); start += size) {
    if (named) {
      std::array<char, 256> name{};
      H5Tenum_nameof(type, &items[start], name.data(), name.size() - 1);
      texts.emplace_back(name.data());
    } else {
      texts.emplace_back(&items[start], strnlen(&items[start], size));
    }
  }
  return texts;
}

Field whole(const Node& dataset) { return {dataset, Node(H5Dget_type(dataset.id()))}; }

}  // namespace

bool Node::is_dataset() const { return H5Iget_type(id()) == H5I_DATASET; }

bool Node::has_values_elsewhere() const {
  const Node storage(H5Dget_create_plist(id()));
  return H5Pget_layout(storage.id()) == H5D_VIRTUAL || H5Pget_external_count(storage.id()) > 0;
}

std::vector<std::size_t> Node::shape() const {
  const Node space(H5Dget_space(id()));
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int rank = checked(H5Sget_simple_extent_dims(space.id(), sizes.data(), nullptr));
  return {sizes.begin(), sizes.begin() + rank};
}

std::vector<Field> Node::fields() const {
  const Field all = whole(*this);
  const hid_t type = all.type.id();
  if (H5Tget_class(type) != H5T_COMPOUND) return {all};
  std::vector<Field> members;
  for (unsigned i = 0; std::cmp_less(i, H5Tget_nmembers(type)); ++i) {
    members.push_back(
        {*this, Node(H5Tget_member_type(type, i)), take_text(H5Tget_member_name(type, i))});
  }
  return members;
}

std::vector<double> Node::reals(const std::string& name) const {
  return read_items<double>(whole(open(name)), H5T_NATIVE_DOUBLE);
}

std::vector<std::int64_t> Node::integers(const std::string& name) const {
  return read_items<std::int64_t>(whole(open(name)), H5T_NATIVE_INT64);
}

std::vector<std::string> Node::texts(const std::string& name) const {
  return read_texts(whole(open(name)));
}

std::size_t Field::bytes() const { return H5Tget_size(type.id()); }

bool Field::has_numbers() const {
  return H5Tget_class(type.id()) == H5T_INTEGER || H5Tget_class(type.id()) == H5T_FLOAT;
}

bool Field::has_texts() const {
  return H5Tget_class(type.id()) == H5T_STRING || H5Tget_class(type.id()) == H5T_ENUM;
}

Data::Column Field::read(std::size_t first, std::size_t count) const {
  const Rows rows{first, count};
  if (has_texts()) return {.type = Data::Type::text, .texts = read_texts(*this, rows)};
  const bool is_float = H5Tget_class(type.id()) == H5T_FLOAT;
  Data::Column values;
  if (!is_float && bytes() == sizeof(std::uint64_t)) {
    const bool is_signed = H5Tget_sign(type.id()) != H5T_SGN_NONE;
    values.type = is_signed ? Data::Type::int64 : Data::Type::uint64;
    const hid_t wanted = is_signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64;
    for (const auto bits : read_items<std::uint64_t>(*this, wanted, rows)) {
      append_bits(values, bits, sizeof bits);
    }
    return values;
  }
  if (is_float && bytes() < sizeof(double)) {
    values.type = bytes() == sizeof(float) ? Data::Type::float32 : Data::Type::float16;
  }
  values.numbers = read_items<double>(*this, H5T_NATIVE_DOUBLE, rows);
  return values;
}

}  // namespace leaklab::host::hdf5
