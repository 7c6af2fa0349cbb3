#include "device/recorded_memory.hpp"

#include <algorithm>
#include <cstring>

#include "os/pages.hpp"
#include "script/stores.hpp"

namespace clgate::device {
namespace {

constexpr std::uint64_t kLargestShadow = std::uint64_t{512} << 20;

const std::byte* pointer_to(std::uint64_t address) {
  return reinterpret_cast<const std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

Extent overlap(Extent one, Extent other) {
  const std::uint64_t start = std::max(one.start, other.start);
  return {start, std::max(std::min(one.end(), other.end()), start) - start};
}

}  // namespace

script::Term RecordedMemory::Area::at(std::uint64_t address) const {
  script::Term place = start;
  std::uint64_t offset = address - extent.start;
  const auto take = [&](std::uint64_t pitch, std::size_t count, const std::string& variable) {
    if (count < 2 || offset < pitch) return;
    place.parts.push_back(script::variable(variable, offset / pitch));
    offset %= pitch;
  };
  if (rows) {
    take(rows->layout.slice_pitch, rows->box[2], rows->slice_pitch);
    take(rows->layout.row_pitch, rows->box[1], rows->row_pitch);
  }
  place.number += offset;
  return place;
}

RecordedMemory::Area& RecordedMemory::add(Area area, bool has_shadow) {
  if (has_shadow && area.extent.size <= kLargestShadow) area.shadow.resize(area.extent.size);
  if (has_shadow && area.extent.size > kLargestShadow)
    add_({.role = script::Role::store,
          .function = "memset",
          .arguments = {area.start},
          .flaw = "its data is too large"});
  // The address is in use again, so what was there has been freed.
  if (area.kind != Kind::map) {
    std::erase_if(areas_, [&](const Area& other) {
      return other.kind != Kind::map && !other.is_watched() && overlap(other.extent, area.extent).size > 0;
    });
  }
  return areas_.emplace_front(std::move(area));
}

std::shared_ptr<void> RecordedMemory::add_host_memory(Extent extent) {
  const auto is_pinned = [&](const Area& area) { return area.kind == Kind::map && area.extent.contains(extent.start); };
  if (const auto map = std::ranges::find_if(areas_, is_pinned); map != areas_.end()) {
    // Another driver's map may start with other bytes, so those that are left as they were count as written too.
    constexpr int kInNoData = 0xfe;
    if (!map->shadow.empty()) std::memset(&map->shadow[extent.start - map->extent.start], kInNoData, extent.size);
    return nullptr;
  }
  auto life = std::make_shared<char>();
  add({.kind = Kind::host, .extent = extent, .start = script::variable(allocate_(extent)), .life = life}, true);
  return life;
}

void RecordedMemory::add_shared(Extent extent, const std::string& variable, bool is_open_to_host) {
  add({Kind::shared, extent, script::variable(variable)}, is_open_to_host);
  renew_shadows(extent);
}

void RecordedMemory::add_map(Extent extent, script::Term start, const std::string& object, bool is_writable,
                             std::optional<MappedRows> rows) {
  add({.kind = Kind::map, .extent = extent, .start = std::move(start), .object = object, .rows = std::move(rows)},
      is_writable);
}

std::optional<script::Term> RecordedMemory::end_map(std::uint64_t address, const std::string& object) {
  const auto map = std::ranges::find_if(areas_, [&](const Area& area) {
    return area.kind == Kind::map && area.extent.start == address && area.object == object;
  });
  if (map == areas_.end()) return std::nullopt;
  const std::vector<Extent> seen = not_on_loan(map->extent);
  if (!map->shadow.empty() && (seen.size() != 1 || seen.front().size != map->extent.size)) {
    add_({.role = script::Role::store,
          .function = "memset",
          .arguments = {map->start},
          .flaw = "what the host wrote to a map cannot be told from what the driver wrote"});
  }
  script::Term start = map->start;
  areas_.erase(map);
  return start;
}

void RecordedMemory::end_maps_of(const std::string& object) {
  std::erase_if(areas_, [&](const Area& area) { return area.kind == Kind::map && area.object == object; });
}

void RecordedMemory::end_shared(std::uint64_t address) {
  const Extent whole = whole_of(address);
  for (Area& area : areas_) {
    if (area.kind != Kind::host && whole.contains(area.extent.start)) area.shadow.clear();
  }
}

const RecordedMemory::Area* RecordedMemory::area_at(std::uint64_t address, bool within_maps) const {
  const auto found = std::ranges::find_if(areas_, [&](const Area& area) {
    return area.extent.contains(address) && (within_maps || area.kind != Kind::map);
  });
  return found == areas_.end() ? nullptr : &*found;
}

std::optional<script::Term> RecordedMemory::find(std::uint64_t address, bool within_maps) const {
  const Area* area = area_at(address, within_maps);
  return area == nullptr ? std::nullopt : std::optional(area->at(address));
}

Extent RecordedMemory::whole_of(std::uint64_t address) const {
  const Area* area = area_at(address, false);
  return area == nullptr ? Extent{} : area->extent;
}

Extent RecordedMemory::around(Extent extent) const {
  const Area* area = area_at(extent.start);
  return area != nullptr && area->kind == Kind::host ? area->extent : extent;
}

script::Term RecordedMemory::place_of(Extent extent) {
  auto* area = const_cast<Area*>(area_at(extent.start));
  const bool is_unwatched =
      area != nullptr && (area->kind == Kind::lent_by_call || (area->kind == Kind::host && area->life.expired()));
  if (area == nullptr || (is_unwatched && extent.end() > area->extent.end())) {
    extent.size = std::min(extent.size, 2 * kLargestShadow);
    area = &add({Kind::lent_by_call, extent, script::variable(allocate_(extent))}, true);
  }
  if (!area->is_watched() && !area->shadow.empty()) note_stores(*area, overlap(extent, area->extent));
  return area->at(extent.start);
}

std::vector<Extent> RecordedMemory::not_on_loan(Extent extent) const {
  std::vector<Extent> parts{extent};
  for (const Loan& loan : loans_) {
    for (const Extent part : std::exchange(parts, {})) {
      const Extent lent = overlap(part, loan.extent);
      if (lent.size == 0) parts.push_back(part);
      if (lent.size > 0 && lent.start > part.start) parts.push_back({part.start, lent.start - part.start});
      if (lent.size > 0 && lent.end() < part.end()) parts.push_back({lent.end(), part.end() - lent.end()});
    }
  }
  return parts;
}

// Memory that is not watched may have been freed, or may be shorter than an invalid call says, so it is only peeked at.
void RecordedMemory::note_stores(Area& area, Extent part) {
  for (const Extent own : not_on_loan(part)) {
    model::ConstBytes now(pointer_to(own.start), own.size);
    std::vector<std::byte> copy(area.is_watched() ? 0 : own.size);
    if (!area.is_watched() && !os::peek(now.data(), copy)) continue;
    if (!area.is_watched()) now = copy;
    const std::vector<script::Step> stores = script::stores_for(
        area.at(own.start), std::span(area.shadow).subspan(own.start - area.extent.start, own.size), now);
    std::ranges::for_each(stores, add_);
    if (!stores.empty()) renew_shadows(own);
  }
}

void RecordedMemory::note_stores() {
  for (Area& area : areas_) {
    if (!area.is_watched()) continue;
    if (!area.rows) note_stores(area, area.extent);
    for (std::size_t row = 0; area.rows && row < area.rows->box[1] * area.rows->box[2]; ++row)
      note_stores(area, {area.extent.start + area.rows->layout.row_start(area.rows->box, row), area.rows->box[0]});
  }
}

void RecordedMemory::renew_shadows(Extent extent) {
  for (Area& area : areas_) {
    const Extent part = overlap(extent, area.extent);
    if (part.size > 0 && !area.shadow.empty())
      os::peek(pointer_to(part.start), std::span(area.shadow).subspan(part.start - area.extent.start, part.size));
  }
}

void RecordedMemory::end_loans_of(std::size_t step) {
  for (const Loan& loan : loans_) {
    if (loan.step == step) renew_shadows(loan.extent);
  }
  std::erase_if(loans_, [&](const Loan& loan) { return loan.step == step; });
}

}  // namespace clgate::device
