#pragma once

// What buffers, images and SVM have in common, so that a property is written once for all of them.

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
std::string describe(const Region& region);

class Object;

struct Part {
  std::shared_ptr<Object> object;
  Region region;
};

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

  /// How many bytes a fill of the region repeats, and those bytes as its call takes them.
  virtual std::size_t fill_width(const Region& /*region*/, Pattern /*pattern*/) const { return element_size; }
  virtual std::vector<std::byte> fill_pattern(ConstBytes unit) const { return {unit.begin(), unit.end()}; }

  Region whole() const { return {{}, shape}; }
  Triple in_bytes(const Triple& elements) const { return {elements[0] * element_size, elements[1], elements[2]}; }

  /// Whether it is a single row of bytes. A region's position is then its offset, and else 0.
  bool is_linear() const { return shape[1] * shape[2] == 1; }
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
  Finding matches(ConstBytes actual, const Region& region, std::optional<Range> changed = {}) const;

  Storage kind = Storage::none;
  Triple shape = {};  ///< in elements, which are bytes or pixels
  std::size_t element_size = 1;
  std::size_t size = 0;   ///< in bytes
  bool needs_map = true;  ///< false if the host may use its memory at any time
  Bytes host;             ///< the application's memory behind CL_MEM_USE_HOST_PTR
  Layout host_layout;

 protected:
  Object() = default;
  Object(Storage storage, const Triple& elements, std::size_t bytes_each = 1);
  Object(const Object&) = default;
  Object& operator=(const Object&) = default;

  /// Makes this a window on a range of its own bytes.
  void narrow_to(Range range);

 private:
  struct Contents;

  Layout place_of(const Region& region) const;

  std::shared_ptr<Contents> contents_;
  std::size_t start_ = 0;  ///< in `contents_`
};

/// For the memory behind CL_MEM_USE_HOST_PTR, which must live until the driver destroys the object.
void keep_until_destroyed(cl::Memory& object, std::shared_ptr<void> memory);

}  // namespace clgate::memory
