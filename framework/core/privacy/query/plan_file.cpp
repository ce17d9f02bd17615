// Reads a plan from TOML. Its keys are the flags of `query`.
#include <fmt/format.h>

#include "query/job.hpp"
#include "query/plan.hpp"
#include "spec/document.hpp"
#include "tables/text_input.hpp"
#include "text/nearest.hpp"
#include "text/text.hpp"
#include "text/values.hpp"

namespace leaklab::query {
namespace {

using host::Node;
using Type = Value::Type;

constexpr std::array format_keys{"delimiter", "decimal", "header",  "encoding", "skip",   "dates",
                                 "dataset",   "sheet",   "comment", "na",       "read_as"};

void expect(const Node& node, bool holds, const std::string& allowed) {
  node.need(holds, fmt::format("\"{}\" must be {}", node.key, allowed));
}

// One value stands for a list of one.
std::span<const Node> items_in(const Node& node) {
  return node.is(Type::list) ? std::span(node.children) : std::span(&node, 1);
}

std::string text_in(const Node& node) {
  expect(node, node.is(Type::text), "a text in quotes");
  return node.scalar.text();
}

std::string column_in(const Node& node) {
  expect(node, node.is(Type::text) || node.is(Type::integer), "the name of a column");
  return host::to_display(node.scalar);
}

double number_in(const Node& node) {
  expect(node, node.scalar.is_number() && !std::isnan(node.scalar.real()), "a number");
  return node.scalar.real();
}

std::vector<double> numbers_in(const Node& node) {
  expect(node, !items_in(node).empty(), "a list of numbers");
  std::vector<double> numbers;
  for (const Node& item : items_in(node)) numbers.push_back(number_in(item));
  return numbers;
}

// In quotes, it keeps more digits than a double has.
Amount amount_in(const Node& node) {
  expect(node, node.scalar.is_number() || node.is(Type::text), "a number above 0");
  try {
    return Amount::parse(host::to_display(node.scalar));
  } catch (const BadInput& error) {
    node.refuse(fmt::format("\"{}\" {}", node.key, error.what()));
  }
}

std::vector<std::string> groups_in(const Node& list) {
  expect(list, list.is(Type::list) && !list.children.empty(),
         R"(a list of groups, such as ["F", "M"])");
  std::vector<std::string> groups;
  for (const Node& item : list.children) {
    expect(item, !item.is(Type::list) && !item.is(Type::table), "a list of texts or numbers");
    groups.push_back(host::to_display(item.scalar));
  }
  return groups;
}

std::vector<Grouping> keys_in(const Node* by, const Node* groups) {
  std::vector<Grouping> keys;
  if (by == nullptr) {
    if (groups != nullptr) groups->refuse(R"("groups" needs "by", the column that holds them)");
    return keys;
  }
  if (by->is(Type::table)) {
    by->need(groups == nullptr && !by->children.empty(),
             R"(a table under "by" holds the groups itself, as in { sex = ["F", "M"] })");
    for (const Node& key : by->children) keys.push_back({key.key, groups_in(key)});
    return keys;
  }
  if (groups == nullptr) {
    by->refuse(R"("by" needs "groups": groups found in the data would give rows away)");
  }
  const bool nested = !groups->children.empty() && groups->children.front().is(Type::list);
  const auto lists = nested ? std::span(groups->children) : std::span(groups, 1);
  const auto columns = items_in(*by);
  expect(*groups, lists.size() == columns.size(),
         R"(one list for each column in "by", as in [["F", "M"], [1, 2]])");
  for (std::size_t i = 0; i < lists.size(); ++i) {
    keys.push_back({column_in(columns[i]), groups_in(lists[i])});
  }
  return keys;
}

void read_statistic(const Node& table, QueryPlan::Item& item) {
  const std::string choices = host::joined({statistic_names.begin(), statistic_names.end()});
  bool found = false;
  for (const Node& key : table.children) {
    const auto* const name = std::ranges::find(statistic_names, key.key);
    if (name == statistic_names.end()) continue;
    key.need(!std::exchange(found, true), "a [[statistic]] has only one of " + choices);
    item.statistic = static_cast<QueryRequest::Statistic>(name - statistic_names.begin());
    if (key.key == "count") {
      expect(key, key.is(Type::boolean) && key.scalar.boolean(), "true");
    } else {
      item.column = column_in(key);
    }
  }
  table.need(found,
             "a [[statistic]] needs one of " + choices + R"(, as in count = true or mean = "age")");
}

void read_setting(const Node& node, QueryPlan::Item& item) {
  if (node.key == "name") item.name = text_in(node);
  if (node.key == "weight") item.weight = number_in(node);
  if (node.key == "edges") item.edges = numbers_in(node);
  if (node.key == "q") item.q = numbers_in(node);
  if (node.key == "grid") item.grid = number_in(node);
  if (node.key == "bounds") {
    expect(node, node.is(Type::list) && node.children.size() == 2, "two numbers, [LO, HI]");
    item.bounds = {number_in(node.children[0]), number_in(node.children[1])};
  }
  if (node.key == "unreadable") {
    const bool skips = node.scalar == Value("skip");
    expect(node, skips || node.scalar.is_number(), R"(a number or "skip")");
    item.unreadable = skips ? unknown : number_in(node);
  }
  if (node.key != "where") return;
  for (const Node& test : items_in(node)) item.where.push_back(text_in(test));
}

// The key that a message marks first, or else the table.
const Node* blamed(const Node& table, const std::string& message) {
  const auto mention = [&](const Node& key) { return message.find("‹" + key.key + "›"); };
  const auto first = std::ranges::min_element(table.children, {}, mention);
  return mention(*first) == std::string::npos ? &table : &*first;
}

QueryPlan::Item item_in(const Node& table) {
  expect(table, table.is(Type::table), "tables, each headed [[statistic]]");
  if (const Node* own = table.find("epsilon")) {
    own->refuse(R"("epsilon" goes above the first [[statistic]]; "weight" sets the share of one)");
  }
  std::vector<std::string> keys(statistic_names.begin(), statistic_names.end());
  keys.insert(keys.end(), {"bounds", "edges", "q", "grid", "unreadable", "where", "by", "groups",
                           "weight", "name"});
  table.allow_only(keys, "a [[statistic]]");
  QueryPlan::Item item{.by = keys_in(table.find("by"), table.find("groups")),
                       .origin = table.where};
  read_statistic(table, item);
  for (const Node& node : table.children) read_setting(node, item);
  try {
    question_of(item, {1});  // here a fault has its key's own line
  } catch (const BadInput& error) {
    blamed(table, error.what())->refuse(with_quoted_keys(error.what()));
  }
  return item;
}

void read_shared(const Node& node, const std::filesystem::path& folder, QueryPlan& plan) {
  if (node.key == "data") {
    const std::string path = text_in(node);
    plan.data = path == "-" ? Data(path) : Data(folder / path);
  }
  if (node.key == "epsilon") plan.epsilon = amount_in(node);
  if (node.key == "budget") plan.budget = amount_in(node);
  if (node.key == "ledger") plan.ledger = folder / text_in(node);
  if (node.key == "user") plan.user = column_in(node);
  if (node.key == "max_rows") {
    const std::int64_t rows = node.scalar.integer();
    expect(node, node.is(Type::integer) && rows >= 1 && rows <= 1'000'000,
           "a whole number from 1 to 1000000");
    plan.max_rows = static_cast<std::size_t>(rows);
  }
  if (node.key == "multiline") {
    expect(node, node.is(Type::boolean), "true or false");
    plan.multiline = node.scalar.boolean();
  }
  if (std::ranges::count(format_keys, node.key) > 0) {
    plan.reading.emplace_back(node.key, node.value());
    node.locate([&] { tables::format_from(Value::table(plan.reading)); });
  }
}

}  // namespace

QueryPlan load_plan(const std::filesystem::path& file) {
  const Node root = host::parse_document(tables::read_text(file), file);
  std::vector<std::string> keys{"statistic", "data", "epsilon",  "ledger",
                                "budget",    "user", "max_rows", "multiline"};
  keys.insert(keys.end(), format_keys.begin(), format_keys.end());
  root.allow_only(keys, "a plan");
  QueryPlan plan;
  for (const Node& node : root.children) read_shared(node, file.parent_path(), plan);
  if (const Node* statistics = root.find("statistic")) {
    for (const Node& table : items_in(*statistics)) plan.statistics.push_back(item_in(table));
  }
  root.need(!plan.statistics.empty(), "a plan needs at least one [[statistic]]");
  return plan;
}

}  // namespace leaklab::query
