#include "memory/link_witness.hpp"

#include <algorithm>

#include "host/host_copy.hpp"
#include "memory/properties.hpp"
#include "model/measurement.hpp"
#include "os/pages.hpp"

namespace clgate::memory {
namespace {

/// Below this size a kernel's time is that of its launch, and says nothing about the link.
constexpr std::size_t kSmallestOverLink = 32_KiB;

/// Memory for the link is slow to get, so it comes in a few sizes. The largest exceeds the caches, so the time of a
/// larger transfer is scaled from it.
constexpr std::array kLinkBufferSizes{4_MiB, 16_MiB, 64_MiB};

/// Up to this size, the source of an upload stays in the host's caches, where a busy host does not slow the link.
constexpr std::size_t kLargestWarmSource = 4_MiB;

/// Of cl_nv_create_buffer. NVIDIA's driver copies buffers of every standard placement to the card.
constexpr cl_bitfield kLocationHostNv = 1;

std::optional<Placement> placement_in_host_memory() {
  for (const Placement placement : {Placement::alloc_host, Placement::use_host}) {
    if (maps_in_place(Buffer(placement, 1_MiB), 4_KiB)) return placement;
  }
  return std::nullopt;
}

/// A buffer at each end of the link. They grow to the largest size that is asked for.
class LinkKernel {
 public:
  LinkKernel()
      : is_nvidia_(session().capabilities().has_extension("cl_nv_create_buffer")),
        placement_(is_nvidia_ ? std::nullopt : placement_in_host_memory()),
        kernel_(session().kernel("pattern", "copy_vectors")) {}

  bool exists() const { return is_nvidia_ || placement_; }

  double time(Operation operation, std::size_t size) {
    const std::size_t part = std::min(size, kLinkBufferSizes.back());
    if (part > size_) grow_to(*std::ranges::lower_bound(kLinkBufferSizes, part));
    if (operation == Operation::write && part <= kLargestWarmSource) warm(part);
    run(operation, 4_KiB);  // verifying the last transfer has pushed the driver's code out of the caches
    return run(operation, part) * static_cast<double>(size) / static_cast<double>(part);
  }

 private:
  void grow_to(std::size_t size) {
    in_host_ = on_device_ = cl::Buffer();
    size_ = 0;
    require_memory(size, size, size);
    on_device_ = Buffer(Placement::device, size);
    if (placement_) {
      in_host_ = Buffer(*placement_, size);
    } else {
      cl_int status = CL_SUCCESS;
      in_host_ = cl::Buffer(session().extension<cl_mem>("clCreateBufferNV")(
          session().context()(), cl_mem_flags{CL_MEM_READ_WRITE}, kLocationHostNv, size, kNothing, &status));
      succeed("clCreateBufferNV", status);
      pattern_writer(in_host_, {0, size}, Pattern{seed()}).enqueue();
    }
    size_ = size;
  }

  void warm(std::size_t size) {
    constexpr std::size_t kCacheLine = 64;
    void* const mapped = queue().enqueueMapBuffer(in_host_, CL_TRUE, CL_MAP_READ, 0, size);
    for (std::size_t at = 0; at < size; at += kCacheLine) last_read_ = static_cast<const std::byte*>(mapped)[at];
    queue().enqueueUnmapMemObject(in_host_, mapped);
  }

  double run(Operation operation, std::size_t size) {
    const bool both_ways = operation == Operation::both_ways;
    const bool to_host = moves_to_host(operation);
    const auto vectors = static_cast<cl_uint>(size / sizeof(cl_uint4) / (both_ways ? 2 : 1));
    const Launch launch = launch_of(kernel_, vectors, to_host ? on_device_ : in_host_,
                                    to_host || both_ways ? in_host_ : on_device_, both_ways ? vectors : 0, vectors);
    queue().finish();
    return time_command([&](cl::Event* event) { launch.enqueue(queue(), nullptr, event); }).wall;
  }

  bool is_nvidia_;
  std::optional<Placement> placement_;
  cl::Kernel kernel_;
  std::size_t size_ = 0;
  cl::Buffer in_host_;
  cl::Buffer on_device_;
  volatile std::byte last_read_{};
};

/// Streaming stores have one speed at any size, so the time of a few MiB is scaled up. The source stays in the caches,
/// as a piece does that the device has just sent.
struct StreamingStores {
  double time(std::size_t size) const {
    const Bytes part = target.bytes().first(std::min(size, target.bytes().size()));
    return host::time_streaming(part, source.bytes()) * static_cast<double>(size) / static_cast<double>(part.size());
  }

  os::Pages source{64_KiB};
  os::Pages target{4_MiB};
};

}  // namespace

Repeat time_link_witnesses(const model::Measurement& shape) {
  Repeat witnesses;
  if (!is_link_bound(shape, job().device) || shape.bytes < kSmallestOverLink) return witnesses;
  try {
    if (!kept<LinkKernel>().exists()) return witnesses;
    witnesses.link_seconds = kept<LinkKernel>().time(shape.curve.operation, shape.bytes);
  } catch (const model::Observation& ending) {
    // A rate is worth measuring even if there is no memory for its witness.
    if (ending.outcome == model::Outcome::violated) throw;
    return witnesses;
  }
  if (shape.host_bound) witnesses.store_seconds = kept<StreamingStores>().time(shape.bytes);
  return witnesses;
}

model::Measurement measure_transfer(const model::Measurement& shape, const std::function<Repeat(int)>& repeat,
                                    int warm_ups, double seconds) {
  const auto with_witnesses = [&](int index) {
    const Repeat witnesses = time_link_witnesses(shape);
    Repeat one = repeat(index);
    one.link_seconds = witnesses.link_seconds;
    one.store_seconds = witnesses.store_seconds;
    return one;
  };
  return measure(shape, with_witnesses, warm_ups, seconds);
}

}  // namespace clgate::memory
