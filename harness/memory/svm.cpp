#include "memory/svm.hpp"

#include "os/pages.hpp"

namespace clgate::memory {

Svm::Svm(Grain grain, std::size_t bytes) : Object(Storage::svm, {bytes, 1, 1}), grain_(grain) {
  constexpr std::array<cl_device_svm_capabilities, 3> kNeeded{
      CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, CL_DEVICE_SVM_FINE_GRAIN_BUFFER, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM};
  require((session().capabilities().svm & kNeeded.at(rank_of(grain))) != 0,
          "the device has no shared virtual memory of this grain");
  needs_map = grain == Grain::coarse;
  const auto pages = grain == Grain::system ? std::make_shared<os::Pages>(size) : nullptr;
  const cl_svm_mem_flags flags = CL_MEM_READ_WRITE | (grain == Grain::fine ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0);
  void* const start = pages ? pages->bytes().data() : clSVMAlloc(session().context()(), flags, size, 0);
  if (start == nullptr) assert_that(failed_call("clSVMAlloc", "null"), fmt::format("{} bytes", size));
  memory_.reset(static_cast<std::byte*>(start), [pages, context = session().context(), on = queue()](void* freed) {
    drain(on);  // clSVMFree does not wait
    if (!pages) clSVMFree(context(), freed);
  });
}

Part Svm::partner_for(const Region& region) const {
  return {std::make_shared<Svm>(grain_, region.size[0] + 16), {16, region.size[0]}};
}

Launch Svm::on_this(Launch launch) const {
  launch.kernel.setArg(0, memory_.get());
  return launch;
}

Launch Svm::pattern_kernel(const Region& region, Pattern pattern) const {
  return on_this(pattern_writer({}, {region.origin[0], region.size[0]}, pattern));
}

Launch Svm::copy_kernel(const Region& region, const cl::Buffer& target) const {
  return on_this(range_copier({}, target, {region.origin[0], region.size[0]}));
}

std::size_t Svm::fill_width(const Region& region, Pattern /*pattern*/) const {
  return (region.origin[0] | region.size[0]) % 4 == 0 ? 4 : 1;
}

}  // namespace clgate::memory
