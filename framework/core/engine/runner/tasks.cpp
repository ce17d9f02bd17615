#include "runner/tasks.hpp"

#include "store/encoding.hpp"

namespace leaklab::host {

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
