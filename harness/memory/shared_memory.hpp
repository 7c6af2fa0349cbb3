#pragma once

#include "memory/object.hpp"

namespace clgate::memory {

/// An allocation of SVM or USM, with undefined contents.
class SharedMemory : public Object {
 public:
  /// Skips the check if the device lacks the kind. An alignment of 0 is the default.
  SharedMemory(ObjectKind of_kind, std::size_t bytes, cl_uint alignment = 0);

  std::byte* data() const { return data_; }

  /// The same memory from an offset on, which kernels then get as their argument.
  SharedMemory inner(Range range) const;

  /// Keeps it from being freed, for a check that frees it in another way.
  void disown() const { *at_end_ = AtEnd::nothing; }

  /// Says that no command will still need it, so that it is freed with no wait for the queue.
  void declare_idle() const { *at_end_ = std::min(*at_end_, AtEnd::free); }

  /// Makes it an argument of the kernel.
  void pass_to(const cl::Kernel& kernel, cl_uint index) const;

  Operand at(const Triple& origin) const override { return {.pointer = data_ + origin[0], .kind = kind}; }
  Part partner_for(const Region& region) const override;
  Launch pattern_kernel(const Region& region, Pattern pattern) const override;
  Launch copy_kernel(const Region& region, const cl::Buffer& target) const override;
  Launch touch_kernel() const override;
  std::size_t fill_width(const Region& region, Pattern pattern) const override;

 private:
  enum class AtEnd { nothing, free, wait_and_free };

  /// The launch with this memory in place of the buffer that is its first argument.
  Launch on_this(Launch launch) const;

  std::byte* data_ = nullptr;
  std::shared_ptr<AtEnd> at_end_;  ///< what happens when the last copy of this goes
};

/// The bare call that allocates SVM or USM. Throws cl::Error for a bad status. Null fails the check, unless `bytes` is
/// 0.
void* allocate_shared(ObjectKind kind, std::size_t bytes, cl_uint alignment = 0);

}  // namespace clgate::memory
