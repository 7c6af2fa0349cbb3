// Calls of SVM, and those that come from extensions: USM, command buffers and device addresses.
#include <atomic>

#include "layer/describe.hpp"

namespace clgate::layer {
namespace {

void intercept_svm_commands(cl_icd_dispatch& table) {
  table.clEnqueueSVMMemcpy = [](auto queue, auto blocking, auto target, auto source, auto size, auto... events) {
    return DESCRIBE(kSvmCopy, SVMMemcpy, SVM_MEMCPY, queue)
        .range(0, size)
        .host(target, blocking)
        .array(source)
        .submit(CALL(SVMMemcpy, c.blocking, c.host, source, c.size), events...);
  };
  table.clEnqueueSVMMemFill = [](auto queue, auto target, auto pattern, auto width, auto size, auto... events) {
    return DESCRIBE(kSvmFill, SVMMemFill, SVM_MEMFILL, queue)
        .range(0, size)
        .host(target)
        .pattern(pattern, width)
        .submit(CALL(SVMMemFill, c.host, c.pattern.data(), c.pattern.size(), c.size), events...);
  };
  table.clEnqueueSVMMap = [](auto queue, auto blocking, auto flags, auto pointer, auto size, auto... events) {
    return DESCRIBE(kSvmMap, SVMMap, SVM_MAP, queue)
        .range(0, size)
        .host(pointer, blocking)
        .flags(flags)
        .submit(CALL(SVMMap, c.blocking, c.flags, c.host, c.size), events...);
  };
  table.clEnqueueSVMUnmap = [](auto queue, auto pointer, auto... events) {
    return DESCRIBE(kSvmUnmap, SVMUnmap, SVM_UNMAP, queue).host(pointer).submit(CALL(SVMUnmap, c.host), events...);
  };
  table.clEnqueueSVMMigrateMem = [](auto queue, auto count, auto pointers, auto sizes, auto flags, auto... events) {
    return DESCRIBE(kSvmMigrate, SVMMigrateMem, SVM_MIGRATE_MEM, queue)
        .flags(flags)
        .array(pointers)
        .submit(CALL(SVMMigrateMem, count, pointers, sizes, c.flags), events...);
  };
  table.clEnqueueSVMFree = [](auto queue, auto count, auto pointers, auto callback, auto data, auto... events) {
    if (pointers == nullptr) return driver->clEnqueueSVMFree(queue, count, pointers, callback, data, events...);
    Describe free =
        DESCRIBE(kSvmFree, SVMFree, SVM_FREE, queue).host(count == 0 ? nullptr : pointers[0]).array(pointers);
    if (callback != nullptr) free.c.callback = [=] { callback(queue, count, pointers, data); };
    const cl_int status = free.submit(CALL(SVMFree, count, pointers, c.callback ? callback : nullptr, data), events...);
    if (callback == nullptr) std::for_each_n(pointers, count, forget_allocation);
    return status;
  };
}

void intercept_svm_memory(cl_icd_dispatch& table) {
  table.clSVMAlloc = [](auto context, auto flags, auto size, auto alignment) {
    Intercepted allocation{.op = kAllocate, .name = "clSVMAlloc", .size = size, .flags = flags, .context = context};
    allocation.call = [&](Intercepted& c) {
      c.host = driver->clSVMAlloc(context, flags, c.size, alignment);
      return CL_SUCCESS;
    };
    run(allocation);
    remember_allocation(allocation.host, size);
    return allocation.host;
  };
  table.clSVMFree = [](auto context, auto pointer) {
    forget_allocation(pointer);
    run_as({.op = kFree, .name = "clSVMFree", .host = pointer, .context = context}, [](Intercepted& c) {
      driver->clSVMFree(c.context, c.host);
      return CL_SUCCESS;
    });
  };
  table.clSetKernelArgSVMPointer = [](auto kernel, auto index, auto pointer) {
    remember_argument(kernel, index, nullptr);
    return run_as({.op = kSetArgument, .name = "clSetKernelArgSVMPointer", .host = const_cast<void*>(pointer)},
                  [&](Intercepted& c) { return driver->clSetKernelArgSVMPointer(kernel, index, c.host); });
  };
}

// Puts `wrapper`, whose first parameter is the driver's function, in its place. Only the first platform that is asked
// for the function has it wrapped.
template <typename Result, typename... Args, typename Wrapper>
void* wrap(void* function, Wrapper /*wrapper*/) {
  using Function = Result (*)(Args...);
  static std::atomic<Function> wrapped;
  Function first = nullptr;
  if (!wrapped.compare_exchange_strong(first, reinterpret_cast<Function>(function)) &&
      first != reinterpret_cast<Function>(function))
    return function;
  return reinterpret_cast<void*>(+[](Args... arguments) -> Result { return Wrapper{}(wrapped.load(), arguments...); });
}

#define WAITS cl_uint, const cl_event*, cl_event*

void* wrap_usm(std::string_view name, void* function) {
  if (name == "clEnqueueMemcpyINTEL") {
    return wrap<cl_int, cl_command_queue, cl_bool, void*, const void*, size_t, WAITS>(
        function, [](auto real, auto queue, auto blocking, auto target, auto source, auto size, auto... events) {
          return DESCRIBE(kUsmCopy, MemcpyINTEL, MEMCPY_INTEL, queue)
              .range(0, size)
              .host(target, blocking)
              .submit(
                  [&](Intercepted& c) { return real(c.queue, c.blocking, c.host, source, c.size, LAYER_EVENTS(c)); },
                  events...);
        });
  }
  if (name == "clEnqueueMemFillINTEL") {
    return wrap<cl_int, cl_command_queue, void*, const void*, size_t, size_t, WAITS>(
        function, [](auto real, auto queue, auto target, auto pattern, auto width, auto size, auto... events) {
          const auto call = [&](Intercepted& c) {
            return real(c.queue, c.host, c.pattern.data(), c.pattern.size(), c.size, LAYER_EVENTS(c));
          };
          return DESCRIBE(kUsmFill, MemFillINTEL, MEMFILL_INTEL, queue)
              .range(0, size)
              .host(target)
              .pattern(pattern, width)
              .submit(call, events...);
        });
  }
  if (name == "clEnqueueMemAdviseINTEL") {
    return wrap<cl_int, cl_command_queue, void*, size_t, cl_uint, WAITS>(
        function, [](auto real, auto queue, auto pointer, auto size, auto advice, auto... events) {
          return DESCRIBE(kSvmMigrate, MemAdviseINTEL, MEMADVISE_INTEL, queue)
              .submit([&](Intercepted& c) { return real(c.queue, pointer, size, advice, LAYER_EVENTS(c)); }, events...);
        });
  }
  if (name == "clEnqueueMigrateMemINTEL") {
    return wrap<cl_int, cl_command_queue, void*, size_t, cl_mem_migration_flags, WAITS>(
        function, [](auto real, auto queue, auto pointer, auto size, auto flags, auto... events) {
          return DESCRIBE(kSvmMigrate, MigrateMemINTEL, MIGRATEMEM_INTEL, queue)
              .submit([&](Intercepted& c) { return real(c.queue, pointer, size, flags, LAYER_EVENTS(c)); }, events...);
        });
  }
  if (name == "clMemBlockingFreeINTEL") {
    return wrap<cl_int, cl_context, void*>(function, [](auto real, auto context, auto pointer) {
      return run_as(
          {.op = kFree, .name = "clMemBlockingFreeINTEL", .host = pointer, .blocking = true, .context = context},
          [&](Intercepted&) { return real(context, pointer); });
    });
  }
  if (name != "clGetMemAllocInfoINTEL") return function;
  return wrap<cl_int, cl_context, void*, cl_uint, size_t, void*, size_t*>(
      function, [](auto real, auto context, auto pointer, auto param, auto... out) {
        const auto getter = [&](void* asked, auto... rest) { return real(context, asked, rest...); };
        return query({.op = kAllocationInfo, .name = "clGetMemAllocInfoINTEL", .host = pointer, .param = param}, getter,
                     pointer, out...);
      });
}

// That of the latest command buffer.
cl_command_queue recorded_queue = nullptr;

// The calls that record are left alone, since their prototypes differ between versions.
void* wrap_extension(std::string_view name, void* function) {
  if (name == "clEnqueueCommandBufferKHR") {
    return wrap<cl_int, cl_uint, void*, void*, WAITS>(
        function, [](auto real, auto count, auto queues, auto commands, auto... events) {
          return DESCRIBE(kReplay, CommandBufferKHR, COMMAND_BUFFER_KHR, recorded_queue)
              .submit([&](Intercepted& c) { return real(count, queues, commands, LAYER_EVENTS(c)); }, events...);
        });
  }
  if (name == "clUpdateMutableCommandsKHR") {
    return wrap<cl_int, void*, cl_uint, void*, void*>(function, [](auto real, auto... arguments) {
      return run_as({.name = "clUpdateMutableCommandsKHR"}, [&](Intercepted&) { return real(arguments...); });
    });
  }
  if (name == "clReleaseCommandBufferKHR") {
    return wrap<cl_int, void*>(function, [](auto real, auto commands) {
      return run_as({.name = "clReleaseCommandBufferKHR"}, [&](Intercepted&) { return real(commands); });
    });
  }
  if (name == "clCreateCommandBufferKHR") {
    return wrap<void*, cl_uint, const cl_command_queue*, void*, cl_int*>(
        function, [](auto real, auto count, auto queues, auto... rest) {
          if (queues != nullptr) recorded_queue = *queues;
          return real(count, queues, rest...);
        });
  }
  return wrap_usm(name, function);
}

}  // namespace

void intercept_pointers(cl_icd_dispatch& table) {
  intercept_svm_commands(table);
  intercept_svm_memory(table);
  table.clGetExtensionFunctionAddressForPlatform = [](auto platform, auto name) {
    void* const function = driver->clGetExtensionFunctionAddressForPlatform(platform, name);
    return function == nullptr ? nullptr : wrap_extension(name, function);
  };
}

}  // namespace clgate::layer
