#include "memory/shared_memory.hpp"

#include <thread>

#include "os/pages.hpp"
#include "os/stopwatch.hpp"

namespace clgate::memory {
namespace {

constexpr double kSecondsOfRefusal = 1;

void* assert_allocated(void* start, const char* function, std::size_t bytes) {
  if (start == nullptr && bytes > 0) {
    model::Observation refused = failed_call(function, "null");
    refused.detail = fmt::format("a valid call failed: {} for {} bytes", refused.signature, bytes);
    stop(refused);
  }
  return start;
}

}  // namespace

void* allocate_shared(ObjectKind kind, std::size_t bytes, cl_uint alignment) {
  cl_context context = session().context()();
  if (storage_of(kind) == Storage::svm) {
    const cl_svm_mem_flags grain = kind == ObjectKind::svm_fine ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0;
    // It may return null for any lack of resources, even a passing one. Only one that lasts is a failure.
    void* start = nullptr;
    for (const os::Stopwatch trying; start == nullptr && trying.seconds() < kSecondsOfRefusal;
         std::this_thread::yield()) {
      start = clSVMAlloc(context, CL_MEM_READ_WRITE | grain, bytes, alignment);
      if (bytes == 0) break;
    }
    return assert_allocated(start, "clSVMAlloc", bytes);
  }
  const char* const name = kind == ObjectKind::usm_host     ? "clHostMemAllocINTEL"
                           : kind == ObjectKind::usm_device ? "clDeviceMemAllocINTEL"
                                                            : "clSharedMemAllocINTEL";
  const auto allocate = session().extension<void*>(name);
  cl_int status = CL_SUCCESS;
  void* const start = kind == ObjectKind::usm_host
                          ? allocate(context, kNothing, bytes, alignment, &status)
                          : allocate(context, session().device()(), kNothing, bytes, alignment, &status);
  succeed(name, status);
  return assert_allocated(start, name, bytes);
}

SharedMemory::SharedMemory(ObjectKind of_kind, std::size_t bytes, cl_uint alignment) : Object(of_kind, {bytes, 1, 1}) {
  const auto pages = kind == ObjectKind::svm_system ? std::make_shared<os::Pages>(size) : nullptr;
  data_ = pages ? pages->bytes().data() : static_cast<std::byte*>(allocate_shared(kind, size, alignment));
  const auto free_usm = storage() == Storage::usm ? std::optional(session().extension("clMemFreeINTEL")) : std::nullopt;
  const std::shared_ptr<void> recorded = pages ? device::note_host_memory(pages->bytes()) : nullptr;
  const auto end = [pages, recorded, free_usm, start = data_, context = session().context(),
                    on = queue()](const AtEnd* what) {
    if (*what == AtEnd::wait_and_free) drain(on);  // neither of the two ways to free waits for commands
    if (*what != AtEnd::nothing && free_usm) (*free_usm)(context(), start);
    if (*what != AtEnd::nothing && !free_usm && !pages) clSVMFree(context(), start);
    delete what;
  };
  at_end_.reset(new AtEnd(AtEnd::wait_and_free), end);
}

SharedMemory SharedMemory::inner(Range range) const {
  SharedMemory part = *this;
  part.data_ += range.offset;
  part.narrow_to(range);
  return part;
}

void SharedMemory::pass_to(const cl::Kernel& kernel, cl_uint index) const {
  if (storage() == Storage::usm) return session().call("clSetKernelArgMemPointerINTEL", kernel(), index, data_);
  cl::Kernel(kernel).setArg(index, data_);
}

Part SharedMemory::partner_for(const Region& region) const {
  return {std::make_shared<SharedMemory>(kind, region.size[0] + 16), {16, region.size[0]}};
}

Launch SharedMemory::on_this(Launch launch) const {
  pass_to(launch.kernel, 0);
  return launch;
}

Launch SharedMemory::pattern_kernel(const Region& region, Pattern pattern) const {
  return on_this(pattern_writer({}, {region.origin[0], region.size[0]}, pattern));
}

Launch SharedMemory::copy_kernel(const Region& region, const cl::Buffer& target) const {
  return on_this(range_copier({}, target, {region.origin[0], region.size[0]}));
}

Launch SharedMemory::touch_kernel() const { return on_this(page_marker({}, size)); }

std::size_t SharedMemory::fill_width(const Region& region, Pattern /*pattern*/) const {
  return (region.origin[0] | region.size[0]) % 4 == 0 ? 4 : 1;
}

}  // namespace clgate::memory
