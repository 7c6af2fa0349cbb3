// What an audit knows of each buffer and image, and of the host memory that a command names.
#pragma once

#include <optional>

#include "audit_notes.hpp"

namespace clgate::layer::audit {

// One entry lasts until its object is destroyed.
struct Object {
  SiteId owner = 0;        // where its memory was made
  cl_mem root = nullptr;   // the object that holds that memory
  size_t origin = 0;       // in the root
  cl_mem_flags flags = 0;  // as the program gave them, with those that it inherits
  char* host = nullptr;    // for CL_MEM_USE_HOST_PTR
  size_t row_pitch = 0;    // of an image in that memory
  size_t slice_pitch = 0;
  bool is_copied = false;  // the driver has only a copy of `host`
};

inline bool makes_image(const Intercepted& c) { return c.shape.image_type != 0; }
inline bool makes_object(const Intercepted& c) { return (c.op & (kCreate | kCreateSub)) != 0 || makes_image(c); }

// Takes note of the object that the call is about to make.
void follow_creation(Intercepted& c, SiteId site, bool is_copied);

// None for a pipe, and for what an extension made.
std::optional<Object> object_of(cl_mem handle);

// Where the memory of the command's object was made.
SiteId owner_of(const Intercepted& c);

bool is_image_array_1d(cl_mem image);
size_t pixel_size(cl_mem image);

// Host memory without the gaps between its rows, which need not be the program's to touch.
struct Rows {
  char* start = nullptr;
  Triple extent{};  // bytes, rows and slices
  size_t row_pitch = 0;
  size_t slice_pitch = 0;

  void for_each(const std::function<void(char* row, size_t size)>& visit) const;
  [[nodiscard]] size_t digest() const;
};

// The source of a write, or the memory of a map, that the driver has accepted.
Rows host_rows(const Intercepted& c);

}  // namespace clgate::layer::audit
