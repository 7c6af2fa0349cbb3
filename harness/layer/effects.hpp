// Ways in which any layer may alter a call, or follow it up.
#pragma once

#include <cstring>
#include <memory>

#include "layer/intercepted.hpp"

namespace clgate::layer {

// The call returns `status` and never reaches the driver.
void refuse(Intercepted& c, cl_int status);
// Makes the command wait for an event as well, and takes over the reference to it.
void wait_also_for(Intercepted& c, cl_event event);

void on_success(Intercepted& c, std::function<void(Intercepted&)> step);
void answer_bytes(Intercepted& c, std::string bytes);
inline void answer_text(Intercepted& c, const std::string& text) { answer_bytes(c, text + '\0'); }
template <typename T>
void answer(Intercepted& c, T value) {
  const std::array<T, 1> stored{value};
  answer_bytes(c, std::string(reinterpret_cast<const char*>(stored.data()), sizeof stored));
}
// Passes the driver's answer to a query through `change`.
template <typename T, typename Change>
void amend(Intercepted& c, Change change) {
  on_success(c, [change](Intercepted& done) {
    T value{};
    std::memcpy(&value, done.answer.data(), sizeof value);
    value = change(value);
    std::memcpy(done.answer.data(), &value, sizeof value);
  });
}

// Keeps `data` alive until the event is complete.
void keep_until(cl_event event, std::shared_ptr<void> data);
void when_complete(cl_event event, std::function<void()> action);
void when_destroyed(cl_mem buffer, std::function<void()> action);

}  // namespace clgate::layer
