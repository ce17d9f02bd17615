#include "session/worker.hpp"

#include <iterator>

#include "executors/workers.hpp"
#include "session/job.hpp"
#include "session/wire.hpp"
#include "system/surroundings.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

Start opening_site(const Interpreter* interpreter = nullptr) {
  return [=](std::string setup, Observer observer, Open open) -> Handler {
    auto site = std::make_shared<Site>(SiteSetup::unpacked(std::move(setup)), std::move(observer),
                                       std::move(open));
    site->host().set_interpreter(interpreter);
    return
        [site](Task task, std::string request) { return site->perform(task, std::move(request)); };
  };
}

bool run_task(const std::filesystem::path& folder, const std::string& number, std::size_t jobs,
              const Observer& observer) {
  const std::string order = read_file(folder / "order");
  need(order.starts_with(program_hash()), "this job was submitted by another build of leaklab");
  SessionOptions options{.executor = ExecutorKind::workers, .jobs = jobs, .observer = observer};
  RunRequest request{.spec = {}, .out = folder / (number + ".h5")};
  std::string packed;
  unpack_into(order.substr(program_hash().size()), packed, request.spec, options.timeout,
              options.memory, options.python, options.python_path);
  const SiteSetup setup = SiteSetup::unpacked(std::move(packed));
  options.plugin_path = setup.plugin_path;
  request.spec.tables = setup.tables;
  std::istringstream ids(read_file(folder / (number + ".cells")));
  request.only.emplace(std::istream_iterator<std::string>(ids),
                       std::istream_iterator<std::string>());
  Session session(options);
  for (const Script& script : setup.registered.scripts) session.add_script(script);
  return session.run(request).succeeded;
}

}  // namespace

bool work(const std::vector<std::string>& arguments, const Observer& observer) {
  if (arguments.size() == 3 && arguments[0] == "serve") {
    serve(std::stoi(arguments[1]), std::stoi(arguments[2]), opening_site());
  }
  need(arguments.size() == 4 && arguments[0] == "task", "this program is started by leaklab alone");
  return run_task(arguments[1], arguments[2], std::stoul(arguments[3]), observer);
}

}  // namespace leaklab::host

void leaklab::serve_scripts(int socket, int host, const Interpreter& interpreter) {
  host::serve(socket, host, host::opening_site(&interpreter), &interpreter);
}
