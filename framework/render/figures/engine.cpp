#include "figures/engine.hpp"

#include <leaklab/error.hpp>

#include <memory>
#include <stdexcept>
#include <vector>

#ifdef LEAKLAB_QUICKJS
#include <quickjs/quickjs.h>

namespace leaklab::host {
namespace {

class Engine {
 public:
  explicit Engine(const std::function<bool()>& cancelled) : cancelled_(cancelled) {
    if (!context_) throw std::bad_alloc();
    JS_SetInterruptHandler(
        runtime_.get(),
        [](JSRuntime* /*runtime*/, void* self) {
          auto& engine = *static_cast<Engine*>(self);
          engine.stopped_ = engine.stopped_ || (engine.cancelled_ && engine.cancelled_());
          return engine.stopped_ ? 1 : 0;
        },
        this);
  }
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() {
    for (const JSValue value : held_) JS_FreeValue(context_.get(), value);
  }

  JSValue run(const std::string& script) {
    return held(JS_Eval(context_.get(), script.c_str(), script.size(), "report", 0));
  }

  std::string call(JSValue function, const std::string& argument) {
    JSContext* context = context_.get();
    JSValue text = held(JS_NewStringLen(context, argument.data(), argument.size()));
    const JSValue promise =
        held(JS_Call(context, function, held(JS_GetGlobalObject(context)), 1, &text));
    for (JSContext* of_job = nullptr; JS_ExecutePendingJob(runtime_.get(), &of_job) > 0;) {
    }
    const JSValue outcome = held(JS_PromiseResult(context, promise));
    if (stopped_ || JS_PromiseState(context, promise) != JS_PROMISE_FULFILLED) fail(outcome);
    return text_of(outcome);
  }

 private:
  JSValue held(JSValue value) {
    if (JS_IsException(value) != 0) fail(held_.emplace_back(JS_GetException(context_.get())));
    return held_.emplace_back(value);
  }

  std::string text_of(JSValue value) {
    std::size_t size = 0;
    const char* letters = JS_ToCStringLen(context_.get(), &size, value);
    if (letters == nullptr) throw std::bad_alloc();
    std::string text(letters, size);
    JS_FreeCString(context_.get(), letters);
    return text;
  }

  [[noreturn]] void fail(JSValue error) {
    if (stopped_) throw Cancelled();
    throw std::runtime_error("a figure could not be drawn: " + text_of(error));
  }

  const std::function<bool()>& cancelled_;
  bool stopped_ = false;
  std::unique_ptr<JSRuntime, decltype(&JS_FreeRuntime)> runtime_{JS_NewRuntime(), &JS_FreeRuntime};
  std::unique_ptr<JSContext, decltype(&JS_FreeContext)> context_{
      runtime_ ? JS_NewContext(runtime_.get()) : nullptr, &JS_FreeContext};
  std::vector<JSValue> held_;
};

}  // namespace

bool has_script_engine() { return true; }

std::string call_script(std::span<const std::string> scripts, const std::string& argument,
                        const std::function<bool()>& cancelled) {
  Engine engine(cancelled);
  for (const std::string& script : scripts.first(scripts.size() - 1)) engine.run(script);
  return engine.call(engine.run(scripts.back()), argument);
}

}  // namespace leaklab::host

#else

bool leaklab::host::has_script_engine() { return false; }

std::string leaklab::host::call_script(std::span<const std::string> /*scripts*/,
                                       const std::string& /*argument*/,
                                       const std::function<bool()>& /*cancelled*/) {
  throw std::logic_error("this build has no QuickJS");
}

#endif
