#include "release/saved_fit.hpp"

#include <unordered_map>
#include <unordered_set>

#include "store/encoding.hpp"
#include "system/files.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

constexpr std::string_view format_name = "leaklab fit ";
constexpr int latest_version = 3;
constexpr std::size_t line_size = format_name.size() + 2;
constexpr std::size_t checksum_size = 32;

void require_sound(bool sound) { need(sound, "this fit is damaged"); }

std::string first_line(int version) { return fmt::format("{}{}\n", format_name, version); }

// It covers the first line, or one changed byte would make this a fit of version 1, with no record.
std::string checksum_of(std::string_view body, int version) {
  return version == 1 ? digest(body) : digest(first_line(version).append(body));
}

struct Verified {
  int version = 1;
  std::string recipe{};
  std::string_view body{};  // what follows that
};

Verified verified(std::string_view bytes) {
  need(bytes.starts_with(format_name), "this is no fit saved by leaklab");
  Verified fit;
  while (fit.version <= latest_version && !bytes.starts_with(first_line(fit.version)))
    ++fit.version;
  need(fit.version <= latest_version, "this fit needs a newer leaklab");
  bytes.remove_prefix(line_size);
  fit.body = bytes.substr(std::min(checksum_size, bytes.size()));
  require_sound(checksum_of(fit.body, fit.version) == bytes.substr(0, checksum_size));
  if (fit.version < 3) return fit;
  fit.recipe = Decoder(fit.body).text();
  fit.body.remove_prefix(sizeof(std::uint64_t) + fit.recipe.size());
  return fit;
}

std::string sealed(const std::string& recipe, std::string_view rest) {
  Encoder out;
  out.text(recipe);
  const std::string body = out.bytes() + std::string(rest);
  return first_line(latest_version) + checksum_of(body, latest_version) + body;
}

template <class Read>
auto naming(const FitFile& file, const Read& read) {
  try {
    return read(verified(file.bytes));
  } catch (const BadInput& error) {
    throw BadInput(file.name + ": " + error.what());
  }
}

void write_record(Encoder& out, const FitRecord& record) {
  record.table.encode(out);
  out.text(record.trial);
  const Findings& found = record.findings;
  out.count(found.checks.size());
  for (const Check& check : found.checks) {
    out.count(check.on == Check::On::unseen_rows ? 1 : 0);
    out.count(check.rows);
    out.figure(check.figure);
    out.count(check.tail.size());
    for (const Metric& metric : check.tail) out.row({metric});
    out.texts(check.warnings);
  }
  out.text(found.unchecked);
  out.count(found.distortion ? 1 : 0);
  if (found.distortion) out.figure(*found.distortion);
}

FitRecord read_record(Decoder& in) {
  FitRecord record{TableSketch(in), in.text(), {}};
  Findings& found = record.findings;
  for (std::uint64_t checks = in.count(); checks > 0; --checks) {
    Check check{in.count() != 0 ? Check::On::unseen_rows : Check::On::all_rows, in.count(),
                in.figure()};
    for (std::uint64_t metrics = in.count(); metrics > 0; --metrics) {
      const Row row = in.row();
      check.tail.push_back(row);
    }
    check.warnings = in.texts();
    found.checks.push_back(std::move(check));
  }
  found.unchecked = in.text();
  if (in.count() != 0) found.distortion = in.figure();
  return record;
}

// Gives `read` what follows the identity, and the version.
template <class Read>
void read_fit(const FitFile& file, const Entry& entry, const Read& read) {
  naming(file, [&](const Verified& fit) {
    Decoder in(fit.body);
    const std::string identity = in.text();
    need(identity == entry.identity,
         "the fit is of " + identity + ", but the spec has " + entry.identity);
    read(in, fit.version);
  });
}

// Of columns or categories. A frame would end one at a zero byte.
std::vector<std::string> read_names(Decoder& in) {
  std::vector<std::string> names = in.texts();
  std::unordered_set<std::string_view> seen;
  for (const std::string& name : names) {
    require_sound(name.find('\0') == std::string::npos && seen.insert(name).second);
  }
  return names;
}

// Categories that the fit never saw get codes after those that it did.
void add_recoded(Frame& frame, const ColumnView& column, std::vector<std::string> levels) {
  std::unordered_map<std::string, std::size_t> codes;
  for (const std::string& level : levels) codes.try_emplace(level, codes.size());
  std::vector<double> recoded;
  for (const std::string& level : column.levels()) {
    const auto [code, added] = codes.try_emplace(level, levels.size());
    if (added) levels.push_back(level);
    recoded.push_back(static_cast<double>(code->second));
  }
  const auto values =
      frame.builder().add_categorical(column.name(), column.values().size(), levels);
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = recoded[column.code(row)];
}

// The marks that the fit saw come first, and then those of the gaps that pass it.
Frame as_at_the_fit(FrameView data, Decoder& in) {
  const std::vector<std::string> names = read_names(in);
  const auto is_mark = [](const std::string& name) { return name.ends_with(LEAKLAB_GAP_MARK); };
  require_sound(!names.empty() && !is_mark(names.front()) &&
                std::ranges::is_partitioned(names, std::not_fn(is_mark)));
  const std::vector plain(names.begin(), std::ranges::find_if(names, is_mark));
  const std::vector<std::string> found = columns::without_marks(data).view().names();
  Frame frame;
  for (const std::string& name : names) {
    const bool categorical = in.count() != 0;
    if (is_mark(name)) {
      require_sound(categorical && read_names(in).size() == 2);
      const std::string marked = name.substr(0, name.rfind(LEAKLAB_GAP_MARK));
      columns::add_mark(frame, marked, columns::marked_rows(data, marked));
      continue;
    }
    const std::size_t column = data.find(name).value_or(data.columns());
    need(column < data.columns() && found.size() == plain.size(),
         "the fit is for the columns {}, but the data are {}", joined(plain), joined(found));
    need(data[column].categorical() == categorical,
         R"(column "{}" was {} at the fit; set that in the source's "types")", name,
         categorical ? "categorical" : "numeric");
    if (categorical) {
      add_recoded(frame, data[column], read_names(in));
    } else {
      frame.borrow(data[column]);
    }
  }
  for (const ColumnView mark : data.slice_columns(found.size(), data.columns() - found.size())) {
    if (std::ranges::count(names, mark.name()) == 0) frame.borrow(mark);
  }
  return frame;
}

}  // namespace

FitFile::FitFile(const std::filesystem::path& file) : name(file), bytes(read_file(file)) {}

bool can_be_saved(const Mechanism& mechanism) {
  return mechanism.has(LEAKLAB_ABILITY_STATE) || !mechanism.has(LEAKLAB_ABILITY_FIT);
}

std::string encode_fit(const Entry& entry, const Fitted& fitted, Context& context,
                       const std::optional<FitRecord>& record) {
  const Mechanism& mechanism = fitted.mechanism;
  const bool has_state = mechanism.has(LEAKLAB_ABILITY_STATE);
  need(can_be_saved(mechanism), "mechanism \"" + entry.label + "\" cannot save its fit");
  Encoder out;
  out.text(entry.identity);
  out.real(fitted.tuned ? fitted.tuned->real() : unknown);
  const bool saw_marks = mechanism.gap_treatment(context) == GapTreatment::marked;
  const Frame seen =
      saw_marks ? side_by_side(fitted.judged.data, {}) : columns::without_marks(fitted.judged.data);
  out.texts(seen.view().names());
  for (const ColumnView column : seen) {
    out.count(column.categorical() ? 1 : 0);
    if (column.categorical()) out.texts(column.levels());
  }
  out.text(has_state ? mechanism.save(context) : "");
  out.count(record ? 1 : 0);
  if (record) write_record(out, *record);
  return sealed("", out.bytes());
}

std::string with_recipe(const std::string& fit, const std::string& recipe) {
  return sealed(recipe, verified(fit).body);
}

bool has_recipe(const FitFile& file) {
  return naming(file, [](const Verified& fit) { return !fit.recipe.empty(); });
}

std::string recipe_in(const FitFile& file) {
  return naming(file, [](const Verified& fit) {
    need(
        !fit.recipe.empty(),
        "this fit is of an earlier leaklab, and does not hold its mechanism's settings; give it to "
        "`release` with its spec as ‹load_fit›, and save it again by ‹save_fit›");
    return fit.recipe;
  });
}

std::vector<FitColumn> columns_in(const FitFile& file, const Entry& entry) {
  std::vector<FitColumn> found;
  read_fit(file, entry, [&](Decoder& in, int) {
    in.real();
    for (const std::string& name : read_names(in)) {
      const bool categorical = in.count() != 0;
      const std::size_t levels = categorical ? read_names(in).size() : 0;
      if (!name.ends_with(LEAKLAB_GAP_MARK)) found.push_back({name, categorical, levels});
    }
  });
  return found;
}

void require_fit_of(const FitFile& file, const Entry& entry) {
  read_fit(file, entry, [](Decoder&, int) {});
}

std::set<std::string> gaps_known_to(const FitFile& file, const Entry& entry) {
  std::set<std::string> known;
  read_fit(file, entry, [&](Decoder& in, int) {
    in.real();
    for (const std::string& name : read_names(in)) {
      if (in.count() == 0 || std::ranges::count(read_names(in), LEAKLAB_GAP) == 0) continue;
      known.insert(name.ends_with(LEAKLAB_GAP_MARK) ? name.substr(0, name.rfind(LEAKLAB_GAP_MARK))
                                                    : name);
    }
  });
  return known;
}

LoadedFit load_fit(const FitFile& file, const Entry& entry, const LoadedSource& source,
                   Context& context) {
  LoadedFit loaded;
  read_fit(file, entry, [&](Decoder& in, int version) {
    const Sample& all = *source.population();
    Fitted& fitted = loaded.fitted;
    const double tuned = in.real();
    require_sound(entry.tuning ? std::isfinite(tuned) : std::isnan(tuned));
    if (entry.tuning) fitted.tuned = tuned;
    fitted.judged = {side_by_side(all.secret, {}), as_at_the_fit(all.data, in),
                     side_by_side(all.target, {})};
    const bool has_marks = fitted.judged.data[fitted.judged.data.columns() - 1].marks_gaps();
    fitted.mechanism = assemble(entry, source, all.target, fitted.tuned, context, has_marks);
    fitted.learns = entry.tuning || fitted.mechanism.has(LEAKLAB_ABILITY_FIT);
    fitted.mechanism.prepare(fitted.judged.data, context);
    const std::string state = in.text();
    if (fitted.mechanism.has(LEAKLAB_ABILITY_STATE)) fitted.mechanism.load(state, context);
    if (version > 1 && in.count() != 0) loaded.record = read_record(in);
  });
  return loaded;
}

}  // namespace leaklab::host
