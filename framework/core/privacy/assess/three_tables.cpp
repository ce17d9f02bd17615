#include "assess/three_tables.hpp"

#include "assess/spellings.hpp"
#include "columns/gaps.hpp"
#include "risk/attacks.hpp"
#include "tables/patterns.hpp"
#include "tables/read_table.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

using Names = std::vector<std::string>;

std::string few_in_quotes(Names names) {
  for (std::string& name : names) name = '"' + name + '"';
  return first_few(std::move(names), 8);
}

Frame read_all(const Data& data, const tables::TableOptions& options, Context& context) {
  Frame table =
      tables::read_table(tables::data_named(data.name(), context.host()), options, context);
  need(table.rows() >= risk::fewest_rows, "{} has {}, and an assessment needs {}", data.name(),
       counted(table.rows(), "row"), risk::fewest_rows);
  return table;
}

// Numbers among ranges, as a generalised table has them, are no mistake here. Nor is a mixed column
// in which the original has categories.
Frame read_beside(const Data& data, FrameView original, tables::TableOptions options,
                  Context& context) {
  options.columns.clear();
  options.spare_types = true;
  try {
    return read_all(data, options, context);
  } catch (const BadInput&) {
    if (!data.in_memory() && !std::filesystem::is_regular_file(data.name())) throw;
    const std::exception_ptr first = std::current_exception();
    try {
      options.types = {{"*", "categorical"}};
      Recorder unheard;
      Context quiet = context.part(unheard, Random(0));
      Frame labels = read_all(data, options, quiet);
      const auto places = namesakes(original.names(), labels.view().names());
      Frame trial;
      for (std::size_t i = 0; i < places.size(); ++i) {
        if (const auto place = places[i])
          add_respelled(trial, labels[*place], original[i], data.name(), options.format, quiet);
      }
      return labels;
    } catch (const BadInput&) {
      std::rethrow_exception(first);  // it names the line
    }
  }
}

void find_roles(const AssessRequest& request, const Names& names, ThreeTables& found) {
  try {
    const tables::ColumnFinder finder(names);
    for (const auto& choice : finder.choose({request.secret, request.known}))
      (choice.role == 0 ? found.secret : found.known).push_back(names[choice.column]);
    if (!request.target.empty()) {
      const auto targets = finder.choose({{request.target}});
      need(targets.size() == 1, "‹target› must name one column");
      found.target = names[targets.front().column];
    }
  } catch (const BadInput& error) {
    throw BadInput(request.original.name() + ": " + error.what());
  }
  for (const std::string& name : found.secret) {
    need(std::ranges::count(found.known, name) == 0, "\"{}\" is both ‹secret› and ‹known›", name);
  }
}

void warn_of_unmatched(const AssessRequest& request, const Names& unreleased, Names extra,
                       const Context& context) {
  const std::string& label = request.released.name();
  if (!unreleased.empty()) {
    context.warn(fmt::format("{} lacks {}; the other columns are compared", label,
                             few_in_quotes(unreleased)));
  }
  std::erase(extra, "");
  if (!extra.empty() && request.columns.empty()) {
    context.warn(
        fmt::format("{} also has {}, which the original lacks; what they tell is not judged", label,
                    few_in_quotes(extra)));
  }
}

}  // namespace

ThreeTables read_three_tables(const AssessRequest& request, Context& context) {
  tables::TableOptions options = tables::table_options_from(Value::table(request.reading));
  need(!Value::table(request.reading).find("missing") || options.missing != tables::Missing::drop,
       "an assessment counts a gap as a value, so ‹missing› cannot be drop");
  options.missing = tables::Missing::pass;
  options.counts_gaps = true;
  options.columns = request.columns;
  options.distinct = true;
  const Frame original = read_all(request.original, options, context);
  const Names names = original.view().names();
  ThreeTables found;
  find_roles(request, names, found);

  const Frame released = read_beside(request.released, original, options, context);
  const Frame control =
      request.control ? read_beside(*request.control, original, options, context) : Frame();
  const std::string control_name = request.control ? request.control->name() : "";
  Names extra = released.view().names();
  const auto in_release = namesakes(names, extra);
  const auto in_control = namesakes(names, control.view().names());
  Names unreleased;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto place = in_release[i];
    if (!place) unreleased.push_back(names[i]);
    if (!place && std::ranges::count(found.secret, names[i]) == 0) continue;
    found.original.builder().copy(original[i]);
    if (place) {
      extra[*place].clear();
      add_respelled(found.released, released[*place], original[i], request.released.name(),
                    options.format, context);
    }
    if (const auto own = in_control[i]) {
      add_respelled(found.control, control[*own], original[i], control_name, options.format,
                    context);
    } else {
      need(!request.control, "{} lacks the column \"{}\"; add it, or leave it out of ‹columns›",
           control_name, names[i]);
    }
  }
  need(found.released.columns() > 0, "{} has none of the original's columns ({}), but {}",
       request.released.name(), few_in_quotes(names), few_in_quotes(extra));
  const auto is_released = [&](const std::string& name) {
    return found.released.view().find(name).has_value();
  };
  need(found.target.empty() || is_released(found.target), "{} lacks the ‹target› \"{}\"",
       request.released.name(), found.target);
  std::erase_if(found.known, std::not_fn(is_released));
  need(found.known.empty() == request.known.empty(), "{} has none of the ‹known› columns",
       request.released.name());
  warn_of_unmatched(request, unreleased, std::move(extra), context);
  for (Frame* table : {&found.original, &found.released, &found.control})
    columns::mark_gaps(*table);
  return found;
}

}  // namespace leaklab::host
