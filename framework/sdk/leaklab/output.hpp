// What a plugin reports: estimates, metrics, curves and messages.
#pragma once

#include <leaklab/abi.h>
#include <leaklab/evidence.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace leaklab {

// `sampling` shows spread only; a `bound` holds the truth at the stated confidence.
enum class Interval : std::uint8_t { none, sampling, bound };

// Which way an estimate errs by construction.
enum class Side : std::uint8_t { none, lower, upper };

struct Estimate {
  double value = unknown;
  double low = unknown;
  double high = unknown;
  Interval interval = Interval::none;
  Side side = Side::none;
  Evidence evidence{};
  double room_for_bias = 0;  // see leaklab_estimate
};

struct Metric {
  std::string name{};
  double value = unknown;
  std::string unit{};  // "nats" is converted to the spec's unit
  double low = unknown;
  double high = unknown;
  Interval interval = Interval::none;
  double truth = unknown;
  Evidence evidence{};
};

struct Curve {
  std::string name{};
  std::string x_label{};
  std::string y_label{};
  std::vector<double> x{};
  std::vector<double> y{};
};

// An output that keeps what it is told, each message once.
struct Recorder {
  std::vector<std::string> notes{};
  std::vector<std::string> warnings{};
  std::vector<Metric> metrics{};
  std::vector<Curve> curves{};
  const leaklab_output* parent = nullptr;  // asked about cancellation
  std::atomic<double>* progress = nullptr;

  // Valid while the recorder is not moved.
  leaklab_output raw() {
    return {sizeof(leaklab_output), this,         &on_message, &on_metric, &on_curve,
            &on_progress,           &on_cancelled};
  }

 private:
  static Recorder& of(void* self) { return *static_cast<Recorder*>(self); }
  static std::string text_of(const char* text) { return text == nullptr ? "" : text; }

  static void on_message(void* self, std::int32_t level, const char* text) noexcept {
    auto& kept = level == LEAKLAB_MESSAGE_NOTE ? of(self).notes : of(self).warnings;
    if (std::find(kept.begin(), kept.end(), text_of(text)) == kept.end()) {
      kept.push_back(text_of(text));
    }
  }
  static void on_metric(void* self, const leaklab_metric* raw) noexcept {
    of(self).metrics.push_back({text_of(raw->name), raw->value, text_of(raw->unit), raw->low,
                                raw->high, static_cast<Interval>(raw->interval), raw->truth,
                                detail::evidence_in(*raw)});
  }
  static void on_curve(void* self, const leaklab_curve* raw) noexcept {
    of(self).curves.push_back({text_of(raw->name), text_of(raw->x_label), text_of(raw->y_label),
                               std::vector<double>(raw->x, raw->x + raw->count),
                               std::vector<double>(raw->y, raw->y + raw->count)});
  }
  static void on_progress(void* self, double fraction) noexcept {
    if (of(self).progress != nullptr) of(self).progress->store(fraction);
  }
  static std::int32_t on_cancelled(void* self) noexcept {
    const leaklab_output* outer = of(self).parent;
    return outer == nullptr ? 0 : outer->cancelled(outer->self);
  }
};

}  // namespace leaklab
