// The layer of `clgate audit`. A plain run notes where each behaviour could apply, and which calls break a rule. Any
// other run applies one behaviour, at the sites that its plan names.
#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "audit_holds.hpp"
#include "audit_memory.hpp"
#include "audit_objects.hpp"
#include "audit_progress.hpp"
#include "audit_rules.hpp"
#include "layer/effects.hpp"
#include "layer/objects.hpp"
#include "uses.hpp"

namespace clgate::layer::audit {
namespace {

void stop_holding() {
  lose_sight();
  let_go_of_all();
}

void allow_for_unseen_memory() {
  may_have_unseen_memory = true;
  stop_holding();
}

// Through such memory the host and a running kernel can talk to each other.
bool shows_fine_grained_svm(const Intercepted& c) {
  if (c.op == kAllocate) return (c.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
  return c.op == kSetArgument && c.host != nullptr && allocation_of(c.host) == nullptr;
}

cl_int handle(Intercepted& c) {
  Site site(c.name);
  const bool is_enqueue = (c.op & kEnqueues) != 0;
  if (shows_fine_grained_svm(c)) allow_for_unseen_memory();
  if (is_enqueue) watch_user_events(c);
  if (behaviour() == Behaviour::as_it_is) {
    check_shared_host_pointers(c, site);
    check_use_of_mapped(c, site);
  } else if (makes_object(c)) {
    forget_maps_when_destroyed(c);
  }
  if (makes_object(c) || c.op == kAllocate) alter_allocation(c, site);
  if ((c.op & (kMemInfo | kImageInfo)) != 0) hide_alterations(c);
  if ((c.op & (kMap | kMapImage | kSvmMap)) != 0) alter_map(c, site);
  if (c.op == kUnmap) alter_unmap(c);
  if (is_enqueue) alter_first_use(c, site);
  hold_or_let_go(c, site);
  return pass_on(c);
}

// For a call whose commands the layer does not follow.
template <auto Slot, typename... Args>
void stop_holding_at(cl_int (*&entry)(Args...)) {
  entry = [](Args... arguments) {
    stop_holding();
    return (driver->*Slot)(arguments...);
  };
}

void* extension(const char* name, void* function) {
  const std::string_view text = function == nullptr ? "" : name;
  if (text.starts_with("clEnqueue")) stop_holding();
  if (text.find("Alloc") != std::string_view::npos) allow_for_unseen_memory();
  return function;
}

void intercept_unfollowed_commands(cl_icd_dispatch& table) {
#define UNFOLLOWED(function) stop_holding_at<&cl_icd_dispatch::function>(table.function)
  UNFOLLOWED(clEnqueueNativeKernel);
  UNFOLLOWED(clEnqueueAcquireGLObjects);
  UNFOLLOWED(clEnqueueReleaseGLObjects);
  UNFOLLOWED(clEnqueueAcquireEGLObjectsKHR);
  UNFOLLOWED(clEnqueueReleaseEGLObjectsKHR);
  UNFOLLOWED(clSetCommandQueueProperty);
#undef UNFOLLOWED
  table.clGetExtensionFunctionAddress = [](auto name) {
    return extension(name, driver->clGetExtensionFunctionAddress(name));
  };
  table.clGetExtensionFunctionAddressForPlatform = [](auto platform, auto name) {
    return extension(name, driver->clGetExtensionFunctionAddressForPlatform(platform, name));
  };
}

// The references beyond the first that the program has to each queue.
struct Retained {
  std::mutex mutex;
  std::map<cl_command_queue, int> counts;

  // False if the program has let go of the queue.
  bool change(cl_command_queue queue, int by) {
    const std::lock_guard lock(mutex);
    const int count = counts[queue] += by;
    if (count <= 0) counts.erase(queue);
    return count >= 0;
  }
};

// The last release of a queue waits for its commands on some drivers.
void intercept_other_waits(cl_icd_dispatch& table) {
  table.clRetainCommandQueue = [](auto queue) {
    immortal<Retained>().change(queue, 1);
    return driver->clRetainCommandQueue(queue);
  };
  table.clReleaseCommandQueue = [](auto queue) {
    if (!immortal<Retained>().change(queue, -1)) run_out(queue);
    return driver->clReleaseCommandQueue(queue);
  };
  table.clGetEventProfilingInfo = [](auto event, auto... rest) {
    let_go_of(event);
    return driver->clGetEventProfilingInfo(event, rest...);
  };
}

}  // namespace
}  // namespace clgate::layer::audit

namespace clgate::layer {

Handler set_up_audit(cl_icd_dispatch& table, const char* folder) {
  audit::read_plan(folder);
  audit::note({.kind = protocol::Note::Kind::loaded});
  takes_all_events = audit::behaviour() != protocol::Behaviour::as_it_is;
  // A crash that the layer provokes must leave no core file among the user's.
  const rlimit none{};
  if (takes_all_events) ::setrlimit(RLIMIT_CORE, &none);
  // A source that is freed too early then no longer holds its data.
  if (audit::behaviour() == protocol::Behaviour::late_source) ::mallopt(M_PERTURB, audit::kGarbage);
  intercept_other_calls(table);
  intercept_objects(table);
  intercept_queries(table);
  intercept_enqueues(table);
  intercept_deprecated_enqueues(table);
  intercept_pointers(table);
  audit::intercept_unfollowed_commands(table);
  if (audit::holds_commands()) audit::intercept_other_waits(table);
  return audit::handle;
}

}  // namespace clgate::layer
