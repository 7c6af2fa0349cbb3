#include "memory/buffer.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <bit>

#include "memory/scratch.hpp"
#include "os/pages.hpp"

namespace clgate::memory {
namespace {

/// It is looked up at run time, or the program would not start with a loader from before OpenCL 3.0, such as RHEL 8's.
auto create_with_properties() {
  constexpr const char* kName = "clCreateBufferWithProperties";
  const auto function = reinterpret_cast<decltype(clCreateBufferWithProperties.function)>(::dlsym(RTLD_DEFAULT, kName));
  require_of_host(function != nullptr, "the ICD loader is older than OpenCL 3.0");
  return device::traced(kName, function);
}

}  // namespace

Buffer::Buffer(Placement placement, std::size_t bytes, const BufferOptions& options)
    : Object(ObjectKind::buffer, {bytes, 1, 1}) {
  if (!options.unused) require_memory(size, size, size);
  const bool from_host = takes_host_data(placement);
  const Pattern contents = options.contents               ? *options.contents
                           : options.unused && !from_host ? Pattern{}
                                                          : next_pattern();
  expect(whole(), contents);
  const auto pages = from_host && options.host.empty() ? std::make_shared<os::Pages>(size) : nullptr;
  const Bytes given = pages ? pages->bytes() : options.host;
  if (pages) contents.write(given);

  const cl_mem_flags flags = options.access | flags_of(placement);
  void* const pointer = from_host ? given.data() : nullptr;
  cl_int status = CL_SUCCESS;

  object_ = options.properties.empty() ? clCreateBuffer(session().context()(), flags, size, pointer, &status)
                                       : create_with_properties()(session().context()(), options.properties.data(),
                                                                  flags, size, pointer, &status);

  if (status != CL_SUCCESS)
    throw cl::Error(status, options.properties.empty() ? "clCreateBuffer" : "clCreateBufferWithProperties");
  if (placement == Placement::use_host) host = given;
  if (placement == Placement::use_host && pages) keep_until_destroyed(*this, pages);
  if (from_host || options.unused) return;
  if ((options.access & CL_MEM_READ_ONLY) == 0) {
    pattern_writer(*this, whole(), contents).enqueue();
  } else {
    queue().enqueueCopyBuffer(Buffer(Placement::copy_host, size, {contents}), *this, 0, 0, size);
  }
}

Buffer Buffer::sub_buffer(Range range, cl_mem_flags flags) const {
  const cl_buffer_region region{range.offset, range.size};
  Buffer part = *this;
  part.cl::Buffer::operator=(part.createSubBuffer(flags, CL_BUFFER_CREATE_TYPE_REGION, &region));
  part.narrow_to(range);
  part.kind = ObjectKind::sub_buffer;
  part.parent = get();
  return part;
}

Part Buffer::partner_for(const Region& region) const {
  const std::size_t aligned_alike = region.origin[0] % 256 + 256;
  return {scratch_buffer(std::max(region.origin[0], aligned_alike) + region.size[0]), {aligned_alike, region.size[0]}};
}

Launch Buffer::pattern_kernel(const Region& region, Pattern pattern) const {
  return pattern_writer(*this, {region.origin[0], region.size[0]}, pattern);
}

Launch Buffer::copy_kernel(const Region& region, const cl::Buffer& target) const {
  return range_copier(*this, target, {region.origin[0], region.size[0]});
}

// The width changes from one fill to the next, among those that the range allows.
std::size_t Buffer::fill_width(const Region& region, Pattern pattern) const {
  const auto choices = static_cast<std::uint32_t>(std::countr_zero(region.origin[0] | region.size[0] | 128U)) + 1;
  return std::size_t{1} << (pattern.round % choices);
}

Pattern write_by_kernel(const Buffer& buffer, std::optional<Range> range) {
  const Pattern pattern = next_pattern();
  buffer.expect(range.value_or(buffer.whole()), pattern);
  pattern_writer(buffer, range.value_or(buffer.whole()), pattern).enqueue();
  return pattern;
}

std::vector<std::byte> read_back(const Buffer& buffer, std::optional<Range> range) {
  const auto [offset, size] = range.value_or(buffer.whole());
  std::vector<std::byte> bytes(size);
  queue().enqueueReadBuffer(buffer, CL_TRUE, offset, size, bytes.data());
  queue().finish();  // were the read to return early, it must not write to memory that has been freed
  return bytes;
}

}  // namespace clgate::memory
