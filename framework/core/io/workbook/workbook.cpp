#include "workbook/workbook.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <filesystem>
#include <map>

#include "tables/collector.hpp"
#include "tables/dates.hpp"
#include "tables/messages.hpp"
#include "tables/numbers.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

using Shows = Workbook::Shows;

struct Link {
  std::string id;
  std::string role;  // such as "styles"
  std::string file;
};

// The files that one of the archive refers to, or with no name the archive itself.
std::vector<Link> links_of(Zip& zip, const std::filesystem::path& file) {
  const std::filesystem::path folder = file.parent_path();
  XmlElements elements(zip, folder / "_rels" / (file.filename().string() + ".rels"),
                       "Relationship");
  std::vector<Link> links;
  while (const XmlNode link = elements.next()) {
    const std::string_view type = link.attribute("Type");
    links.push_back({std::string(link.attribute("Id")),
                     std::string(type.substr(type.rfind('/') + 1)),
                     (folder / link.attribute("Target")).lexically_normal().relative_path()});
  }
  return links;
}

std::string file_for(const std::vector<Link>& links, std::string_view role) {
  const auto found = std::ranges::find(links, role, &Link::role);
  return found == links.end() ? "" : found->file;
}

// Control characters, and an underscore that would start such a code, are written as _x000D_.
std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t start = text.find("_x"); start != std::string_view::npos;
       start = text.find("_x")) {
    const std::string_view code = text.substr(start, 7);
    unsigned letter = 0;
    const bool coded = code.size() == 7 && code.back() == '_' &&
                       std::from_chars(&code[2], &code[6], letter, 16).ptr == &code[6] &&
                       letter < 0x80;
    plain.append(text.substr(0, start)).push_back(coded ? static_cast<char>(letter) : '_');
    text.remove_prefix(start + (coded ? code.size() : 1));
  }
  return plain.append(text);
}

// A text in several fonts is several runs. A guide to its pronunciation is no part of it.
std::string rich_text(XmlNode item) {
  std::string text(item.child("t").text());
  for (XmlNode run = item.child("r"); run; run = run.next("r")) text += run.child("t").text();
  return unescaped(text);
}

Shows built_in_format(unsigned id) {
  if (id == 46) return Shows::duration;
  const bool moment = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || id == 45 || id == 47 ||
                      (id >= 50 && id <= 58) || (id >= 71 && id <= 81);
  return moment ? Shows::moment : Shows::number;
}

// By its first section, without literal text, colours and locales.
Shows custom_format(std::string_view format) {
  const std::string code = ascii_lower(format);
  Shows shows = Shows::number;
  for (std::size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
    const char letter = code[at];
    if (letter == '\\' || letter == '_' || letter == '*') ++at;
    if (std::string_view("dmyhs").find(letter) != std::string_view::npos) shows = Shows::moment;
    if (letter != '"' && letter != '[') continue;
    const std::size_t end = std::min(code.find(letter == '"' ? '"' : ']', at + 1), code.size());
    if (letter == '[' && code.find_first_not_of("hms", at + 1) == end) return Shows::duration;
    at = end;
  }
  return shows;
}

}  // namespace

Workbook::Workbook(host::Descriptor file, const std::string& label) : zip_(std::move(file), label) {
  const std::string book = file_for(links_of(zip_, ""), "officeDocument");
  need(book.ends_with(".xml"),
       "{}: it is a zip archive, as .ods and .npz files are, and no .xlsx workbook or a damaged "
       "one; unpack it or "
       "save it as CSV",
       label);
  const std::vector<Link> links = links_of(zip_, book);
  for (XmlElements elements(zip_, book, "sheet"); const XmlNode sheet = elements.next();) {
    const auto link = std::ranges::find(links, sheet.attribute("id"), &Link::id);
    if (link == links.end() || link->role != "worksheet") continue;
    sheets_.push_back({unescaped(sheet.attribute("name")), link->file});
  }
  need(!sheets_.empty(), "{}: it has no sheet, and so is no .xlsx workbook with a table", label);
  for (XmlElements elements(zip_, book, "workbookPr"); const XmlNode facts = elements.next();) {
    const std::string_view later = facts.attribute("date1904");
    from_1904_ = from_1904_ || later == "1" || later == "true";
  }
  for (const char* role : {"styles", "sharedStrings"}) {
    const std::string part = file_for(links, role);
    if (!part.empty() && !zip_.open(part)) zip_.refuse();
  }
  read_styles(file_for(links, "styles"));
  read_strings(file_for(links, "sharedStrings"), label);
}

void Workbook::read_styles(const std::string& file) {
  const auto id_of = [](XmlNode node) {
    unsigned id = 0;
    return host::parses(node.attribute("numFmtId"), id) ? id : 0;
  };
  std::map<unsigned, Shows> custom;
  for (XmlElements elements(zip_, file, "numFmts"); const XmlNode all = elements.next();) {
    for (XmlNode format = all.child("numFmt"); format; format = format.next("numFmt")) {
      custom[id_of(format)] = custom_format(format.attribute("formatCode"));
    }
  }
  for (XmlElements elements(zip_, file, "cellXfs"); const XmlNode all = elements.next();) {
    for (XmlNode style = all.child("xf"); style; style = style.next("xf")) {
      const auto found = custom.find(id_of(style));
      styles_.push_back(found == custom.end() ? built_in_format(id_of(style)) : found->second);
    }
  }
}

void Workbook::read_strings(const std::string& file, const std::string& label) {
  const std::size_t limit = table_memory();
  std::size_t bytes = 0;
  for (XmlElements elements(zip_, file, "si"); const XmlNode item = elements.next();) {
    bytes += sizeof(std::string) + strings_.emplace_back(rich_text(item)).size();
    need(bytes <= limit,
         "{}: its texts need more than the limit of {} MiB (half the memory at hand)", label,
         limit / mebibyte);
  }
}

// To the millisecond, which is all that a spreadsheet keeps.
std::string Workbook::moment_text(double serial) const {
  constexpr std::int64_t a_day = 86'400'000;
  const std::int64_t ticks = std::llround(serial * a_day);
  if (ticks < a_day) return iso_time(ticks, a_day, false).substr(std::size("1970-01-01"));
  // Counted from 1900, the days include a 29 February that there never was.
  const std::int64_t day_of_1970 = from_1904_ ? 24'107 : serial < 60 ? 25'568 : 25'569;
  return iso_time(ticks - (day_of_1970 * a_day), a_day, ticks % a_day == 0);
}

std::string Workbook::text_of(XmlNode cell, char decimal) const {
  constexpr double year_10000 = 2'958'466;
  const std::string_view type = cell.attribute("t");
  if (type == "inlineStr") return rich_text(cell.child("is"));
  const std::string_view saved = cell.child("v").text();
  if (saved.empty()) return "";
  if (type == "b") return saved == "0" || saved == "false" ? "false" : "true";
  std::size_t index = 0;
  if (type == "s") {
    if (!host::parses(trimmed(saved), index) || index >= strings_.size()) zip_.refuse();
    return strings_[index];
  }
  double value = plain_number_or_nan(saved, '.');
  if ((!type.empty() && type != "n") || std::isnan(value)) return unescaped(saved);
  const bool styled = host::parses(cell.attribute("s"), index) && index < styles_.size();
  const Shows shows = styled ? styles_[index] : Shows::number;
  if (shows == Shows::moment && value >= 0 && value < year_10000) return moment_text(value);
  if (shows == Shows::duration) {
    value = std::round(value * seconds_a_day * 1000) / 1000;
  } else if (saved.find_first_of(".eE") == std::string_view::npos) {
    return std::string(saved);
  }
  std::string text = fmt::format("{}", value);  // Excel saves 1.1 as 1.1000000000000001
  std::ranges::replace(text, '.', decimal);
  return text;
}

}  // namespace leaklab::tables
