// What the host lends for one call: randomness, threads, an output and other plugins.
#pragma once

#include <leaklab/abi.h>
#include <leaklab/blocks.hpp>
#include <leaklab/error.hpp>
#include <leaklab/frame.hpp>
#include <leaklab/output.hpp>
#include <leaklab/random.hpp>
#include <leaklab/value.hpp>

#include <algorithm>
#include <cstddef>
#include <string>

namespace leaklab {

class Context {
 public:
  explicit Context(const leaklab_context& raw) : Context(detail::read_sized(&raw), Whole{}) {}

  Context(const leaklab_host* host, Recorder& recorder, Random random, std::size_t threads)
      : host_(host), output_(recorder.raw()), random_(std::move(random)), threads_(threads) {}

  // A context for a part of the work, such as one task among threads, whose reports go to
  // `recorder` and not to the user. It has no blocks until it is given some.
  Context part(Recorder& recorder, Random random, std::size_t threads = 1) const {
    recorder.parent = &output_;
    return {host_, recorder, std::move(random), threads};
  }

  Random& random() { return random_; }
  std::size_t threads() const { return threads_; }
  const leaklab_host& host() const { return *host_; }

  // Of the rows of this call; see LEAKLAB_ABILITY_BLOCKS. They go on to an estimator, a measure or
  // a fit that is called with this context and takes them, so set those of the rows that it gets.
  const Blocks& blocks() const { return blocks_; }
  void set_blocks(Blocks blocks) { blocks_ = std::move(blocks); }

  void note(const std::string& text) const { say(LEAKLAB_MESSAGE_NOTE, text); }
  void warn(const std::string& text) const { say(LEAKLAB_MESSAGE_WARNING, text); }
  void progress(double fraction) const {
    detail::call_if_given(output_.progress, output_.self, fraction);
  }

  // Call it now and then in long loops, from any thread.
  void stop_if_cancelled() const {
    if (detail::call_if_given(output_.cancelled, output_.self) != 0) throw Cancelled();
  }

  void metric(const Metric& metric) const {
    const leaklab_metric raw{sizeof(leaklab_metric),
                             metric.name.c_str(),
                             metric.unit.c_str(),
                             metric.value,
                             metric.low,
                             metric.high,
                             static_cast<std::int32_t>(metric.interval),
                             metric.truth,
                             detail::raw_evidence(metric.evidence)};
    detail::call_if_given(output_.metric, output_.self, &raw);
  }

  void curve(const Curve& curve) const {
    const leaklab_curve raw{sizeof(leaklab_curve),
                            curve.name.c_str(),
                            curve.x_label.c_str(),
                            curve.y_label.c_str(),
                            curve.x.data(),
                            curve.y.data(),
                            std::min(curve.x.size(), curve.y.size())};
    detail::call_if_given(output_.curve, output_.self, &raw);
  }

  // Reads a data file with the host's reader; see LEAKLAB_SERVICE_TABLE_READER.
  Frame read_table(const std::string& path, const Settings& options) {
    const leaklab_table_reader reader = table_reader();
    if (reader.read == nullptr) throw std::runtime_error("this host has no table reader");
    const RawValue raw_options(Value::table(options));
    Frame table;
    call([&](const leaklab_context* raw) {
      return reader.read(raw, path.c_str(), raw_options.get(), table.builder().raw());
    });
    return table;
  }

  // The same, into one table for each list under `roles` and one for any `others`.
  void read_roles(const std::string& path, const Settings& options,
                  const std::vector<const leaklab_builder*>& tables) {
    const leaklab_table_reader reader = table_reader();
    if (reader.read_roles == nullptr) throw std::runtime_error("this host reads no roles");
    const RawValue raw_options(Value::table(options));
    call([&](const leaklab_context* raw) {
      return reader.read_roles(raw, path.c_str(), raw_options.get(), tables.data(), tables.size());
    });
  }

  // Calls across the C boundary with this context, and throws the error that comes back.
  template <class Function>
  void call(const Function& function, bool with_blocks = false) {
    Relay relay{&output_, {}};
    const leaklab_output output = relay.raw();
    const leaklab_random stream = random_.raw();
    const leaklab_blocks blocks = blocks_.raw();
    // An older plugin that copies the context, size and all, must not claim a member that it lacks.
    const std::size_t size =
        with_blocks ? sizeof(leaklab_context) : offsetof(leaklab_context, blocks);
    const leaklab_context raw{size,
                              host_,
                              &stream,
                              &output,
                              static_cast<std::uint32_t>(std::max<std::size_t>(threads_, 1)),
                              with_blocks ? &blocks : nullptr};
    const leaklab_status status = function(&raw);
    throw_unless_ok(status, relay.error);
  }

 private:
  struct Whole {};
  Context(const leaklab_context& raw, Whole /*tag*/)
      : host_(raw.host),
        output_(detail::read_sized(raw.output)),
        random_(detail::read_sized(raw.random)),
        threads_(std::max(raw.threads, 1U)),
        blocks_(Blocks::from_raw(raw.blocks)) {}

  // Keeps the error message and passes all else on.
  struct Relay {
    const leaklab_output* next;
    std::string error;

    template <auto Function, class... Arguments>
    static auto pass_on(void* self, Arguments... arguments) {
      const leaklab_output& output = *static_cast<Relay*>(self)->next;
      return detail::call_if_given(output.*Function, output.self, arguments...);
    }

    static void on_message(void* self, std::int32_t level, const char* text) noexcept {
      if (level != LEAKLAB_MESSAGE_ERROR) {
        pass_on<&leaklab_output::message>(self, level, text);
      } else if (text != nullptr) {
        static_cast<Relay*>(self)->error = text;
      }
    }

    // A report goes on whole, whatever header its maker had.
    template <auto Function, class Report>
    static void on_report(void* self, const Report* report) noexcept {
      const Report whole = detail::read_sized(report);
      pass_on<Function>(self, &whole);
    }

    leaklab_output raw() {
      return {sizeof(leaklab_output),
              this,
              &on_message,
              &on_report<&leaklab_output::metric>,
              &on_report<&leaklab_output::curve>,
              &pass_on<&leaklab_output::progress, double>,
              &pass_on<&leaklab_output::cancelled>};
    }
  };

  leaklab_table_reader table_reader() const {
    const leaklab_host host = detail::read_sized(host_);
    return detail::read_sized(static_cast<const leaklab_table_reader*>(
        detail::call_if_given(host.find, host.self, LEAKLAB_SERVICE_TABLE_READER)));
  }

  void say(std::int32_t level, const std::string& text) const {
    detail::call_if_given(output_.message, output_.self, level, text.c_str());
  }

  const leaklab_host* host_;
  leaklab_output output_;
  Random random_;
  std::size_t threads_;
  Blocks blocks_;
};

}  // namespace leaklab
