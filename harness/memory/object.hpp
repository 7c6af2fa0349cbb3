#pragma once

// What buffers, images, SVM and USM have in common, so that a property is written once for all of them.

#include <memory>

#include "memory/enqueue.hpp"

namespace clgate::memory {

/// A part of an object: a range of bytes, or in an image a box of pixels.
struct Region {
  Region(const Triple& from, const Triple& box) : origin(from), size(box) {}
  Region(std::size_t offset, std::size_t bytes) : Region({offset, 0, 0}, {bytes, 1, 1}) {}
  Region(Range range) : Region(range.offset, range.size) {}

  Triple origin;
  Triple size;
};

/// "4097 bytes at 3", or "4x2x1 pixels at (3, 2, 0)".
std::string describe(const Region& region, bool in_pixels = false);

/// Skips the check unless the device can make such an object.
void require_kind(ObjectKind kind);

/// Skips the check on a device older than this, such as 210 for OpenCL 2.1.
void require_version(int version);

void require_native_kernels();
void require_pipes();

class Object;

struct Part {
  std::shared_ptr<Object> object;
  Region region;
};

/// The index of the target among the arguments of every copy_kernel().
inline constexpr cl_uint kCopyTargetArgument = 3;

/// A memory object beside the bytes that it must hold. Copies of it share both.
class Object {
 public:
  virtual ~Object() = default;

  /// How a command names it, from this origin on.
  virtual Operand at(const Triple& origin) const = 0;

  /// Another object of its kind, for the other end of a copy. It has the region elsewhere, so that swapped ends show.
  virtual Part partner_for(const Region& region) const = 0;

  /// Kernels that write the pattern to the region, and that copy the region to a buffer. In the pattern and in that
  /// buffer, the region's rows follow each other from position_of() on.
  virtual Launch pattern_kernel(const Region& region, Pattern pattern) const = 0;
  virtual Launch copy_kernel(const Region& region, const cl::Buffer& target) const = 0;

  /// A kernel that writes a little to each of its pages.
  virtual Launch touch_kernel() const = 0;

  /// How many bytes a fill of the region repeats, and those bytes as its call takes them.
  virtual std::size_t fill_width(const Region& /*region*/, Pattern /*pattern*/) const { return element_size; }
  virtual std::vector<std::byte> fill_pattern(ConstBytes unit) const { return {unit.begin(), unit.end()}; }

  Storage storage() const { return storage_of(kind); }
  Region whole() const { return {{}, shape}; }

  /// A region that touches no edge of the object. An axis that is too short for that is taken whole.
  Region inside() const;

  Triple in_bytes(const Triple& elements) const { return {elements[0] * element_size, elements[1], elements[2]}; }

  /// Whether it is one row of bytes, and no image. The position of a region is then its offset. In an image it is 0.
  bool is_linear() const { return storage() != Storage::image; }
  std::size_t position_of(const Region& region) const { return is_linear() ? region.origin[0] : 0; }

  /// Host memory for such a box, with some padding after each row and slice.
  Layout padded(const Triple& box) const;

  /// The bytes that it must hold, row after row. They are never memory that the driver is given, and take no memory
  /// until they are first asked for.
  Bytes expected() const;
  Bytes expected(Range range) const { return expected().subspan(range.offset, range.size); }

  /// Notes that a command gives the region a pattern, or `unit` over and over.
  void expect(const Region& region, Pattern pattern) const;
  void expect_filled(const Region& region, ConstBytes unit) const;

  void copy_expected(const Region& region, Bytes target, const Layout& layout = {}) const;

  /// Whether `actual`, row after row, is what the region must hold. Damage outside `changed` is named so.
  Assertion matches(ConstBytes actual, const Region& region, std::optional<Range> changed = {}) const;

  ObjectKind kind = ObjectKind::buffer;
  Triple shape = {};  ///< in elements, which are bytes or pixels
  std::size_t element_size = 1;
  std::size_t size = 0;     ///< in bytes
  cl_mem parent = nullptr;  ///< the buffer that it is made over
  Bytes host;               ///< the application's memory behind CL_MEM_USE_HOST_PTR
  Layout host_layout;

 protected:
  Object() = default;

  /// Skips the check if the device lacks the kind.
  Object(ObjectKind of_kind, const Triple& elements, std::size_t bytes_each = 1);
  Object(const Object&) = default;
  Object& operator=(const Object&) = default;

  /// Makes this a window on a range of its own bytes.
  void narrow_to(Range range);

  /// Makes this an image of its own bytes. A pitch of 0 is the default.
  void view_as(ObjectKind image, const Triple& pixels, std::size_t bytes_each, std::size_t row_pitch);

 private:
  struct Contents;

  Layout place_of(const Region& region) const;

  std::shared_ptr<Contents> contents_;
  std::size_t start_ = 0;  ///< in `contents_`, as is the next
  std::size_t row_pitch_ = 0;
};

/// Holds a share of `memory` until the driver destroys the object, as CL_MEM_USE_HOST_PTR demands.
void keep_until_destroyed(cl::Memory& object, std::shared_ptr<void> memory);

}  // namespace clgate::memory
