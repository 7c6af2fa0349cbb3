#include "memory/object.hpp"

#include <algorithm>
#include <cstring>

#include "memory/scratch.hpp"

namespace clgate::memory {

struct Object::Contents {
  /// A pattern that is still to be written, from `position` on.
  struct Note {
    Range range;
    Pattern pattern;
    std::size_t position = 0;
  };

  void write(const Note& note) const {
    note.pattern.write({bytes.get() + note.range.offset, note.range.size}, note.position);
  }

  std::size_t size = 0;
  std::shared_ptr<std::byte> bytes;
  std::vector<Note> notes{{.range = {0, size}}};
};

std::string describe(const Region& region, bool in_pixels) {
  const auto& [origin, size] = region;
  if (!in_pixels) return fmt::format("{} bytes at {}", size[0], origin[0]);
  return fmt::format("{}x{}x{} pixels at ({}, {}, {})", size[0], size[1], size[2], origin[0], origin[1], origin[2]);
}

void require_kind(ObjectKind kind) {
  const std::set<ObjectKind>& kinds = session().capabilities().kinds;
  if (kinds.contains(kind)) {
    sequence::Features features{"create"};
    sequence::add_features_of(kind, features);
    return meet(features);
  }
  require(storage_of(kind) != Storage::svm, "the device has no shared virtual memory of this grain");
  require(storage_of(kind) != Storage::usm, "the device has no unified shared memory of this kind");
  require(false, kinds.contains(ObjectKind::image_2d) ? "the device has no 2D images over buffers"
                                                      : "the device has no images");
}

void require_version(int version) {
  require(session().capabilities().version >= version,
          fmt::format("it needs OpenCL {}.{}", version / 100, version / 10 % 10));
}

void require_native_kernels() {
  require((session().device().getInfo<CL_DEVICE_EXECUTION_CAPABILITIES>() & CL_EXEC_NATIVE_KERNEL) != 0,
          "the device runs no native kernels");
}

void require_pipes() {
  require_version(200);
  require(query<cl_uint>(session().device(), CL_DEVICE_PIPE_MAX_PACKET_SIZE) > 0U, "the device has no pipes");
}

Object::Object(ObjectKind of_kind, const Triple& elements, std::size_t bytes_each)
    : kind(of_kind),
      shape(elements),
      element_size(bytes_each),
      size(volume(elements) * bytes_each),
      contents_(std::make_shared<Contents>(Contents{size})) {
  require_kind(kind);
}

void Object::narrow_to(Range range) {
  start_ += range.offset;
  shape[0] = size = range.size;
  if (!host.empty()) host = host.subspan(range.offset, range.size);
}

void Object::view_as(ObjectKind image, const Triple& pixels, std::size_t bytes_each, std::size_t row_pitch) {
  require_kind(image);
  kind = image;
  shape = pixels;
  element_size = bytes_each;
  row_pitch_ = row_pitch;
}

Region Object::inside() const {
  const auto [width, height, depth] = shape;
  const bool has_rows = height > 3;
  const bool has_slices = depth > 2;
  return {{3, has_rows ? 2U : 0U, has_slices ? 1U : 0U},
          {width - 6, has_rows ? height - 3 : height, has_slices ? depth - 2 : depth}};
}

Layout Object::padded(const Triple& box) const {
  const std::size_t row_pitch = (box[0] + 3) * element_size;
  // Drivers mix up the two pitches of a 1D array, which Regression.ArrayOfRowsTakesSlicePitch shows.
  const std::size_t rows = box[1] + (row_of(kind).has_rows ? 2 : 0);
  return {.row_pitch = row_pitch, .slice_pitch = shape[2] > 1 ? row_pitch * rows : 0};
}

Layout Object::place_of(const Region& region) const {
  const auto [offset, row, slice] = in_bytes(region.origin);
  return Layout{offset, row, slice, row_pitch_}.with_pitches(in_bytes(shape));
}

Bytes Object::expected() const {
  if (!contents_->bytes) {
    require_memory(0, 2 * contents_->size, 2 * contents_->size);  // with room for the other end of a transfer
    contents_->bytes = scratch_memory(contents_->size);
    for (const Contents::Note& note : contents_->notes) contents_->write(note);
  }
  return {contents_->bytes.get() + start_, size};
}

void Object::expect(const Region& region, Pattern pattern) const {
  const Triple box = in_bytes(region.size);
  if (volume(box) == contents_->size) contents_->notes.clear();
  for (std::size_t row = 0; row < box[1] * box[2]; ++row) {
    const Contents::Note note{
        {start_ + place_of(region).row_start(box, row), box[0]}, pattern, position_of(region) + row * box[0]};
    if (contents_->bytes) {
      contents_->write(note);
    } else {
      contents_->notes.push_back(note);
    }
  }
}

void Object::expect_filled(const Region& region, ConstBytes unit) const {
  const Triple box = in_bytes(region.size);
  for (std::size_t row = 0; row < box[1] * box[2]; ++row) {
    const Bytes bytes = expected({place_of(region).row_start(box, row), box[0]});
    std::ranges::copy(unit, bytes.begin());
    model::tile(bytes, unit.size());
  }
}

void Object::copy_expected(const Region& region, Bytes target, const Layout& layout) const {
  copy_box(expected(), place_of(region), target, layout, in_bytes(region.size));
}

Assertion Object::matches(ConstBytes actual, const Region& region, std::optional<Range> changed) const {
  if (!is_linear()) {
    std::vector<std::byte> rows(actual.size());
    copy_expected(region, rows);
    return holds(actual, rows);
  }
  const Range range{place_of(region).offset, actual.size()};
  if (are_equal(actual, expected(range))) return {};
  // The bytes are compared at their place in the whole object, so that the offsets in the message are the object's.
  std::vector<std::byte> seen(expected().begin(), expected().end());
  std::memcpy(&seen[range.offset], actual.data(), range.size);
  device::note_copy({&seen[range.offset], range.size}, actual.data(), {}, {range.size, 1, 1});
  if (Assertion is_right = holds(seen, expected(), changed); !is_right) return is_right;
  return {"data did not arrive", "the bytes were wrong at first and right a moment later"};
}

void keep_until_destroyed(cl::Memory& object, std::shared_ptr<void> memory) {
  using Owner = std::shared_ptr<void>;
  object.setDestructorCallback([](cl_mem, void* owner) { delete static_cast<Owner*>(owner); },
                               new Owner(std::move(memory)));
}

}  // namespace clgate::memory
