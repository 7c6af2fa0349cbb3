// Offsets, origins and pitches that are ignored or misread.
#include "faults/modes/families.hpp"

namespace clgate::faults {
namespace {

void use_parent(Intercepted& c, const Mode&) { c.buffer.handle = c.buffer.root; }
void zero_offset(Intercepted& c, const Mode&) { c.offset = 0; }
void zero_origin(Intercepted& c, const Mode&) { c.corner.origin = {}; }
void zero_far_origin(Intercepted& c, const Mode&) { c.far_corner.origin = {}; }
void zero_far_pitches(Intercepted& c, const Mode&) { c.far_corner = {c.far_corner.origin}; }

bool has_offset(const Intercepted& c) { return c.offset != 0; }
bool has_origin(const Intercepted& c) { return c.corner.origin != Triple{}; }
bool has_far_origin(const Intercepted& c) { return c.far_corner.origin != Triple{}; }
bool has_slices(const Intercepted& c) { return c.region[2] > 1; }
bool has_far_pitch(const Intercepted& c) { return c.far_corner.row_pitch != 0 && c.region[1] > 1; }

// Rows that follow one another a byte too early, which stays inside the buffer.
void shorten_default_pitch(Intercepted& c, const Mode&) {
  if (c.far_corner.row_pitch == 0) c.far_corner.row_pitch = c.region[0];
  c.corner.row_pitch = --c.region[0];
}

}  // namespace

Family offsets_faults() {
  return {
      "fault",
      "offsets",
      {
          {"sub-buffer-origin-ignored", "Every sub-buffer starts at the start of its parent", kCreateSub, "",
           has_offset, zero_offset, kDamagesData},
          {"sub-buffer-fill-misplaced", "A fill of a sub-buffer ignores its origin", kFill, "", on_sub_buffer,
           use_parent, kDamagesData},
          {"sub-buffer-read-misplaced", "A read of a sub-buffer ignores its origin", kRead, "", on_sub_buffer,
           use_parent, kDamagesData},
          {"sub-buffer-copy-misplaced", "A copy from a sub-buffer ignores its origin", kCopy, "",
           [](const Intercepted& c) { return c.source.origin != 0; },
           [](Intercepted& c, const Mode&) { c.source.handle = c.source.root; }, kDamagesData},
          {"odd-offset-rounded", "Reads and writes alike round their offset down to a word", kRead | kWrite,
           "offset-align=4", always, [](Intercepted& c, const Mode&) { c.offset -= c.offset % 4; }, kDamagesData},
          {"copy-source-offset-ignored", "A copy ignores its source offset", kCopy, "",
           [](const Intercepted& c) { return c.source_offset != 0; },
           [](Intercepted& c, const Mode&) { c.source_offset = 0; }, kDamagesData},
          {"image-copy-offset-ignored", "A copy from an image ignores its offset in the buffer", kImageToBuffer, "",
           has_offset, zero_offset, kDamagesData},
          {"map-offset-ignored", "A map starts at the start of the buffer", kMap, "", has_offset, zero_offset,
           kDamagesData},
          {"rect-default-pitch-wrong", "The default row pitch of a rectangular write is a byte short", kWriteRect, "",
           [](const Intercepted& c) {
             return c.corner.row_pitch == 0 && c.corner.slice_pitch == 0 && c.region[0] > 1 && c.region[1] > 1;
           },
           shorten_default_pitch, kDamagesData},
          {"rect-host-pitch-ignored", "A rectangular read ignores the host's pitches", kReadRect, "", has_far_pitch,
           zero_far_pitches, kDamagesData},
          {"rect-host-origin-ignored", "A rectangular write ignores the host origin", kWriteRect, "", has_far_origin,
           zero_far_origin, kDamagesData},
          {"rect-slice-pitch-ignored", "Rectangular reads and writes alike ignore the buffer's slice pitch",
           kReadRect | kWriteRect, "", [](const Intercepted& c) { return has_slices(c) && c.corner.slice_pitch != 0; },
           [](Intercepted& c, const Mode&) { c.corner.slice_pitch = 0; }, kDamagesData},
          {"square-rect-is-one-block", "A rectangle with as many rows as its row pitch is moved without its gaps",
           kRects, "",
           [](const Intercepted& c) {
             return c.region[1] == c.corner.row_pitch && c.region[1] == c.far_corner.row_pitch;
           },
           [](Intercepted& c, const Mode&) { c.corner.row_pitch = c.far_corner.row_pitch = c.region[0]; },
           kDamagesData},
          {"rect-copy-one-slice", "A rectangular copy moves only its first slice", kCopyRect, "", has_slices,
           [](Intercepted& c, const Mode&) { c.region[2] = 1; }, kDamagesData},
          {"image-read-pitch-ignored", "An image read ignores the host's pitches", kReadImage, "", has_far_pitch,
           zero_far_pitches},
          {"image-write-origin-ignored", "An image write ignores its origin", kWriteImage, "", has_origin, zero_origin},
          {"image-copy-origin-ignored", "An image copy ignores its source origin", kCopyImage, "", has_far_origin,
           zero_far_origin},
          {"image-fill-origin-ignored", "An image fill ignores its origin", kFillImage, "", has_origin, zero_origin},
          {"image-map-origin-ignored", "An image map ignores its origin", kMapImage, "", has_origin, zero_origin},
          {"image-loses-last-slice", "A write to a 3D image leaves out its last slice", kWriteImage, "", has_slices,
           [](Intercepted& c, const Mode&) { --c.region[2]; }},
          {"image-buffer-offset-ignored", "A copy between an image and a buffer ignores the buffer offset",
           kImageToBuffer | kBufferToImage, "", always,
           [](Intercepted& c, const Mode&) { c.offset = c.source_offset = 0; }},
      }};
}

}  // namespace clgate::faults
