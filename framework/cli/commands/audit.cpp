#include "shell/shell.hpp"

namespace leaklab::cli {

int audit(Shell& shell) {
  const Words norms{"any", "l1", "l2", "max"};  // in the order of Claim::Neighbours
  AuditRequest request;
  std::string norm;
  bool json = false;
  shell.positional("MECHANISM", request.mechanism,
                   "The mechanism's name, unless --samples is given");
  shell.value("set", "KEY=VALUE", request.overrides, "Set a parameter of the mechanism");
  shell.value("samples", "A B", request.samples, "Files of outputs under two neighbouring inputs")
      .several();
  shell.value("claim", "E", request.claim, "The epsilon to test; the mechanism's own by default");
  shell.value("delta", "D", request.delta, "The delta to allow; the mechanism's own, or 0");
  shell.choice("neighbours", norms, norm, "Any two rows, or a norm; the mechanism's own, or l1");
  shell.value("sensitivity", "S", request.sensitivity,
              "How far apart neighbours are; the mechanism's own, or 1");
  shell
      .parsed("inputs", "A B", "Try these two rows alone, such as 0,1 1,0",
              [&](const std::string& row) { request.inputs.push_back(split_list(row)); })
      .several();
  shell.value("draws", "N", request.draws, "Draws under each input; 300000 by default");
  shell.value("confidence", "C", request.confidence,
              "Shared over all inputs tried; 0.99 by default");
  shell.flag("bits", request.bits, "Also look at the low bits of floating-point outputs");
  shell.value("seed", "N", request.seed, "The seed; 1 by default");
  shell.jobs_flag();
  shell.flag("json", json, "Print JSON");
  shell.table_flags(request.reading, true);
  shell.timeout_flag();
  if (!shell.parse()) return exit_done;
  if (!norm.empty()) {
    request.neighbours =
        static_cast<Claim::Neighbours>(std::ranges::find(norms, norm) - norms.begin());
  }

  Shell::note_signals();
  const Audit found = shell.session().audit(request);
  shell.print(found, json);
  return found.violated() ? exit_failed : exit_done;
}

}  // namespace leaklab::cli
