// The exceptions that become status codes at the C boundary. Any other becomes LEAKLAB_FAILED.
#pragma once

#include <leaklab/abi.h>
#include <leaklab/sized.hpp>

#include <stdexcept>
#include <string>

namespace leaklab {

// The user must change a setting or a file.
struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The plugin does not apply to this input.
struct Skipped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("cancelled") {}
};

inline void throw_unless_ok(leaklab_status status, const std::string& reason) {
  if (status == LEAKLAB_OK) return;
  const std::string text = reason.empty() ? "the plugin gave no reason" : reason;
  if (status == LEAKLAB_SKIPPED) throw Skipped(text);
  if (status == LEAKLAB_BAD_INPUT) throw BadInput(text);
  if (status == LEAKLAB_CANCELLED) throw Cancelled();
  throw std::runtime_error(text);
}

// Runs `work`, and turns what it throws into an error message and a status.
template <class Work>
leaklab_status status_of(const leaklab_context* context, const Work& work) noexcept {
  const auto report = [&](leaklab_status status, const char* text) {
    const leaklab_output output = detail::read_sized(detail::read_sized(context).output);
    detail::call_if_given(output.message, output.self, LEAKLAB_MESSAGE_ERROR, text);
    return status;
  };
  try {
    work();
    return LEAKLAB_OK;
  } catch (const Skipped& error) {
    return report(LEAKLAB_SKIPPED, error.what());
  } catch (const BadInput& error) {
    return report(LEAKLAB_BAD_INPUT, error.what());
  } catch (const Cancelled& error) {
    return report(LEAKLAB_CANCELLED, error.what());
  } catch (const std::bad_alloc&) {
    return report(LEAKLAB_FAILED, "out of memory");
  } catch (const std::exception& error) {
    return report(LEAKLAB_FAILED, error.what());
  } catch (...) {
    return report(LEAKLAB_FAILED, "an exception of unknown type");
  }
}

}  // namespace leaklab
