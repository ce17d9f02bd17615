#include "store/encoding.hpp"

#include <leaklab/error.hpp>

#include <bit>
#include <cstring>

#include "store/store.hpp"

namespace leaklab::host {
namespace {

static_assert(std::endian::native == std::endian::little);

// A cell of version 1 starts with the length of its id, which is never near this.
constexpr std::uint64_t version_two = 0xFFFF'FFFF'0000'0002;

template <class Enum>
Enum take_enum(Decoder& in, Enum last) {
  const std::uint64_t number = in.count();
  if (number > static_cast<std::uint64_t>(last)) throw BadInput("the data hold an unknown code");
  return static_cast<Enum>(number);
}

void put_evidence(Encoder& out, const Evidence& evidence) {
  out.count(static_cast<std::uint64_t>(evidence.kind));
  out.real(evidence.confidence);
  out.count(static_cast<std::uint64_t>(evidence.basis));
  out.count(static_cast<std::uint64_t>(evidence.law));
  out.text(evidence.about);
  out.count(static_cast<std::uint64_t>(evidence.unit));
}

Evidence take_evidence(Decoder& in) {
  return {take_enum(in, Evidence::Kind::exact),
          in.real(),
          take_enum(in, Evidence::Basis::finite_sample),
          take_enum(in, Evidence::Law::population),
          in.text(),
          take_enum(in, Evidence::Unit::window)};
}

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

void Encoder::figure(const Estimate& figure) {
  for (const double part : {figure.value, figure.low, figure.high}) real(part);
  count(static_cast<std::uint64_t>(figure.interval));
  put_evidence(*this, figure.evidence);
}

void Encoder::row(const Row& row) {
  for (const std::string* part : {&row.name, &row.unit, &row.message}) text(*part);
  for (const double part : {row.value, row.low, row.high, row.truth, row.seconds}) real(part);
  count(static_cast<std::uint64_t>(row.interval));
  count(static_cast<std::uint64_t>(row.status));
  put_evidence(*this, row.evidence);
}

void Encoder::cell(const CellResult& cell) {
  count(version_two);
  for (const std::string* part : {&cell.id, &cell.inputs, &cell.plugins}) text(*part);
  for (const auto& setup : {cell.source, cell.mechanism, cell.method}) text(encoded(*setup));
  count(cell.samples);
  count(cell.repeat);
  count(cell.rows.size());
  for (const Row& one : cell.rows) row(one);
  count(cell.curves.size());
  for (const Curve& curve : cell.curves) {
    for (const std::string* part : {&curve.name, &curve.x_label, &curve.y_label}) text(*part);
    count(curve.x.size());
    for (std::size_t i = 0; i < curve.x.size(); ++i) {
      real(curve.x[i]);
      real(curve.y[i]);
    }
  }
  count(cell.tuned ? 1 : 0);
  if (!cell.tuned) return;
  count(static_cast<std::uint64_t>(cell.tuned->budget.on));
  real(cell.tuned->budget.limit);
  count(static_cast<std::uint64_t>(cell.tuned->verdict));
  figure(cell.tuned->confirmed);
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

Estimate Decoder::figure() {
  return {
      real(), real(), real(), take_enum(*this, Interval::bound), Side::none, take_evidence(*this)};
}

Row Decoder::row_without_evidence() {
  Row row;
  for (std::string* part : {&row.name, &row.unit, &row.message}) *part = text();
  for (double* part : {&row.value, &row.low, &row.high, &row.truth, &row.seconds}) *part = real();
  row.interval = take_enum(*this, Interval::bound);
  row.status = take_enum(*this, Status::failed);
  return row;
}

Row Decoder::row() {
  Row row = row_without_evidence();
  row.evidence = take_evidence(*this);
  return row;
}

CellResult Decoder::cell(SetupPool& pool) {
  const bool first_version = Decoder(rest_).count() != version_two;
  if (!first_version) count();
  CellResult cell;
  for (std::string* part : {&cell.id, &cell.inputs, &cell.plugins}) *part = text();
  for (auto* setup : {&cell.source, &cell.mechanism, &cell.method}) {
    *setup = shared_setup(text(), pool);
  }
  cell.samples = count();
  cell.repeat = count();
  for (std::uint64_t left = count(); left > 0; --left) {
    cell.rows.push_back(first_version ? row_without_evidence() : row());
  }
  for (std::uint64_t left = count(); left > 0; --left) {
    Curve& curve = cell.curves.emplace_back();
    for (std::string* part : {&curve.name, &curve.x_label, &curve.y_label}) *part = text();
    for (std::uint64_t points = count(); points > 0; --points) {
      curve.x.push_back(real());
      curve.y.push_back(real());
    }
  }
  if (first_version) {
    add_version_one_evidence(cell);
  } else if (count() != 0) {
    cell.tuned = Tuned{{take_enum(*this, Budget::On::distortion), real()},
                       take_enum(*this, Verdict::not_met),
                       figure()};
  }
  return cell;
}

}  // namespace leaklab::host
