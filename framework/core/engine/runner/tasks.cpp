#include "runner/tasks.hpp"
#include "loader/library.hpp"
#include "runner/cell_runner.hpp"
#include "store/encoding.hpp"

namespace leaklab::host {
namespace {

std::string change_text(const std::filesystem::path& file) {
  return file.string() + " changed during the run";
}

Computed never_reused(Computed computed, const std::filesystem::path& file) {
  const std::string warning = change_text(file) + ", so a rerun computes its cells again";
  computed.cell.inputs = unknown_hash;
  computed.warnings.push_back(warning);
  for (Row& row : computed.cell.rows) {
    row.message += (row.message.empty() ? "warning: " : "; warning: ") + warning;
  }
  return computed;
}

}  // namespace

std::string WatchedRunner::check(std::string request) {
  return pack(runner_.check(unpack<CheckTask>(std::move(request))));
}

std::string WatchedRunner::cell(std::string request) {
  return encoded(run(unpack<CellTask>(std::move(request))));
}

bool WatchedRunner::forget_if_touched(const Point& point) {
  const bool touched = look_again(files_, point);
  if (touched) runner_.forget();
  return touched;
}

Computed WatchedRunner::run(const CellTask& task) {
  const Point point = task.point();
  files_.insert(task.files.begin(), task.files.end());
  const auto other_change = [&] {
    const auto file = changed_file(files_, point.mechanism);
    return file ? file : changed_file(files_, point.method);
  };
  forget_if_touched(point);
  // A file that was touched, and is as before, may have been another meanwhile: try once more.
  for (int tries = 0; tries < 2; ++tries) {
    if (changed_file(files_, point.source)) break;
    const auto changed_before = other_change();
    Computed computed = runner_.run(task);
    const bool touched = forget_if_touched(point);
    if (!touched && !changed_before) return computed;
    const auto changed = changed_before ? changed_before : other_change();
    if (changed && !changed_file(files_, point.source)) {
      return never_reused(std::move(computed), *changed);
    }
  }
  const auto file = changed_file(files_, point.source);
  return {failed_cell(task, change_text(file.value_or("an input file")) + "; run it again", 0), {}};
}

CellResult blank_cell(const CellTask& task) {
  const auto setup_of = [](const Entry& entry) {
    return std::make_shared<const Setup>(Setup{entry.label, entry.parameters});
  };
  return {task.id,
          setup_of(task.source),
          setup_of(task.mechanism),
          setup_of(task.method),
          task.samples,
          task.repeat,
          inputs_hash(task.files, task.point(), task.unit),
          host_hash(),
          {},
          {}};
}

CellResult failed_cell(const CellTask& task, const std::string& message, double seconds) {
  CellResult cell = blank_cell(task);
  const auto add = [&](const std::string& metric, const std::string& unit) {
    cell.rows.push_back({{.name = metric, .unit = unit}, seconds, Status::failed, message});
  };
  if (task.method.kind == Kind::measure) {
    add(task.method.steps.front().name, "");
  } else {
    add("leakage", task.unit);
    if (!task.mechanism.steps.empty()) add("utility", task.unit);
  }
  return cell;
}

std::string encoded(const Computed& computed) {
  Encoder reply;
  reply.cell(computed.cell);
  reply.texts(computed.warnings);
  return reply.bytes();
}

}  // namespace leaklab::host
