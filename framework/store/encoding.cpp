#include "store/encoding.hpp"

#include <leaklab/error.hpp>

#include <bit>
#include <cstring>

namespace leaklab::host {
namespace {

static_assert(std::endian::native == std::endian::little);

std::string encoded(const Setup& setup) {
  Encoder out;
  out.text(setup.label);
  out.count(setup.parameters.size());
  for (const auto& [key, value] : setup.parameters) {
    out.text(key);
    out.text(value);
  }
  return out.bytes();
}

std::shared_ptr<const Setup> shared_setup(const std::string& bytes, SetupPool& pool) {
  // Neighbouring cells share most, and the keys of a long sweep would double its memory.
  constexpr std::size_t most_pooled = 4096;
  if (pool.size() > most_pooled) pool.clear();
  auto& shared = pool[bytes];
  if (shared) return shared;
  Decoder in(bytes);
  Setup setup{in.text(), {}};
  for (std::uint64_t left = in.count(); left > 0; --left) {
    std::string key = in.text();
    setup.parameters.emplace_back(std::move(key), in.text());
  }
  setup.parameters.shrink_to_fit();
  return shared = std::make_shared<const Setup>(std::move(setup));
}

}  // namespace

void Encoder::count(std::uint64_t number) {
  bytes_.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

void Encoder::real(double number) { count(std::bit_cast<std::uint64_t>(number)); }

void Encoder::text(std::string_view bytes) {
  count(bytes.size());
  bytes_ += bytes;
}

void Encoder::texts(const std::vector<std::string>& list) {
  count(list.size());
  for (const std::string& item : list) text(item);
}

void Encoder::cell(const CellResult& cell) {
  for (const std::string* part : {&cell.id, &cell.inputs, &cell.plugins}) text(*part);
  for (const auto& setup : {cell.source, cell.mechanism, cell.method}) text(encoded(*setup));
  count(cell.samples);
  count(cell.repeat);
  count(cell.rows.size());
  for (const Row& row : cell.rows) {
    for (const std::string* part : {&row.name, &row.unit, &row.message}) text(*part);
    for (const double part : {row.value, row.low, row.high, row.truth, row.seconds}) real(part);
    count(static_cast<std::uint64_t>(row.interval));
    count(static_cast<std::uint64_t>(row.status));
  }
  count(cell.curves.size());
  for (const Curve& curve : cell.curves) {
    for (const std::string* part : {&curve.name, &curve.x_label, &curve.y_label}) text(*part);
    count(curve.x.size());
    for (std::size_t i = 0; i < curve.x.size(); ++i) {
      real(curve.x[i]);
      real(curve.y[i]);
    }
  }
}

std::string_view Decoder::take(std::size_t length) {
  if (length > rest_.size()) throw BadInput("the data end early");
  const std::string_view taken = rest_.substr(0, length);
  rest_.remove_prefix(length);
  return taken;
}

std::uint64_t Decoder::count() {
  std::uint64_t number = 0;
  std::memcpy(&number, take(sizeof(number)).data(), sizeof(number));
  return number;
}

double Decoder::real() { return std::bit_cast<double>(count()); }

std::string Decoder::text() { return std::string(take(count())); }

std::vector<std::string> Decoder::texts() {
  std::vector<std::string> list;
  for (std::uint64_t left = count(); left > 0; --left) list.push_back(text());
  return list;
}

CellResult Decoder::cell(SetupPool& pool) {
  CellResult cell;
  for (std::string* part : {&cell.id, &cell.inputs, &cell.plugins}) *part = text();
  for (auto* setup : {&cell.source, &cell.mechanism, &cell.method}) {
    *setup = shared_setup(text(), pool);
  }
  cell.samples = count();
  cell.repeat = count();
  for (std::uint64_t left = count(); left > 0; --left) {
    Row& row = cell.rows.emplace_back();
    for (std::string* part : {&row.name, &row.unit, &row.message}) *part = text();
    for (double* part : {&row.value, &row.low, &row.high, &row.truth, &row.seconds}) *part = real();
    row.interval = static_cast<Interval>(count() % 3);
    row.status = static_cast<Status>(count() % 3);
  }
  for (std::uint64_t left = count(); left > 0; --left) {
    Curve& curve = cell.curves.emplace_back();
    for (std::string* part : {&curve.name, &curve.x_label, &curve.y_label}) *part = text();
    for (std::uint64_t points = count(); points > 0; --points) {
      curve.x.push_back(real());
      curve.y.push_back(real());
    }
  }
  return cell;
}

}  // namespace leaklab::host
