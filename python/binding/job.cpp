// One call of a session. Python's other threads go on meanwhile, and the caller shows its progress
// and answers Ctrl-C.
#include <future>
#include <sstream>
#include <thread>

#include "turn.hpp"

namespace leaklab::python {
namespace {

using namespace nb::literals;
using namespace std::chrono_literals;

class Job {
 public:
  // A job that calls Python plugins in this process stays on the caller's thread, where Ctrl-C and
  // a debugger reach them. Any other has a thread of its own, since only the caller's sees signals.
  Job(SessionOptions options, nb::callable show, bool on_this_thread)
      : show_(std::move(show)), on_this_thread_(on_this_thread), session_(observed(options)) {}
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  Session& session() { return session_; }

  std::vector<std::tuple<Message::Level, nb::str>> messages() const {
    std::vector<std::tuple<Message::Level, nb::str>> said;
    for (const Message& message : messages_)
      said.emplace_back(message.level, text_of(message.text));
    return said;
  }

  template <class Work>
  auto perform(const Work& work) {
    caller_ = std::this_thread::get_id();
    interrupted_here = false;
    auto outcome = outside([&] {
      auto future = std::async(on_this_thread_ ? std::launch::deferred : std::launch::async, work);
      while (future.wait_for(20ms) == std::future_status::timeout) look_around();
      future.wait();
      return future;
    });
    if (interruption_) std::rethrow_exception(std::exchange(interruption_, nullptr));
    if (std::exchange(interrupted_here, false)) throw Cancelled();
    return outcome.get();
  }

  // Gives the files of the figures.
  template <class Result>
  std::vector<std::filesystem::path> write_plots(const Result& result, const PlotPlaces& places) {
    if constexpr (std::is_same_v<Result, Comparison>) {
      for (const std::string& text : result.results->caveats)
        messages_.push_back({.level = Message::Level::warning, .text = text});
    }
    if (places.report) perform([&] { session_.write_file(*places.report, report_page(result)); });
    if (!places.figures) return {};
    const std::filesystem::path& folder = *places.figures;
    const Figures figures =
        perform([&] { return figures_of(result, [this] { return cancelled_.load(); }); });
    for (const std::string& text : figures.warnings)
      messages_.push_back({.level = Message::Level::warning, .text = text});
    return perform([&] { return write_figures(session_, figures, folder); });
  }

 private:
  SessionOptions& observed(SessionOptions& options) {
    options.observer = {[this](const Progress& progress) {
                          const std::scoped_lock lock(lock_);
                          progress_ = progress;
                        },
                        [this](const Message& message) {
                          if (message.count == 1) messages_.push_back(message);
                        },
                        [this] {
                          if (std::this_thread::get_id() == caller_) look_around();
                          return cancelled_.load();
                        }};
    return options;
  }

  void look_around() {
    if (interrupted_here) cancelled_ = true;
    const auto now = std::chrono::steady_clock::now();
    if (cancelled_ || now < next_look_) return;
    next_look_ = now + 10ms;
    const Progress progress = [&] {
      const std::scoped_lock lock(lock_);
      return progress_;
    }();
    std::ostringstream words;
    print_text(progress, words);
    if (!progress.within.empty()) words << " (" << progress.within << ')';
    const nb::gil_scoped_acquire interpreter;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (!progress.stage.empty()) show_(text_of(words.view()), progress.fraction);
    } catch (const nb::python_error&) {
      interruption_ = std::current_exception();
      cancelled_ = true;
    }
  }

  nb::callable show_;
  bool on_this_thread_;
  std::thread::id caller_;
  std::chrono::steady_clock::time_point next_look_ = std::chrono::steady_clock::now() + 10ms;
  std::mutex lock_;
  Progress progress_;
  Messages messages_;
  std::atomic<bool> cancelled_ = false;
  std::exception_ptr interruption_;
  Session session_;
};

template <class Result, class... Parameters>
auto as_job(Result (Session::*method)(Parameters...) const) {
  return [method](Job& job, const std::remove_cvref_t<Parameters>&... arguments) {
    return job.perform([&] { return (job.session().*method)(arguments...); });
  };
}

}  // namespace

void bind_job(nb::module_& module) {
  nb::class_<Job>(module, "Job")
      .def(nb::init<SessionOptions, nb::callable, bool>(), "options"_a, "show"_a,
           "on_this_thread"_a)
      .def("messages", &Job::messages)
      .def("add_plugin",
           [](Job& job, const MadePlugin& plugin) { job.session().add_plugin(plugin); })
      .def("add_script",
           [](Job& job, Kind kind, const std::string& name, const nb::bytes& pickle) {
             job.session().add_script({kind, name, {}, {pickle.c_str(), pickle.size()}});
           })
      .def("estimate", as_job(&Session::estimate))
      .def("transfer", as_job(&Session::transfer))
      .def("run", as_job(&Session::run))
      .def("compare", as_job(&Session::compare))
      .def("release", as_job(&Session::release))
      .def("apply", as_job(&Session::apply))
      .def("query", as_job(&Session::query))
      .def("query_plan", as_job(&Session::query_plan))
      .def("preview", as_job(&Session::preview))
      .def("preview_plan", as_job(&Session::preview_plan))
      .def("load_plan", as_job(&Session::load_plan))
      .def("assess", as_job(&Session::assess))
      .def("write_record", [](Job& job, const Release& made) { write_record(job.session(), made); })
      .def("write_record",
           [](Job& job, const Assessment& found) { write_record(job.session(), found); })
      .def("write_plots", &Job::write_plots<Comparison>)
      .def("write_plots", &Job::write_plots<Estimates>)
      .def("write_plots", &Job::write_plots<Assessment>)
      .def("audit", as_job(&Session::audit))
      .def("check_plugin", as_job(&Session::check_plugin))
      .def("read", as_job(&Session::read))
      .def("load", as_job(&Session::load))
      .def("load_side_by_side", as_job(&Session::load_side_by_side))
      .def("export_parquet", as_job(&Session::export_parquet))
      .def("merge", as_job(&Session::merge))
      .def("ledger", as_job(&Session::ledger))
      .def("plugins", as_job(&Session::plugins))
      .def("plugin", as_job(&Session::plugin))
      .def("new_plugin", as_job(&Session::new_plugin))
      .def("new_script", as_job(&Session::new_script))
      .def("write_file", as_job(&Session::write_file));
}

}  // namespace leaklab::python
