#include "support/access.hpp"

namespace clgate::suites {
namespace {

constexpr Invalid kForbidden{"what a host access flag forbids", CL_INVALID_OPERATION};

template <class Command>
testing::AssertionResult is_forbidden(auto kind, const Tracked& tracked, Range range) {
  const testing::AssertionResult blocking =
      fails_with(kForbidden, [&] { Command(kind, tracked, range).submit(Sync::blocking); });
  if (!blocking) return blocking;
  return fails_with(kForbidden, [&] { Command(kind, tracked, range).submit(Sync::event); });
}

}  // namespace

testing::AssertionResult obeys(const Access& access, Writer writer, const Tracked& tracked, Range range) {
  const bool by_host = from_host(writer) || maps(writer);
  if (by_host && (access.flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) != 0) {
    // On expected bytes of its own, since the buffer's must not change.
    const testing::AssertionResult refused = is_forbidden<Write>(writer, track(tracked.buffer, next_pattern()), range);
    if (!refused) return refused;
  } else {
    Write(writer, tracked, range).submit(Sync::blocking);
  }
  return is_intact(tracked, Reader::copy, range);
}

testing::AssertionResult obeys(const Access& access, Reader reader, const Tracked& tracked) {
  if (to_host(reader) && (access.flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) != 0) {
    return is_forbidden<Read>(reader, tracked, tracked.whole());
  }
  return is_intact(tracked, reader);
}

}  // namespace clgate::suites
