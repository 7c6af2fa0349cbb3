#pragma once

#include "memory/object.hpp"

namespace clgate::memory {

enum class Grain { coarse, fine, system };
constexpr auto names_of(Grain) { return std::array{"Coarse", "Fine", "System"}; }

/// An allocation of shared virtual memory, with undefined contents.
class Svm : public Object {
 public:
  /// Skips the check if the device lacks the grain.
  Svm(Grain grain, std::size_t bytes);

  Operand at(const Triple& origin) const override { return {.pointer = memory_.get() + origin[0]}; }
  Part partner_for(const Region& region) const override;
  Launch pattern_kernel(const Region& region, Pattern pattern) const override;
  Launch copy_kernel(const Region& region, const cl::Buffer& target) const override;
  std::size_t fill_width(const Region& region, Pattern pattern) const override;

 private:
  /// The launch with this memory in place of the buffer that is its first argument.
  Launch on_this(Launch launch) const;

  Grain grain_;
  std::shared_ptr<std::byte> memory_;
};

}  // namespace clgate::memory
