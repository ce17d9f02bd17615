#include "hdf5/hdf5.hpp"

#include <algorithm>
#include <array>

#include "hdf5/calls.hpp"

namespace leaklab::host::hdf5 {
namespace {

Node text_type(std::size_t size) {
  Node type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type.id(), size));
  checked(H5Tset_cset(type.id(), H5T_CSET_UTF8));
  if (size != H5T_VARIABLE) checked(H5Tset_strpad(type.id(), H5T_STR_NULLPAD));
  return type;
}

Node write_array(const Node& parent, const std::string& name, hid_t type, const void* values,
                 std::size_t rows, std::size_t width = 1) {
  constexpr std::size_t least_compressed_rows = 1000;
  constexpr std::size_t chunk_bytes = 1 << 19;
  const int rank = width == 1 ? 1 : 2;
  std::array<hsize_t, 2> shape{rows, width};
  const Node space(H5Screate_simple(rank, shape.data(), nullptr));
  const Node layout(H5Pcreate(H5P_DATASET_CREATE));
  if (rows > 0 && checked(H5Tis_variable_str(type)) == 0) {
    shape[0] = std::clamp<std::size_t>(chunk_bytes / (H5Tget_size(type) * width), 1, rows);
    checked(H5Pset_chunk(layout.id(), rank, shape.data()));
    if (rows >= least_compressed_rows) checked(H5Pset_deflate(layout.id(), 1));
    checked(H5Pset_fletcher32(layout.id()));  // damage is an error, not a wrong number
  }
  Node dataset(H5Dcreate2(parent.id(), name.c_str(), type, space.id(), H5P_DEFAULT, layout.id(),
                          H5P_DEFAULT));
  if (rows > 0) checked(H5Dwrite(dataset.id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  return dataset;
}

std::recursive_mutex library_mutex;

// Of the links in a group, those that lead to an object of this file.
herr_t note_link(hid_t /*group*/, const char* name, const H5L_info_t* link, void* names) noexcept {
  if (link->type == H5L_TYPE_HARD)
    static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

herr_t note_soft_link(hid_t group, const char* name, const H5L_info_t* link, void* links) noexcept {
  if (link->type != H5L_TYPE_SOFT) return 0;
  std::string path(link->u.val_size, '\0');
  if (H5Lget_val(group, name, path.data(), path.size(), H5P_DEFAULT) < 0) return 0;
  path.resize(std::min(path.find('\0'), path.size()));
  static_cast<std::map<std::string, std::string>*>(links)->emplace(name, path);
  return 0;
}

void write_attribute(const Node& owner, const std::string& name, hid_t type, const void* value) {
  const Node space(H5Screate(H5S_SCALAR));
  const Node attribute(
      H5Acreate2(owner.id(), name.c_str(), type, space.id(), H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(attribute.id(), type, value));
}

void read_attribute(const Node& owner, const std::string& name, hid_t type, void* value) {
  const Node attribute(H5Aopen(owner.id(), name.c_str(), H5P_DEFAULT));
  const Node space(H5Aget_space(attribute.id()));
  if (H5Sget_simple_extent_npoints(space.id()) != 1) throw std::runtime_error(name + " is a list");
  checked(H5Aread(attribute.id(), type, value));
}

}  // namespace

Turn::Turn() : lock_(library_mutex) {
  void* data = nullptr;
#ifndef H5_NO_DEPRECATED_SYMBOLS
  // A printer that was set by the old call can be fetched only by the old call.
  if (unsigned is_new = 1; H5Eauto_is_v2(H5E_DEFAULT, &is_new) >= 0 && is_new == 0) {
    H5E_auto1_t printer = nullptr;
    H5Eget_auto1(&printer, &data);
    restore_printer_ = [printer, data] { H5Eset_auto1(printer, data); };
    H5Eset_auto1(nullptr, nullptr);
    return;
  }
#endif
  H5E_auto2_t printer = nullptr;
  H5Eget_auto2(H5E_DEFAULT, &printer, &data);
  restore_printer_ = [printer, data] { H5Eset_auto2(H5E_DEFAULT, printer, data); };
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Node::Node(std::int64_t id)
    : id_(new std::int64_t(checked(id)), [](const std::int64_t* owned) {
        const Turn turn;
        H5Idec_ref(*owned);
        delete owned;
      }) {}

Node Node::create_in_memory(const Turn& /*turn*/) {
  const Node access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_fapl_core(access.id(), 1 << 20, false));
  // Readable by every HDF5 since 1.8, whichever version writes it.
  checked(H5Pset_libver_bounds(access.id(), H5F_LIBVER_EARLIEST, H5F_LIBVER_V18));
  return Node(H5Fcreate("leaklab results in memory", H5F_ACC_TRUNC, H5P_DEFAULT, access.id()));
}

Node Node::open_file(const std::filesystem::path& file, const Turn& /*turn*/) {
  const Node access(H5Pcreate(H5P_FILE_ACCESS));
  // A reader has no need of a lock, and Lustre and Cray file systems refuse one.
  checked(H5Pset_file_locking(access.id(), false, true));
  return Node(H5Fopen(file.c_str(), H5F_ACC_RDONLY, access.id()));
}

std::string Node::file_image() const {
  checked(H5Fflush(id(), H5F_SCOPE_GLOBAL));
  std::string image(checked(H5Fget_file_image(id(), nullptr, 0)), '\0');
  checked(H5Fget_file_image(id(), image.data(), image.size()));
  return image;
}

bool Node::has(const std::string& name) const {
  return checked(H5Lexists(id(), name.c_str(), H5P_DEFAULT)) > 0;
}

std::vector<std::string> Node::children() const {
  std::vector<std::string> names;
  checked(H5Literate(id(), H5_INDEX_CRT_ORDER, H5_ITER_INC, nullptr, note_link, &names));
  return names;
}

std::vector<std::string> Node::datasets(bool recursive) const {
  std::vector<std::string> names;
  if (recursive) {
    H5Lvisit(id(), H5_INDEX_NAME, H5_ITER_INC, note_link, &names);
  } else {
    H5Literate(id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, note_link, &names);
  }
  // A damaged object is left out, and keeps no other from being read.
  std::erase_if(names, [&](const std::string& name) {
    const hid_t object = H5Oopen(id(), name.c_str(), H5P_DEFAULT);
    return object < 0 || !Node(object).is_dataset();
  });
  return names;
}

std::map<std::string, std::string> Node::linked_datasets(bool recursive) const {
  std::map<std::string, std::string> links;
  if (recursive) {
    H5Lvisit(id(), H5_INDEX_NAME, H5_ITER_INC, note_soft_link, &links);
  } else {
    H5Literate(id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, note_soft_link, &links);
  }
  std::erase_if(links, [&](const auto& link) {
    try {
      return !open(link.first).is_dataset();
    } catch (const std::runtime_error&) {
      return true;  // it leads nowhere, or out of the file
    }
  });
  return links;
}

Node Node::open(const std::string& name) const {
  const Node access(H5Pcreate(H5P_LINK_ACCESS));
  const auto forbid = [](const char*, const char*, const char*, const char*, unsigned*, hid_t,
                         void*) { return herr_t{-1}; };
  checked(H5Pset_elink_cb(access.id(), forbid, nullptr));
  return Node(H5Oopen(id(), name.c_str(), access.id()));
}

Node Node::add_group(const std::string& name) const {
  const Node ordered(H5Pcreate(H5P_GROUP_CREATE));
  checked(H5Pset_link_creation_order(ordered.id(), H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  return Node(H5Gcreate2(id(), name.c_str(), H5P_DEFAULT, ordered.id(), H5P_DEFAULT));
}

Node Node::write(const std::string& name, std::span<const double> values, std::size_t width) const {
  return write_array(*this, name, H5T_NATIVE_DOUBLE, values.data(), values.size() / width, width);
}

void Node::write(const std::string& name, std::span<const std::int64_t> values) const {
  write_array(*this, name, H5T_NATIVE_INT64, values.data(), values.size());
}

void Node::write(const std::string& name, std::span<const std::string_view> values) const {
  // Padded text compresses and is quick, but one long message would pad every row.
  constexpr std::size_t most_padded_bytes = 32 << 20;
  constexpr std::size_t always_padded_width = 64;
  std::size_t width = 1;
  for (const std::string_view value : values) width = std::max(width, value.size());
  if (width <= always_padded_width || width * values.size() <= most_padded_bytes) {
    std::string padded(width * values.size(), '\0');
    for (std::size_t i = 0; i < values.size(); ++i) values[i].copy(&padded[i * width], width);
    write_array(*this, name, text_type(width).id(), padded.data(), values.size());
    return;
  }
  const std::vector<std::string> owned(values.begin(), values.end());
  std::vector<const char*> pointers(owned.size());
  std::ranges::transform(owned, pointers.begin(), [](const auto& text) { return text.c_str(); });
  write_array(*this, name, text_type(H5T_VARIABLE).id(), static_cast<const void*>(pointers.data()),
              pointers.size());
}

void Node::write_text(const std::string& name, const std::string& text) const {
  const Node space(H5Screate(H5S_SCALAR));
  const Node type = text_type(std::max<std::size_t>(text.size(), 1));
  const Node dataset(
      H5Dcreate2(id(), name.c_str(), type.id(), space.id(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Dwrite(dataset.id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, text.c_str()));
}

bool Node::has_attribute(const std::string& name) const {
  return checked(H5Aexists(id(), name.c_str())) > 0;
}

void Node::set_attribute(const std::string& name, std::int64_t number) const {
  write_attribute(*this, name, H5T_NATIVE_INT64, &number);
}

void Node::set_attribute(const std::string& name, const std::string& text) const {
  const char* pointer = text.c_str();
  write_attribute(*this, name, text_type(H5T_VARIABLE).id(), static_cast<const void*>(&pointer));
}

std::int64_t Node::integer_attribute(const std::string& name) const {
  std::int64_t number = 0;
  read_attribute(*this, name, H5T_NATIVE_INT64, &number);
  return number;
}

std::string Node::text_attribute(const std::string& name) const {
  char* text = nullptr;
  read_attribute(*this, name, text_type(H5T_VARIABLE).id(), static_cast<void*>(&text));
  return take_text(text);
}

std::string library_version() { return H5_VERS_INFO; }

}  // namespace leaklab::host::hdf5
