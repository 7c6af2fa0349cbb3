#include "support/routes.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "support/box.hpp"
#include "support/scratch.hpp"

namespace clgate::suites {
namespace {

/// Where a copy has the range in its other buffer: aligned alike, but elsewhere, so that swapped offsets show.
std::size_t other_offset(Range range) { return range.offset % 256 + 256; }

Triple start_at(std::size_t offset) { return {offset, 0, 0}; }
Triple row_of(Range range) { return {range.size, 1, 1}; }

/// Any of the widths that the range allows, changing from one fill to the next.
std::size_t fill_width(Range range, Pattern pattern) {
  const auto choices = static_cast<std::uint32_t>(std::countr_zero(range.offset | range.size | 128U)) + 1;
  return std::size_t{1} << (pattern.round % choices);
}

}  // namespace

Write::Write(Writer writer, const Tracked& target, Range range, const HostPlace& place)
    : writer_(writer), buffer_(target.buffer), range_(range) {
  const Pattern pattern = next_pattern();
  const Bytes expected = target.expected_in(range);
  if (writer == Writer::fill) {
    fill_.resize(fill_width(range, pattern));
    pattern.write(fill_, range.offset);
    tile(expected, fill_);
    return;
  }
  pattern.write(expected, range.offset);
  if (from_host(writer)) {
    source_.emplace(expected, place);
  } else if (maps(writer)) {
    mapping_.emplace(queue(), buffer_, writer == Writer::map ? CL_MAP_WRITE : CL_MAP_WRITE_INVALIDATE_REGION, range);
    pattern.write(mapping_->bytes(), range.offset);
  } else if (writer == Writer::kernel) {
    kernel_ = pattern_writer(session(), buffer_, range, pattern);
  } else {
    other_ = scratch_buffer(other_offset(range) + range.size);
    HostBlock data(expected, {});
    queue().enqueueWriteBuffer(*other_, CL_TRUE, other_offset(range), range.size, data.lend_to(queue()));
  }
}

void Write::enqueue(const Call& call) {
  const auto& [queue, blocking, wait, event] = call;
  const auto [offset, size] = range_;
  switch (writer_) {
    case Writer::write:
      queue.enqueueWriteBuffer(buffer_, blocking, offset, size, source_->lend_to(queue), wait, event);
      break;
    case Writer::write_rect:
      queue.enqueueWriteBufferRect(buffer_, blocking, start_at(offset), start_at(0), row_of(range_), 0, 0, 0, 0,
                                   source_->lend_to(queue), wait, event);
      break;
    case Writer::fill: enqueue_fill(call, buffer_, range_, fill_); break;
    case Writer::copy:
      queue.enqueueCopyBuffer(*other_, buffer_, other_offset(range_), offset, size, wait, event);
      break;
    case Writer::copy_rect:
      queue.enqueueCopyBufferRect(*other_, buffer_, start_at(other_offset(range_)), start_at(offset), row_of(range_), 0,
                                  0, 0, 0, wait, event);
      break;
    case Writer::map:
    case Writer::map_invalidate: mapping_->unmap(wait, event); break;
    case Writer::kernel: kernel_.enqueue(queue, wait, event); break;
  }
}

void Write::submit(Sync sync) {
  suites::submit(sync, [this](const Call& call) { enqueue(call); });
  if (source_) source_->reuse();
}

Read::Read(Reader reader, const Tracked& source, Range range, const HostPlace& place)
    : reader_(reader), source_(source), range_(range) {
  if (reader != Reader::map) target_.emplace(range.size, place);
  if (!to_host(reader)) other_ = scratch_buffer(std::max(range.offset, other_offset(range)) + range.size);
  if (reader == Reader::kernel) kernel_ = range_copier(session(), source.buffer, *other_, range);
}

void Read::enqueue(const Call& call) {
  const auto& [queue, blocking, wait, event] = call;
  const auto [offset, size] = range_;
  const cl::Buffer& buffer = source_.buffer;
  switch (reader_) {
    case Reader::read:
      queue.enqueueReadBuffer(buffer, blocking, offset, size, target_->lend_to(queue), wait, event);
      break;
    case Reader::read_rect:
      queue.enqueueReadBufferRect(buffer, blocking, start_at(offset), start_at(0), row_of(range_), 0, 0, 0, 0,
                                  target_->lend_to(queue), wait, event);
      break;
    case Reader::map: mapping_.emplace(queue, buffer, CL_MAP_READ, range_, blocking, wait, event); break;
    case Reader::copy: queue.enqueueCopyBuffer(buffer, *other_, offset, other_offset(range_), size, wait, event); break;
    case Reader::copy_rect:
      queue.enqueueCopyBufferRect(buffer, *other_, start_at(offset), start_at(other_offset(range_)), row_of(range_), 0,
                                  0, 0, 0, wait, event);
      break;
    case Reader::kernel: kernel_.enqueue(queue, wait, event); break;
  }
}

void Read::submit(Sync sync) {
  suites::submit(sync, [this](const Call& call) { enqueue(call); });
}

ConstBytes Read::bytes() {
  if (mapping_) return mapping_->bytes();
  if (other_) {
    const std::size_t offset = reader_ == Reader::kernel ? range_.offset : other_offset(range_);
    queue().enqueueReadBuffer(*other_, CL_TRUE, offset, range_.size, target_->lend_to(queue()));
  }
  return target_->bytes();
}

testing::AssertionResult Read::is_right(std::optional<Range> changed) {
  const testing::AssertionResult data = source_.matches(bytes(), range_, changed);
  return data && target_ ? target_->guards_hold() : data;
}

testing::AssertionResult is_intact(const Tracked& tracked, Reader reader, std::optional<Range> changed) {
  Read read(reader, tracked, tracked.whole());
  read.submit(Sync::blocking);
  return read.is_right(changed);
}

testing::AssertionResult round_trip(const Tracked& tracked, Writer writer, Reader reader, Range range, Sync sync,
                                    const HostPlace& place) {
  Write write(writer, tracked, range, place);
  write.submit(sync);
  Read read(reader, tracked, range, place);
  read.submit(sync);
  if (const testing::AssertionResult result = read.is_right(); !result) return result;
  for (const Range rest : {Range{0, range.offset}, Range{range.end(), tracked.buffer.size - range.end()}}) {
    if (rest.size == 0) continue;
    Read beside(Reader::read, tracked, rest);
    beside.submit(Sync::blocking);
    if (const testing::AssertionResult result = beside.is_right(range); !result) return result;
  }
  return testing::AssertionSuccess();
}

}  // namespace clgate::suites
