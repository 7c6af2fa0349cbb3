// Images, SVM, USM, device addresses and command buffers that go wrong in ways that buffers cannot.
#include "faults/modes/families.hpp"

namespace clgate::faults {
namespace {

constexpr cl_mem_info kDeviceAddress = 0x5001;

void swap_red_and_blue(Intercepted& c, const Mode&) {
  std::swap_ranges(c.pattern.begin(), c.pattern.begin() + 4, c.pattern.begin() + 8);
}

void give_image_own_buffer(Intercepted& c, const Mode&) {
  c.source.handle = driver->clCreateBuffer(c.context, CL_MEM_READ_WRITE, c.source.size, nullptr, nullptr);
}

void misalign(Intercepted& c, const Mode&) {
  constexpr size_t kShift = 8;
  const auto shift_by = [](Intercepted& x, ptrdiff_t bytes) { x.host = static_cast<char*>(x.host) + bytes; };
  if (c.op == kFree) return shift_by(c, -ptrdiff_t{kShift});
  c.size += kShift;
  on_success(c, [=](Intercepted& done) { shift_by(done, kShift); });
}

// The callback runs in its turn, with the caller's array.
void keep_free_list(Intercepted& c, const Mode& mode) {
  drop(c, mode);
  on_success(c, [](Intercepted& done) { when_complete(done.event, done.callback); });
}

}  // namespace

Family object_faults() {
  return {
      "fault",
      "objects",
      {
          {"fill-color-swapped", "An image fill swaps red and blue", kFillImage, "", always, swap_red_and_blue},
          {"bgra-is-rgba", "Kernels take a CL_BGRA image for one of CL_RGBA", kCreateImage, "",
           [](const Intercepted& c) { return c.format.image_channel_order == CL_BGRA; },
           [](Intercepted& c, const Mode&) { c.format.image_channel_order = CL_RGBA; }},
          {"image-copy-lost", "A copy between images moves nothing", kCopyImage, "", always, drop},
          {"image-ignores-buffer", "An image over a buffer has memory of its own", kCreateImage, "",
           [](const Intercepted& c) { return c.source.handle != nullptr; }, give_image_own_buffer},
          {"image-keeps-buffer", "An image never lets go of the buffer that it is made over", kCreateImage, "",
           [](const Intercepted& c) { return c.source.handle != nullptr; },
           [](Intercepted& c, const Mode&) { driver->clRetainMemObject(c.source.handle); }},
          {"bad-region-wrong-error", "A region beyond an image gives CL_INVALID_OPERATION", kImageCommands, "", always,
           turn_error<CL_INVALID_VALUE, CL_INVALID_OPERATION>},
          {"height-query-one", "CL_IMAGE_HEIGHT of a 1D image is 1", kImageInfo, "", asks<CL_IMAGE_HEIGHT>,
           [](Intercepted& c, const Mode&) {
             amend<size_t>(c, [](size_t height) { return std::max<size_t>(height, 1); });
           }},
          {"svm-misaligned", "SVM is aligned to 8 bytes only", kAllocate | kFree, "", always, misalign},
          {"svm-refused", "clSVMAlloc returns null, though there is room", kAllocate, "min=1K", always,
           fail_with<CL_OUT_OF_RESOURCES>},
          {"svm-argument-is-base", "A kernel is given the start of the allocation that its argument points into",
           kSetArgument, "", [](const Intercepted& c) { return allocation_of(c.host) != nullptr; },
           [](Intercepted& c, const Mode&) { c.host = allocation_of(c.host); }},
          {"stored-pointers-refused", "Pointers cannot be declared to a kernel", kOther, "call=clSetKernelExecInfo",
           always, fail_with<CL_INVALID_OPERATION>},
          {"pointer-overlap-wrong-error", "An overlapping copy of SVM or USM gives CL_INVALID_VALUE",
           kSvmCopy | kUsmCopy, "", always, turn_error<CL_MEM_COPY_OVERLAP, CL_INVALID_VALUE>},
          {"buffer-copies-svm", "A CL_MEM_USE_HOST_PTR buffer over SVM is a copy of it", kCreate, "",
           [](const Intercepted& c) { return allocation_of(c.buffer.host) != nullptr; },
           [](Intercepted& c, const Mode&) { c.flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR; }},
          {"free-list-kept", "The callback of a queued free gets the caller's array as it then is", kSvmFree, "",
           [](const Intercepted& c) { return c.callback != nullptr; }, keep_free_list},
          {"queued-free-is-early", "A queued free spoils the memory when it is enqueued", kSvmFree, "", always,
           [](Intercepted& c, const Mode&) { *static_cast<char*>(c.host) = 0; }},
          {"usm-copy-loses-tail", "A copy of USM moves whole words only", kUsmCopy, "unit=4,size-align=4", always,
           round_size_down},
          {"usm-fill-lost", "A USM fill with a pattern wider than a byte is lost", kUsmFill, "",
           [](const Intercepted& c) { return c.pattern.size() > 1; }, drop},
          {"blocking-free-is-early", "clMemBlockingFreeINTEL does not wait", kFree, "", blocking,
           fail_with<CL_SUCCESS>},
          {"usm-base-is-pointer", "The base of an allocation is the pointer that is asked about", kAllocationInfo, "",
           asks<CL_MEM_ALLOC_BASE_PTR_INTEL>, [](Intercepted& c, const Mode&) { answer(c, c.host); }},
          {"address-is-zero", "Every buffer has the device address 0", kMemInfo, "", asks<kDeviceAddress>,
           [](Intercepted& c, const Mode&) { answer(c, cl_ulong{0}); }},
          {"address-moves", "A buffer has another device address once a kernel has written it", kMemInfo, "",
           [](const Intercepted& c) { return c.param == kDeviceAddress && c.buffer.last_writer == kKernel; },
           [](Intercepted& c, const Mode&) { amend<cl_ulong>(c, [](cl_ulong address) { return address + 128; }); }},
          {"replay-runs-once", "A command buffer does nothing after its first run", kReplay, "from=2", always, drop},
          {"unfinished-replay-wrong-error", "A command buffer that is not finalized gives CL_INVALID_VALUE", kReplay,
           "", always, turn_error<CL_INVALID_OPERATION, CL_INVALID_VALUE>},
      }};
}

}  // namespace clgate::faults
