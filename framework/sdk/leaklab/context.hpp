// What the host lends for one call: randomness, threads, an output and other plugins.
#pragma once

#include <leaklab/abi.h>
#include <leaklab/error.hpp>
#include <leaklab/frame.hpp>
#include <leaklab/output.hpp>
#include <leaklab/random.hpp>
#include <leaklab/value.hpp>

#include <algorithm>
#include <string>

namespace leaklab {

class Context {
 public:
  explicit Context(const leaklab_context& raw)
      : host_(raw.host), output_(*raw.output), random_(*raw.random), threads_(raw.threads) {}

  Context(const leaklab_host* host, Recorder& recorder, Random random, std::size_t threads)
      : host_(host), output_(recorder.raw()), random_(std::move(random)), threads_(threads) {}

  // A context for a part of the work, such as one task among threads, whose reports go to
  // `recorder` and not to the user.
  Context part(Recorder& recorder, Random random, std::size_t threads = 1) const {
    recorder.parent = &output_;
    return {host_, recorder, std::move(random), threads};
  }

  Random& random() { return random_; }
  std::size_t threads() const { return threads_; }
  const leaklab_host& host() const { return *host_; }

  void note(const std::string& text) const { say(LEAKLAB_MESSAGE_NOTE, text); }
  void warn(const std::string& text) const { say(LEAKLAB_MESSAGE_WARNING, text); }
  void progress(double fraction) const { output_.progress(output_.self, fraction); }

  // Call it now and then in long loops, from any thread.
  void stop_if_cancelled() const {
    if (output_.cancelled(output_.self) != 0) throw Cancelled();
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
    output_.metric(output_.self, &raw);
  }

  void curve(const Curve& curve) const {
    const leaklab_curve raw{sizeof(leaklab_curve),
                            curve.name.c_str(),
                            curve.x_label.c_str(),
                            curve.y_label.c_str(),
                            curve.x.data(),
                            curve.y.data(),
                            std::min(curve.x.size(), curve.y.size())};
    output_.curve(output_.self, &raw);
  }

  // Reads a data file with the host's reader; see LEAKLAB_SERVICE_TABLE_READER.
  Frame read_table(const std::string& path, const Settings& options) {
    const auto* reader = static_cast<const leaklab_table_reader*>(
        host_->find(host_->self, LEAKLAB_SERVICE_TABLE_READER));
    if (reader == nullptr) throw std::runtime_error("this host has no table reader");
    const RawValue raw_options(Value::table(options));
    Frame table;
    call([&](const leaklab_context* raw) {
      return reader->read(raw, path.c_str(), raw_options.get(), table.builder().raw());
    });
    return table;
  }

  // Calls across the C boundary with this context, and throws the error that comes back.
  template <class Function>
  void call(const Function& function) {
    Relay relay{&output_, {}};
    const leaklab_output output = relay.raw();
    const leaklab_random stream = random_.raw();
    const leaklab_context raw{sizeof(leaklab_context), host_, &stream, &output,
                              static_cast<std::uint32_t>(std::max<std::size_t>(threads_, 1))};
    const leaklab_status status = function(&raw);
    throw_unless_ok(status, relay.error);
  }

 private:
  // Keeps the error message and passes all else on.
  struct Relay {
    const leaklab_output* next;
    std::string error;

    static const leaklab_output& after(void* self) { return *static_cast<Relay*>(self)->next; }

    static void on_message(void* self, std::int32_t level, const char* text) noexcept {
      if (level != LEAKLAB_MESSAGE_ERROR) {
        after(self).message(after(self).self, level, text);
      } else if (text != nullptr) {
        static_cast<Relay*>(self)->error = text;
      }
    }

    leaklab_output raw() {
      return {sizeof(leaklab_output),
              this,
              &on_message,
              [](void* self, const leaklab_metric* m) { after(self).metric(after(self).self, m); },
              [](void* self, const leaklab_curve* c) { after(self).curve(after(self).self, c); },
              [](void* self, double done) { after(self).progress(after(self).self, done); },
              [](void* self) { return after(self).cancelled(after(self).self); }};
    }
  };

  void say(std::int32_t level, const std::string& text) const {
    output_.message(output_.self, level, text.c_str());
  }

  const leaklab_host* host_;
  leaklab_output output_;
  Random random_;
  std::size_t threads_;
};

}  // namespace leaklab
