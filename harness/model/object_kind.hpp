#pragma once

// The one table of the kinds of memory object, which the checks and the random sequences share.

#include <array>
#include <cstdint>

#include "model/names.hpp"

namespace clgate::model {

/// Where the bytes at one end of a command lie. USM is Intel's unified shared memory.
enum class Storage { none, host, buffer, image, svm, usm };

/// As in model/memory.hpp, `names_of` covers those that a sequence can create, from the plainest on.
enum class ObjectKind {
  buffer,
  svm_coarse,
  svm_fine,
  svm_system,
  usm_device,
  usm_host,
  usm_shared,
  image_2d,
  image_3d,
  image_2d_array,
  image_1d,
  image_1d_array,
  sub_buffer,
  image_1d_buffer,
  image_2d_buffer
};
constexpr auto names_of(ObjectKind) {
  return std::array{"buffer",     "coarse-svm", "fine-svm", "system-svm", "device-usm", "host-usm",
                    "shared-usm", "2d-image",   "3d-image", "2d-array",   "1d-image",   "1d-array"};
}

struct ObjectKindInfo {
  ObjectKind value;
  const char* word;     ///< in an id
  const char* feature;  ///< of a command on it, by which a known failure can avoid it
  Storage storage;
  std::uint32_t type;     ///< its cl_mem_object_type, its bit of the SVM capabilities, or its type of USM
  bool has_rows = false;  ///< an image with a height
  bool has_slices = false;
  bool has_parent = false;  ///< it is made over a buffer
};

/// The first row of each storage is its most usual kind.
inline constexpr auto kObjectKinds = [] {
  using K = ObjectKind;
  using S = Storage;
  // clang-format off
  return std::to_array<ObjectKindInfo>({
      {K::buffer,          "Buffer",        "",                   S::buffer, 0x10F0},
      {K::sub_buffer,      "SubBuffer",     "on-sub-buffer",      S::buffer, 0x10F0, false, false, true},
      {K::image_2d,        "Image2D",       "on-2d-image",        S::image,  0x10F1, true},
      {K::image_3d,        "Image3D",       "on-3d-image",        S::image,  0x10F2, true,  true},
      {K::image_2d_array,  "Image2DArray",  "on-2d-array",        S::image,  0x10F3, true,  true},
      {K::image_1d,        "Image1D",       "on-1d-image",        S::image,  0x10F4},
      {K::image_1d_array,  "Image1DArray",  "on-1d-array",        S::image,  0x10F5, false, true},
      {K::image_1d_buffer, "Image1DBuffer", "on-1d-buffer-image", S::image,  0x10F6, false, false, true},
      {K::image_2d_buffer, "Image2DBuffer", "on-2d-buffer-image", S::image,  0x10F1, true,  false, true},
      {K::svm_coarse,      "SvmCoarse",     "on-coarse-svm",      S::svm,    1},
      {K::svm_fine,        "SvmFine",       "on-fine-svm",        S::svm,    2},
      {K::svm_system,      "SvmSystem",     "on-system-svm",      S::svm,    4},
      {K::usm_device,      "UsmDevice",     "on-device-usm",      S::usm,    0x4198},
      {K::usm_host,        "UsmHost",       "on-host-usm",        S::usm,    0x4197},
      {K::usm_shared,      "UsmShared",     "on-shared-usm",      S::usm,    0x4199},
  });
  // clang-format on
}();

constexpr const auto& rows_of(ObjectKind) { return kObjectKinds; }

constexpr Storage storage_of(ObjectKind kind) { return row_of(kind).storage; }

/// Whether commands name it by an address, and not by a cl_mem.
constexpr bool is_pointer(Storage storage) { return storage == Storage::svm || storage == Storage::usm; }

/// False if the host may use its memory at any time.
constexpr bool needs_map(ObjectKind kind) { return !is_pointer(storage_of(kind)) || kind == ObjectKind::svm_coarse; }

constexpr bool is_usual(ObjectKind kind) {
  return kind == ObjectKind::buffer || kObjectKinds.at(place_in_table(kind) - 1).storage != storage_of(kind);
}

}  // namespace clgate::model
