#include "memory/properties.hpp"

#include <algorithm>

#include "memory/user_event_block.hpp"
#include "os/pages.hpp"

namespace clgate::memory {
namespace {

Assertion is_forbidden(const std::function<void(Sync)>& submit) {
  constexpr Invalid kForbidden{"what a host access flag forbids", CL_INVALID_OPERATION};
  const Assertion blocking = fails_with(kForbidden, [&] { submit(Sync::blocking); });
  return blocking ? fails_with(kForbidden, [&] { submit(Sync::event); }) : blocking;
}

}  // namespace

Assertion shows(const Object& object, const Reader& reader, const Region& region, Sync sync, const HostPlace& place,
                std::optional<Range> changed) {
  Read read(reader, object, region, place);
  read.submit(sync);
  Assertion is_right = read.is_right(changed);
  // The Mapping suite checks the unmaps of a buffer.
  if (is_right && object.storage() != Storage::buffer) read.unmap(sync);
  return is_right;
}

Assertion is_intact(const Object& object, const std::optional<Reader>& reader, std::optional<Range> changed) {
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

Assertion arrives(const Buffer& buffer, const RoundTrip& trip, Range range, Sync sync, const HostPlace& place) {
  // Both last to the end, so that nothing but `sync` waits for their commands.
  Write write(trip.writer, buffer, range, place);
  write.submit(sync);
  Read read(trip.reader, buffer, range, place);
  read.submit(sync);
  Assertion is_right = read.is_right();
  for (const Range rest : {Range{0, range.offset}, Range{range.end(), buffer.size - range.end()}}) {
    if (is_right && rest.size > 0) is_right = shows(buffer, Command::read, rest, Sync::blocking, {}, range);
  }
  return is_right;
}

Assertion maps_user_memory(const Object& object, const Region& region) {
  Layout place = object.host_layout;
  std::tie(place.offset, place.row, place.slice) = std::tuple_cat(object.in_bytes(region.origin));
  std::vector<std::byte> rows(volume(object.in_bytes(region.size)));
  Mapping view(object, MapMode::read, region);
  copy_box(object.host, place, rows, {}, object.in_bytes(region.size));
  device::note_copy(rows, object.host.data(), place, object.in_bytes(region.size));
  const std::byte* const start = &object.host[place.row_start(object.in_bytes(object.shape), 0)];
  if (view.bytes().data() != start || (object.shape[1] > 1 && view.layout().row_pitch != place.row_pitch))
    return {"another pointer", "the map did not return the region's place in host_ptr",
            device::claim_mapped_at(view.bytes().data(), start)};
  if (object.storage() != Storage::buffer) view.unmap();
  return object.matches(rows, region);
}

bool maps_in_place(const Object& object, std::size_t size) {
  // A pointer must not be used after its unmap, so Linux is asked what lies at the address, which cannot fault.
  const void* const address = takes(object.kind, command_for(object.storage(), Action::map))
                                  ? Mapping(object, MapMode::read).bytes().data()
                                  : object.at({}).pointer;
  const Region start{0, std::min(size / object.element_size, object.shape[0])};
  const Pattern written = next_pattern();
  object.expect(start, written);
  const Launch launch = object.pattern_kernel(start, written);
  enqueue(command_for(object.kind, Action::kernel), {.target = object.at({}), .launch = launch});
  queue().finish();
  std::vector<std::byte> there(start.size[0] * object.element_size);
  return os::peek(static_cast<const std::byte*>(address), there) && written.matches(there);
}

Assertion kernel_swaps(const Object& object, const char* kernel, const std::function<void(const cl::Kernel&)>& pass) {
  const Buffer other(Placement::copy_host, object.size);
  const Launch launch =
      launch_of("indirect", kernel, object.size, cl::Buffer(), other, static_cast<cl_uint>(object.size));
  pass(launch.kernel);
  std::ranges::swap_ranges(object.expected(), other.expected());
  launch.enqueue();
  return is_intact(other);
}

Assertion kernel_swaps_through(const Object& object, cl_ulong address, cl_kernel_exec_info declaration) {
  const cl::Buffer table(session().context(), CL_MEM_COPY_HOST_PTR, sizeof address, &address);
  return kernel_swaps(object, "swap_through", [&](cl::Kernel kernel) {
    kernel.setArg(0, table);
    const cl_int status =
        declaration == 0 ? CL_SUCCESS : clSetKernelExecInfo(kernel(), declaration, sizeof address, &address);
    succeed("clSetKernelExecInfo", status);
    device::note_flaw("its data holds an address");
  });
}

Assertion obeys(Access access, const Writer& writer, const Buffer& buffer, Range range) {
  if (!writer.uses_host() || host_may(access, true)) {
    write_by(writer, buffer, range);
  } else {
    const std::vector<std::byte> before(buffer.expected().begin(), buffer.expected().end());
    if (Assertion refused = is_forbidden([&](Sync sync) { write_by(writer, buffer, range, sync); }); !refused)
      return refused;
    std::ranges::copy(before, buffer.expected().begin());
  }
  return is_intact(buffer, Command::copy, range);
}

Assertion obeys(Access access, const Reader& reader, const Buffer& buffer) {
  if (!reader.uses_host() || host_may(access, false)) return is_intact(buffer, reader);
  return is_forbidden([&](Sync sync) { Read(reader, buffer, buffer.whole()).submit(sync); });
}

cl_mem_flags with_kernel_access(Access access) {
  return flags_of(access) | (kernel_may(access, true) && kernel_may(access, false) ? CL_MEM_READ_WRITE : 0);
}

RangeUse::RangeUse(Command by, bool as_target) : command(by), writes(as_target), name(row_of(by).word) {
  if (row_of(by).source == row_of(by).target) name += writes ? "To" : "From";
}

std::vector<RangeUse> RangeUse::all(Storage object) {
  std::vector<RangeUse> uses;
  for (const CommandInfo& row : model::kCommands) {
    if (row.object != object || row.action == Action::unmap || row.action == Action::kernel) continue;
    if (row.source == object) uses.emplace_back(row.value, false);
    if (row.target == object) uses.emplace_back(row.value, true);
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

Assertion is_refused(const Invalid& invalid, const RangeUse& use, const cl::Buffer& buffer, Range range) {
  const Buffer other(Placement::copy_host, range.size);
  std::vector<std::byte> host(range.size);
  return is_refused_unrun(invalid, [&](const Call& held) { use.enqueue(buffer, range, other, host, held); });
}

}  // namespace clgate::memory
