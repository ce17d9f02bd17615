#include "record/review_page.hpp"

#include <fmt/format.h>

#include "text/text.hpp"

namespace leaklab::host {
namespace {

constexpr std::string_view review_style = R"(
body { max-width: 900px; margin: 0 auto; padding: 32px 20px; background: #f5f6f8; color: #1c2430;
  font: 15px/1.5 Helvetica, Arial, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0 0 8px; font-size: 28px; }
h2 { margin: 0 0 8px; font-size: 19px; }
section { margin-top: 16px; padding: 18px 22px; border: 1px solid #dfe3e9; border-radius: 6px;
  border-left: 6px solid var(--ink); background: white; break-inside: avoid; }
.anyone { --ink: #006b4f; --paper: #e0f4ed; }
.board { --ink: #8a5300; --paper: #fdf1dc; }
.owner { --ink: #a52714; --paper: #fce6e2; }
.mark { padding: 2px 10px; border-radius: 10px; background: var(--paper); color: var(--ink);
  font-size: 13px; font-weight: bold; white-space: nowrap; }
section > .mark { float: right; margin-left: 12px; }
.lead { margin: 8px 0; font-size: 17px; font-weight: bold; }
.note, figcaption { margin: 4px 0; color: #586272; font-size: 13px; }
ul { margin: 4px 0; padding-left: 20px; }
table { margin: 8px 0; border-collapse: collapse; font-size: 14px; }
th, td { padding: 4px 18px 4px 0; border-bottom: 1px solid #dfe3e9; text-align: left;
  vertical-align: top; }
th { color: #586272; overflow-wrap: normal; }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
summary { margin-top: 8px; font-weight: bold; cursor: pointer; }
figure { margin: 12px 0; }
svg { max-width: 100%; height: auto; font-size: 13px; }
#only:checked ~ .board, #only:checked ~ .owner { display: none; }
@media print { body { background: white; } #only, label { display: none; } }
)";

constexpr std::array audience_classes{"anyone", "board", "owner"};
constexpr std::array audience_marks{"May be shared", "Keep private", "Keep private: names rows"};
constexpr std::array audience_meanings{
    "tells nothing of the real rows that the release does not.",
    "was computed from the real rows, and no budget covers it. It is for the review board.",
    "points at single people. It is for those who may see the real table."};

std::string mark_of(std::size_t audience) {
  return fmt::format(R"(<span class="mark {}">{}</span>)", audience_classes.at(audience),
                     audience_marks.at(audience));
}

std::string hash_text(const ReviewRecord::File& file) {
  if (file.hash.empty()) return "none: it came through a pipe";
  return file.hash + (file.in_memory ? " (of the table in memory)" : "");
}

constexpr auto how_to_check = "Hashes are BLAKE2b of 128 bits: check a file with b2sum -l 128 FILE";

}  // namespace

std::string html_text(std::string_view text) {
  std::string escaped = terminal_text(text);
  for (const auto& [from, to] :
       {std::pair("&", "&amp;"), std::pair("<", "&lt;"), std::pair(">", "&gt;"),
        std::pair("\"", "&quot;"), std::pair("‹", "“"), std::pair("›", "”")}) {
    replace_all(escaped, from, to);
  }
  return escaped;
}

ReviewPage::ReviewPage(const std::string& title, const ReviewRecord& record) : record_(record) {
  html_ = fmt::format(
      R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title><style>{1}</style></head><body>
<h1>{0}</h1>
<input type="checkbox" id="only"> <label for="only">Show only what may be shared, to print it</label>
<section class="board"><h2>This file as a whole is private</h2>
<p>Hidden parts stay in the file, so share a print and never the file. Each part has a mark:</p>
)",
      html_text(title), review_style);
  for (std::size_t audience = 0; audience < audience_marks.size(); ++audience) {
    html_ += fmt::format("<div>{} {}</div>\n", mark_of(audience), audience_meanings.at(audience));
  }
}

void ReviewPage::part(const std::string& title, Audience audience) {
  const auto place = static_cast<std::size_t>(audience);
  html_ += fmt::format("</section>\n<section class=\"{}\">{}<h2>{}</h2>\n",
                       audience_classes.at(place), mark_of(place), html_text(title));
}

void ReviewPage::lead(const std::string& sentence) {
  html_ += "<p class=\"lead\">" + html_text(sentence) + "</p>\n";
}

void ReviewPage::list(const std::vector<std::string>& items) {
  html_ += "<ul>\n";
  for (const std::string& item : items) html_ += "<li>" + html_text(item) + "</li>\n";
  html_ += "</ul>\n";
}

void ReviewPage::facts(const Fields& fields) {
  html_ += "<table>\n";
  for (const auto& [name, text] : fields)
    html_ += fmt::format("<tr><th>{}</th><td>{}</td></tr>\n", html_text(name), html_text(text));
  html_ += "</table>\n";
}

void ReviewPage::table(const Table& table) {
  const auto add_row = [&](const std::vector<Table::Item>& row, std::string_view tag) {
    html_ += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      html_ +=
          fmt::format("<{0}{1}>{2}</{0}>", tag, i < table.key_columns ? "" : " class=\"number\"",
                      html_text(row[i].text));
    }
    html_ += "</tr>\n";
  };
  html_ += "<table>\n";
  if (!table.rows.empty()) add_row({table.header.begin(), table.header.end()}, "th");
  for (const auto& row : table.rows) add_row(row, "td");
  html_ += "</table>\n";
  for (const std::string& note : table.notes)
    html_ += "<p class=\"note\">" + html_text(note) + "</p>\n";
}

void ReviewPage::folded_table(const Table& table) {
  html_ += "<details><summary>" + html_text(table.title) + "</summary>\n";
  this->table(table);
  html_ += "</details>\n";
}

void ReviewPage::plot(const std::string& svg, const std::string& caption) {
  if (svg.empty()) return;
  html_ += "<figure>" + svg + "<figcaption>" + html_text(caption) + "</figcaption></figure>\n";
}

void ReviewPage::what_was_released(Fields more) {
  part("What was released", Audience::anyone);
  Fields all{{"Date", record_.date}, {"Made with", "leaklab " LEAKLAB_VERSION}};
  for (const ReviewRecord::File& file : record_.files) {
    if (!file.is_release) continue;
    // Its folders may tell who holds the real table.
    all.emplace_back("File", std::filesystem::path(file.name).filename().string());
    all.emplace_back("Hash", hash_text(file));
  }
  std::ranges::move(more, std::back_inserter(all));
  facts(all);
  table({.notes = {how_to_check}});
}

std::string ReviewPage::finish(const Messages& warnings) {
  part("Warnings", Audience::board);
  std::vector<std::string> texts;
  texts.reserve(warnings.size());
  for (const Message& warning : warnings) texts.push_back(warning.text);
  list(texts.empty() ? std::vector<std::string>{"There were none."} : texts);
  part("Other files", Audience::board);
  Table inputs{"", {"role", "name", "hash"}, 3};
  for (const ReviewRecord::File& file : record_.files) {
    if (!file.is_release) inputs.rows.push_back({file.role, file.name, hash_text(file)});
  }
  inputs.note("A hash lets someone who has all but a few cells of a file test guesses at those");
  table(inputs);
  return std::move(html_) + "</section>\n</body></html>\n";
}

}  // namespace leaklab::host
