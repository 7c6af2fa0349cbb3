#include "memory/routes.hpp"

#include <algorithm>

#include "memory/scratch.hpp"

namespace clgate::memory {
namespace {

/// The other end of a copy, or the target of a kernel that reads.
Part partner_of(const Object& object, const Region& region, const CommandInfo& command) {
  if (command.action == Action::copy && command.source == command.target) return object.partner_for(region);
  const Range range{command.action == Action::kernel ? object.position_of(region) : 48,
                    volume(object.in_bytes(region.size))};
  // The partner of an image or an allocation is small, so it gets other data first, which cannot match by chance.
  const bool is_small = object.storage() != Storage::buffer;
  // A driver that takes the offset for pixels then gives wrong data, and does not write beyond the buffer.
  const std::size_t size = range.offset * object.element_size + range.size;
  return {is_small ? std::make_shared<Buffer>(Placement::copy_host, size) : scratch_buffer(size), range};
}

/// A plain blocking read or write between a partner and the host.
void transfer(Action action, const Part& partner, HostBlock& block) {
  Operands operands{
      {.pointer = block.lend_to(queue())}, partner.object->at(partner.region.origin), partner.region.size};
  if (action == Action::read) std::swap(operands.source, operands.target);
  enqueue(command_for(partner.object->storage(), action), operands, {.blocking = CL_TRUE});
}

}  // namespace

template <bool Writes>
Route<Writes>::Route(Command by, Variant way)
    : command(by),
      variant(way),
      name(fmt::format("{}{}{}", way == Variant::padded ? "Padded" : "", row_of(by).route_word,
                       way == Variant::invalidating ? "Invalidate" : "")) {}

template <bool Writes>
std::vector<Route<Writes>> Route<Writes>::all(Storage object) {
  std::vector<Route> routes;
  for (const CommandInfo& row : model::kCommands) {
    if (row.object != object || (Writes ? row.target : row.source) != object) continue;
    routes.emplace_back(row.value);
    if (row.variant != Variant::plain) routes.emplace_back(row.value, row.variant);
  }
  return routes;
}

template <bool Writes>
std::size_t Route<Writes>::rank() const {
  static std::map<Storage, std::vector<Route>> lists;
  std::vector<Route>& routes = lists[row_of(command).object];
  if (routes.empty()) routes = all(row_of(command).object);
  return std::ranges::find(routes, *this) - routes.begin();
}

template struct Route<true>;
template struct Route<false>;

Write::Write(const Writer& writer, const Object& target, const Region& region, const HostPlace& place, Sync of_map)
    : command_(writer.command),
      target_(target),
      region_(region),
      pattern_(next_pattern()),
      operands_{.target = target.at(region.origin), .size = region.size} {
  if (writer.action() == Action::fill) {
    unit_.resize(target.fill_width(region, pattern_));
    pattern_.write(unit_, target.position_of(region));
    target.expect_filled(region, unit_);
    return;
  }
  target.expect(region, pattern_);
  if (writer.action() == Action::kernel) {
    operands_.launch = target.pattern_kernel(region, pattern_);
  } else if (writer.action() == Action::unmap) {
    const MapMode mode = writer.variant == Variant::invalidating ? MapMode::invalidate : MapMode::write;
    memory::submit(of_map, [&](const Call& call) { mapping_.emplace(target, mode, region, call); });
    target.copy_expected(region, mapping_->bytes(), mapping_->layout());
  } else if (writer.action() == Action::write) {
    if (writer.variant == Variant::padded) operands_.source.at = target.padded(region.size);
    source_.emplace(target, region, place, operands_.source.at);
  } else {
    partner_ = partner_of(target, region, row_of(command_));
    operands_.source = partner_->object->at(partner_->region.origin);
    give_partner_data();
  }
}

Write::Write(const Object& target, const Region& region, ConstBytes unit)
    : command_(command_for(target.kind, Action::fill)),
      target_(target),
      region_(region),
      operands_{.target = target.at(region.origin), .size = region.size},
      unit_(unit.begin(), unit.end()) {
  target.expect_filled(region, unit);
}

void Write::give_partner_data() {
  HostBlock data(target_, region_);
  transfer(Action::write, *partner_, data);
}

void Write::renew() {
  if (!unit_.empty()) return target_.expect_filled(region_, unit_);
  if (partner_) pattern_ = next_pattern();
  target_.expect(region_, pattern_);
  if (partner_) give_partner_data();
}

void Write::enqueue(const Call& call) {
  if (mapping_) return mapping_->unmap(call);
  if (source_) operands_.source.pointer = source_->lend_to(call.queue);
  const std::vector<std::byte> fill = unit_.empty() ? unit_ : target_.fill_pattern(unit_);
  // It outlives the call, so that a driver which reads a fill's pattern late finds zeros and not freed memory.
  alignas(128) thread_local std::array<std::byte, 128> lent;
  std::ranges::copy(fill, lent.begin());
  operands_.pattern = ConstBytes(lent).first(fill.size());
  memory::enqueue(command_, operands_, call);
  std::ranges::fill_n(lent.begin(), std::ssize(fill), std::byte{0});
}

void Write::submit(Sync sync) {
  memory::submit(sync, [this](const Call& call) { enqueue(call); });
  reuse_source();
}

void Write::reuse_source() const {
  if (source_) source_->reuse();
}

Read::Read(const Reader& reader, const Object& source, const Region& region, const HostPlace& place)
    : command_(reader.command),
      source_(source),
      region_(region),
      operands_{.source = source.at(region.origin), .size = region.size} {
  source.expected();  // computed now, so that the bytes can be compared as soon as the command is done
  if (reader.action() == Action::map) return;
  if (reader.variant == Variant::padded) host_layout_ = source.padded(region.size);
  target_.emplace(host_layout_.extent(source.in_bytes(region.size)), place);
  if (reader.uses_host()) return;
  partner_ = partner_of(source, region, row_of(command_));
  operands_.target = partner_->object->at(partner_->region.origin);
  if (reader.action() == Action::kernel)
    operands_.launch = source.copy_kernel(region, cl::Buffer(operands_.target.object, true));
}

void Read::enqueue(const Call& call) {
  if (!target_) {
    mapping_.emplace(source_, MapMode::read, region_, call);
    host_layout_ = mapping_->layout();
    return;
  }
  if (!partner_) operands_.target = {.pointer = target_->lend_to(call.queue), .at = host_layout_};
  memory::enqueue(command_, operands_, call);
}

void Read::submit(Sync sync) {
  memory::submit(sync, [this](const Call& call) { enqueue(call); });
}

ConstBytes Read::bytes() {
  if (partner_) transfer(Action::read, *partner_, *target_);
  const ConstBytes seen = mapping_ ? mapping_->bytes() : target_->bytes();
  const Triple box = source_.in_bytes(region_.size);
  if (seen.size() == volume(box)) return seen;
  rows_.resize(volume(box));
  copy_box(seen, host_layout_, rows_, {}, box);
  device::note_copy(rows_, seen.data(), host_layout_, box);
  return rows_;
}

Assertion Read::is_right(std::optional<Range> changed) {
  const ConstBytes seen = bytes();
  const auto written = [](ConstBytes all) { return std::ssize(all) - std::ranges::count(all, std::byte{0}); };
  if (target_ && !rows_.empty() && written(target_->bytes()) != written(rows_)) {
    std::vector<std::byte> padded(target_->bytes().size());
    copy_box(rows_, {}, padded, host_layout_, source_.in_bytes(region_.size));
    return {"host bytes beyond the range changed", "a read wrote to the padding between the host's rows or slices",
            holds(target_->bytes(), padded).failure.recorded_step};
  }
  const Assertion has_arrived = source_.matches(seen, region_, changed);
  return has_arrived && target_ ? target_->guards_hold() : has_arrived;
}

void Read::unmap(Sync sync) {
  if (mapping_) memory::submit(sync, [this](const Call& call) { mapping_->unmap(call); });
}

void write_by(const Writer& writer, const Object& target, const Region& region, Sync sync, const HostPlace& place) {
  // The map of a buffer always blocks here, since the Mapping suite checks the other ways to wait for it.
  Write(writer, target, region, place, target.storage() == Storage::buffer ? Sync::blocking : sync).submit(sync);
}

}  // namespace clgate::memory
