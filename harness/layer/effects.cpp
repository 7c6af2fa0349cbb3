#include "layer/effects.hpp"

namespace clgate::layer {

void refuse(Intercepted& c, cl_int status) {
  c.call = [status](Intercepted&) { return status; };
}

void on_success(Intercepted& c, std::function<void(Intercepted&)> step) {
  c.afterwards.emplace_back([step = std::move(step)](Intercepted& done) {
    if (done.status == CL_SUCCESS) step(done);
  });
}

void answer_bytes(Intercepted& c, std::string bytes) {
  c.call = [bytes = std::move(bytes)](Intercepted& x) {
    x.answer = bytes;
    return CL_SUCCESS;
  };
}

void wait_also_for(Intercepted& c, cl_event event) {
  if (event == nullptr) return;
  c.waits.push_back(event);
  c.afterwards.emplace_back([event](Intercepted&) { driver->clReleaseEvent(event); });
}

void keep_until(cl_event event, std::shared_ptr<void> data) {
  driver->clSetEventCallback(
      event, CL_COMPLETE, [](cl_event, cl_int, void* kept) { delete static_cast<std::shared_ptr<void>*>(kept); },
      new std::shared_ptr<void>(std::move(data)));
}

void when_complete(cl_event event, std::function<void()> action) {
  keep_until(event, std::shared_ptr<void>(nullptr, [action = std::move(action)](void*) { action(); }));
}

void when_destroyed(cl_mem buffer, std::function<void()> action) {
  using Action = std::function<void()>;
  driver->clSetMemObjectDestructorCallback(
      buffer, [](cl_mem, void* kept) { (*std::unique_ptr<Action>(static_cast<Action*>(kept)))(); },
      new Action(std::move(action)));
}

}  // namespace clgate::layer
