#include "memory/properties.hpp"

#include <algorithm>

#include "memory/user_event_block.hpp"
#include "os/pages.hpp"

namespace clgate::memory {
namespace {

Finding is_forbidden(const std::function<void(Sync)>& submit) {
  constexpr Invalid kForbidden{"what a host access flag forbids", CL_INVALID_OPERATION};
  const Finding blocking = fails_with(kForbidden, [&] { submit(Sync::blocking); });
  return blocking ? fails_with(kForbidden, [&] { submit(Sync::event); }) : blocking;
}

template <class Value>
void assert_query(const cl::Memory& object, cl_mem_info query, const char* name, Value expected) {
  Value answer{};
  object.getInfo(query, &answer);
  using Shown = std::conditional_t<std::is_pointer_v<Value>, const void*, Value>;
  if (answer != expected)
    fail(fmt::format("wrong {}", name), fmt::format("{} is {}, not {}", name, Shown{answer}, Shown{expected}));
}

}  // namespace

Finding shows(const Object& object, const Reader& reader, const Region& region, Sync sync, const HostPlace& place,
              std::optional<Range> changed) {
  Read read(reader, object, region, place);
  read.submit(sync);
  Finding found = read.is_right(changed);
  if (found && object.kind != Storage::buffer) read.unmap(sync);  // the Mapping suite has the unmaps of a buffer
  return found;
}

Finding is_intact(const Object& object, const std::optional<Reader>& reader, std::optional<Range> changed) {
  return shows(object, reader.value_or(command_for(object.kind, Action::read)), object.whole(), Sync::blocking, {},
               changed);
}

std::vector<RoundTrip> round_trips() {
  using enum Command;
  std::vector<RoundTrip> trips{{write, map},
                               {fill, read},
                               {copy, kernel},
                               {unmap, copy},
                               {write_rect, copy_rect},
                               {copy_rect, read_rect},
                               {{unmap, Variant::invalidating}, read},
                               {kernel, map}};
  for (const Writer& writer : Writer::all()) {
    if (std::ranges::count(trips, writer, &RoundTrip::writer) == 0) trips.push_back({writer, read});
  }
  for (const Reader& reader : Reader::all()) {
    if (std::ranges::count(trips, reader, &RoundTrip::reader) == 0) trips.push_back({write, reader});
  }
  return trips;
}

Finding arrives(const Buffer& buffer, const RoundTrip& trip, Range range, Sync sync, const HostPlace& place) {
  // Both last to the end, so that nothing but `sync` waits for their commands.
  Write write(trip.writer, buffer, range, place);
  write.submit(sync);
  Read read(trip.reader, buffer, range, place);
  read.submit(sync);
  Finding found = read.is_right();
  for (const Range rest : {Range{0, range.offset}, Range{range.end(), buffer.size - range.end()}}) {
    if (found && rest.size > 0) found = shows(buffer, Command::read, rest, Sync::blocking, {}, range);
  }
  return found;
}

Finding maps_user_memory(const Object& object, const Region& region) {
  Layout place = object.host_layout;
  std::tie(place.offset, place.row, place.slice) = std::tuple_cat(object.in_bytes(region.origin));
  std::vector<std::byte> rows(volume(object.in_bytes(region.size)));
  Mapping view(object, MapMode::read, region);
  copy_box(object.host, place, rows, {}, object.in_bytes(region.size));
  if (view.bytes().data() != &object.host[place.row_start(object.in_bytes(object.shape), 0)] ||
      view.layout().row_pitch != place.row_pitch)
    return {"another pointer", "the map did not return the region's place in host_ptr"};
  if (object.kind != Storage::buffer) view.unmap();
  return object.matches(rows, region);
}

bool maps_in_place(const Buffer& buffer, std::size_t size) {
  // A pointer must not be used after its unmap, so Linux is asked what lies at the address, which cannot fault.
  const std::byte* const address = Mapping(buffer, MapMode::read).bytes().data();
  const Pattern written = write_by_kernel(buffer, Range{0, size});
  queue().finish();
  std::vector<std::byte> there(size);
  return os::peek(address, there) && written.matches(there);
}

Finding obeys(Access access, const Writer& writer, const Buffer& buffer, Range range) {
  if (!writer.uses_host() || host_may(access, true)) {
    write_by(writer, buffer, range);
  } else {
    const std::vector<std::byte> before(buffer.expected().begin(), buffer.expected().end());
    if (Finding refused = is_forbidden([&](Sync sync) { write_by(writer, buffer, range, sync); }); !refused)
      return refused;
    std::ranges::copy(before, buffer.expected().begin());
  }
  return is_intact(buffer, Command::copy, range);
}

Finding obeys(Access access, const Reader& reader, const Buffer& buffer) {
  if (!reader.uses_host() || host_may(access, false)) return is_intact(buffer, reader);
  return is_forbidden([&](Sync sync) { Read(reader, buffer, buffer.whole()).submit(sync); });
}

cl_mem_flags with_kernel_access(Access access) {
  return flags_of(access) | (kernel_may(access, true) && kernel_may(access, false) ? CL_MEM_READ_WRITE : 0);
}

void assert_queries(const Buffer& buffer, cl_mem_flags flags, cl_mem parent, std::size_t offset) {
  assert_query<cl_mem_object_type>(buffer, CL_MEM_TYPE, "CL_MEM_TYPE", CL_MEM_OBJECT_BUFFER);
  assert_query(buffer, CL_MEM_SIZE, "CL_MEM_SIZE", buffer.size);
  assert_query(buffer, CL_MEM_OFFSET, "CL_MEM_OFFSET", offset);
  assert_query<void*>(buffer, CL_MEM_HOST_PTR, "CL_MEM_HOST_PTR", buffer.host.data());
  assert_query(buffer, CL_MEM_CONTEXT, "CL_MEM_CONTEXT", session().context()());
  assert_query(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, "CL_MEM_ASSOCIATED_MEMOBJECT", parent);
  assert_query(buffer, CL_MEM_FLAGS, "CL_MEM_FLAGS", flags);
}

RangeUse::RangeUse(Command by, bool as_target) : command(by), writes(as_target), name(row_of(by).word) {
  if (row_of(by).action == Action::copy) name += writes ? "To" : "From";
}

std::vector<RangeUse> RangeUse::all() {
  std::vector<RangeUse> uses;
  for (const CommandInfo& row : model::kCommands) {
    if (row.object != Storage::buffer || row.action == Action::unmap || row.action == Action::kernel) continue;
    if (row.source == Storage::buffer) uses.emplace_back(row.value, false);
    if (row.target == Storage::buffer) uses.emplace_back(row.value, true);
  }
  return uses;
}

Operand RangeUse::enqueue(const cl::Buffer& buffer, Range range, const cl::Buffer& other, Bytes host,
                          const Call& call) const {
  Operands operands{{.object = buffer(), .at = {range.offset}},
                    {other(), host.data()},
                    {range.size, 1, 1},
                    host.first(1),
                    CL_MAP_READ};
  if (writes) std::swap(operands.source, operands.target);
  return memory::enqueue(command, operands, call);
}

Finding is_refused(const Invalid& invalid, const RangeUse& use, const cl::Buffer& buffer, Range range) {
  const Buffer other(Placement::copy_host, range.size);
  std::vector<std::byte> host(range.size);
  return is_refused_unrun(invalid, [&](const Call& held) { use.enqueue(buffer, range, other, host, held); });
}

}  // namespace clgate::memory
