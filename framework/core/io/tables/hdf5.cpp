// HDF5 tables: a vector, a matrix, a vector of records, or a group of equally long vectors.
#include <fmt/format.h>
#include <hdf5.h>
#include <leaklab/error.hpp>

#include <array>
#include <cstring>

#include "tables/array.hpp"
#include "tables/messages.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

// Shares an identifier of any kind, and releases it.
class Id {
 public:
  explicit Id(hid_t id = H5I_INVALID_HID)
      : id_(new hid_t(id), [](const hid_t* held) {
          if (*held >= 0) H5Idec_ref(*held);
          delete held;
        }) {}
  operator hid_t() const { return *id_; }

 private:
  std::shared_ptr<hid_t> id_;
};

// Keeps the library from printing its own error stack.
class Quiet {
 public:
  Quiet() {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  ~Quiet() { H5Eset_auto2(H5E_DEFAULT, printer_, data_); }

 private:
  H5E_auto2_t printer_ = nullptr;
  void* data_ = nullptr;
};

struct Source {
  Id dataset;
  Id type;
  std::string member;  // of a record
  hsize_t column = 0;  // of a matrix
};

bool is_dataset(const Id& object) { return H5Iget_type(object) == H5I_DATASET; }

// Links to other files are left out: a table is one file, whose hash stands for it.
std::vector<std::string> datasets_in(const Id& group, bool recursive) {
  std::vector<std::string> names;
  const auto note = [](hid_t, const char* name, const H5L_info_t* link, void* list) noexcept {
    if (link->type == H5L_TYPE_HARD)
      static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  if (recursive) {
    H5Lvisit(group, H5_INDEX_NAME, H5_ITER_INC, note, &names);
  } else {
    H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &names);
  }
  std::erase_if(names, [&](const std::string& name) {
    return !is_dataset(Id(H5Oopen(group, name.c_str(), H5P_DEFAULT)));
  });
  return names;
}

std::vector<hsize_t> shape_of(const Id& dataset) {
  const Id space(H5Dget_space(dataset));
  std::vector<hsize_t> shape(
      static_cast<std::size_t>(std::max(H5Sget_simple_extent_ndims(space), 0)));
  H5Sget_simple_extent_dims(space, shape.data(), nullptr);
  return shape;
}

// Without a lock, which Lustre and Cray file systems refuse, and a reader has no need of.
Id open_to_read(const ByteInput& bytes) {
  if (bytes.path() == "-") return Id();
  const Id access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access, false, true);
  return Id(H5Fopen(bytes.path().c_str(), H5F_ACC_RDONLY, access));
}

class Hdf5Array : public Array {
 public:
  Hdf5Array(const ByteInput& bytes, const Format& format) : bytes_(&bytes) {
    const Quiet quiet;
    header.where = bytes.label();
    file_ = open_to_read(bytes);
    if (file_ < 0)
      refuse("it does not open as HDF5, which must be a whole file, not packed or piped");
    const std::vector<std::string> all = datasets_in(file_, true);
    choices_ = fmt::format("set {} to a group of columns or to {}", setting("dataset", "NAME"),
                           bytes.guarded() ? "a dataset" : "one of " + listed(all));
    if (!format.dataset && all.size() > 1 && all.size() != datasets_in(file_, false).size()) {
      refuse("it holds several tables; " + choices_);
    }
    const std::string name = format.dataset.value_or(all.size() == 1 ? all.front() : "/");
    const Id object = open_within_file(name);
    if (object < 0) {
      refuse(fmt::format("there is no dataset {}; {}",
                         format.dataset ? shown(name) : bytes.quoted(name), choices_));
    }
    if (is_dataset(object)) {
      add_dataset(object, name.substr(name.rfind('/') + 1));
    } else {
      add_group(object);
    }
  }

  std::vector<Block> read(const std::vector<std::size_t>& columns, std::size_t first,
                          std::size_t count) override {
    const Quiet quiet;
    std::vector<Block> blocks(columns.size(), {.type = Data::Type::text});
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const Source& source = sources_[columns[i]];
      const H5T_class_t kind = H5Tget_class(source.type);
      if (kind == H5T_INTEGER || kind == H5T_FLOAT) {
        blocks[i] = numbers(source, first, count);
      } else if (kind == H5T_STRING && H5Tis_variable_str(source.type) > 0) {
        blocks[i].texts = variable_texts(source, first, count);
      } else if ((kind == H5T_STRING || kind == H5T_ENUM) &&
                 H5Tget_size(source.type) <= max_cell_bytes) {
        blocks[i].texts = fixed_texts(source, first, count);
      } else {
        refuse(fmt::format("column {} holds neither numbers nor texts of up to {} MiB",
                           bytes_->quoted(header.names[columns[i]]), max_cell_bytes / mebibyte));
      }
    }
    return blocks;
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw BadInput(header.where + ": " + reason);
  }

  Id open_within_file(const std::string& name) const {
    const Id access(H5Pcreate(H5P_LINK_ACCESS));
    const auto forbid = [](const char*, const char*, const char*, const char*, unsigned*, hid_t,
                           void*) { return herr_t{-1}; };
    H5Pset_elink_cb(access, forbid, nullptr);
    return Id(H5Oopen(file_, name.c_str(), access));
  }

  void add_column(const std::string& name, Source source) {
    header.add(tidy(name));
    row_bytes += std::max(H5Tget_size(source.type), sizeof(double));
    sources_.push_back(std::move(source));
  }

  void add_dataset(const Id& dataset, const std::string& name) {
    const Id storage(H5Dget_create_plist(dataset));
    if (H5Pget_layout(storage) == H5D_VIRTUAL || H5Pget_external_count(storage) > 0) {
      refuse(fmt::format("dataset {} keeps its values in other files; copy them in",
                         bytes_->quoted(name)));
    }
    const std::vector<hsize_t> shape = shape_of(dataset);
    const Id type(H5Dget_type(dataset));
    const bool records = H5Tget_class(type) == H5T_COMPOUND;
    if (shape.empty() || shape.size() > (records ? 1 : 2)) {
      refuse(fmt::format("dataset {} is not a vector, a matrix or a vector of records",
                         bytes_->quoted(name)));
    }
    rows = shape[0];
    if (records) {
      add_members(dataset, type);
    } else if (shape.size() == 1) {
      add_column(name, {dataset, type, "", 0});
    } else {
      for (hsize_t column = 0; column < shape[1]; ++column)
        add_column("", {dataset, type, "", column});
    }
  }

  void add_members(const Id& dataset, const Id& type) {
    for (int i = 0; i < H5Tget_nmembers(type); ++i) {
      const auto index = static_cast<unsigned>(i);
      const std::unique_ptr<char, herr_t (*)(void*)> member(H5Tget_member_name(type, index),
                                                            &H5free_memory);
      if (!member) refuse("the file is damaged");
      add_column(member.get(), {dataset, Id(H5Tget_member_type(type, index)), member.get(), 0});
    }
  }

  void add_group(const Id& group) {
    for (const std::string& name : datasets_in(group, false)) {
      const Id dataset(H5Oopen(group, name.c_str(), H5P_DEFAULT));
      const std::vector<hsize_t> shape = shape_of(dataset);
      if (shape.empty()) continue;  // a single value, such as a setting
      if (shape.size() != 1 || (!sources_.empty() && shape[0] != rows)) {
        refuse("the datasets of the group are not equally long vectors; " + choices_);
      }
      add_dataset(dataset, name);
    }
    if (sources_.empty()) refuse("the group holds no columns; " + choices_);
  }

  void fetch(const Source& source, hid_t type, hsize_t first, hsize_t count, void* values) const {
    Id wanted(H5Tcopy(type));
    if (!source.member.empty()) {
      wanted = Id(H5Tcreate(H5T_COMPOUND, H5Tget_size(type)));
      H5Tinsert(wanted, source.member.c_str(), 0, type);
    }
    const std::array<hsize_t, 2> start = {first, source.column};
    const std::array<hsize_t, 2> extent = {count, 1};
    const Id stored(H5Dget_space(source.dataset));
    const Id loaded(H5Screate_simple(H5Sget_simple_extent_ndims(stored), extent.data(), nullptr));
    if (H5Sselect_hyperslab(stored, H5S_SELECT_SET, start.data(), nullptr, extent.data(), nullptr) <
            0 ||
        H5Dread(source.dataset, wanted, loaded, stored, H5P_DEFAULT, values) < 0) {
      refuse(
          "its values cannot be read: it is damaged, or packed with a filter that is not "
          "installed");
    }
  }

  Block numbers(const Source& source, std::size_t first, std::size_t count) const {
    Block block;
    const std::size_t size = H5Tget_size(source.type);
    if (H5Tget_class(source.type) == H5T_INTEGER && size == sizeof(std::uint64_t)) {
      const bool is_signed = H5Tget_sign(source.type) != H5T_SGN_NONE;
      block.type = is_signed ? Data::Type::int64 : Data::Type::uint64;
      block.wholes.resize(count);
      fetch(source, is_signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64, first, count,
            block.wholes.data());
      for (const std::uint64_t bits : block.wholes) {
        block.numbers.push_back(is_signed ? static_cast<double>(static_cast<std::int64_t>(bits))
                                          : static_cast<double>(bits));
      }
      return block;
    }
    if (H5Tget_class(source.type) == H5T_FLOAT && size < sizeof(double)) {
      block.type = size == sizeof(float) ? Data::Type::float32 : Data::Type::float16;
    }
    block.numbers.resize(count);
    fetch(source, H5T_NATIVE_DOUBLE, first, count, block.numbers.data());
    return block;
  }

  std::vector<std::string> variable_texts(const Source& source, std::size_t first,
                                          std::size_t count) const {
    std::vector<char*> pointers(count);
    const Id type(H5Tget_native_type(source.type, H5T_DIR_ASCEND));
    fetch(source, type, first, count, static_cast<void*>(pointers.data()));
    std::vector<std::string> texts;
    for (char* text : pointers) {
      texts.emplace_back(trimmed(text == nullptr ? "" : text));
      H5free_memory(text);
    }
    return texts;
  }

  // Strings of one length, or the names of an enumeration, which is how h5py stores booleans.
  std::vector<std::string> fixed_texts(const Source& source, std::size_t first,
                                       std::size_t count) const {
    const std::size_t size = H5Tget_size(source.type);
    const bool named = H5Tget_class(source.type) == H5T_ENUM;
    std::string items(size * count, '\0');
    fetch(source, source.type, first, count, items.data());
    std::vector<std::string> texts;
    for (std::size_t row = 0; row < count; ++row) {
      const char* item = items.data() + (row * size);
      std::array<char, 256> name{};
      if (named) H5Tenum_nameof(source.type, item, name.data(), name.size() - 1);
      texts.emplace_back(
          trimmed(named ? name.data() : std::string_view(item, strnlen(item, size))));
    }
    return texts;
  }

  const ByteInput* bytes_;
  Id file_;
  std::string choices_;
  std::vector<Source> sources_;
};

}  // namespace

std::unique_ptr<Array> open_hdf5(const ByteInput& bytes, const Format& format) {
  return std::make_unique<Hdf5Array>(bytes, format);
}

bool opens_as_hdf5(const ByteInput& bytes) {
  const Quiet quiet;
  return open_to_read(bytes) >= 0;
}

}  // namespace leaklab::tables
