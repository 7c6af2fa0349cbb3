#pragma once

// The memory that recorded calls point into, and what the host writes there.

#include <functional>
#include <list>
#include <memory>
#include <optional>

#include "model/layout.hpp"
#include "script/script.hpp"

namespace clgate::device {

/// A stretch of the address space.
struct Extent {
  std::uint64_t start = 0;
  std::uint64_t size = 0;

  std::uint64_t end() const { return start + size; }
  bool contains(std::uint64_t address) const { return address - start < size; }
};

/// The rows of an image's map. Their pitches differ from driver to driver, so a script takes them from variables.
struct MappedRows {
  model::Triple box{};  ///< with the width in bytes
  model::Layout layout;
  std::string row_pitch;
  std::string slice_pitch;
};

/// A write of the host is seen as a difference from a shadow of the memory. The driver writes there too, but only
/// while a command has the memory on loan, and the shadow is renewed when the loan ends.
class RecordedMemory {
 public:
  /// `allocate` adds the step that makes zeroed host memory and gives its variable, and `add` adds any other.
  RecordedMemory(std::function<std::string(Extent)> allocate, std::function<void(script::Step)> add)
      : allocate_(std::move(allocate)), add_(std::move(add)) {}

  std::shared_ptr<void> add_host_memory(Extent extent);
  void add_shared(Extent extent, const std::string& variable, bool is_open_to_host);
  void add_map(Extent extent, script::Term start, const std::string& object, bool is_writable,
               std::optional<MappedRows> rows);

  /// Ends the latest map of the object, or else of SVM, at this address. Returns its start.
  std::optional<script::Term> end_map(std::uint64_t address, const std::string& object);
  void end_maps_of(const std::string& object);
  void end_shared(std::uint64_t address);

  /// `within_maps` says whether a map's pointer is taken where one covers the address.
  std::optional<script::Term> find(std::uint64_t address, bool within_maps = true) const;

  /// For the argument of a call. Memory that was not known is added with its contents.
  script::Term place_of(Extent extent);

  /// All of the allocation in which the address lies.
  Extent whole_of(std::uint64_t address) const;

  /// The extent, and in a block of host memory the rest of that, where a faulty driver may write too.
  Extent around(Extent extent) const;

  /// Adds steps for what the host has written.
  void note_stores();

  void lend(Extent extent, std::size_t step) { loans_.push_back({extent, step}); }
  void end_loans_of(std::size_t step);

 private:
  enum class Kind { lent_by_call, host, shared, map };

  struct Area {
    Kind kind;
    Extent extent;
    script::Term start;
    std::vector<std::byte> shadow;  ///< empty if the host does not write there
    std::weak_ptr<void> life;       ///< of Kind::host
    std::string object;
    std::optional<MappedRows> rows;

    bool is_watched() const {
      return !shadow.empty() && (kind == Kind::host ? !life.expired() : kind != Kind::lent_by_call);
    }
    script::Term at(std::uint64_t address) const;
  };

  struct Loan {
    Extent extent;
    std::size_t step;
  };

  Area& add(Area area, bool has_shadow);
  const Area* area_at(std::uint64_t address, bool within_maps = true) const;
  std::vector<Extent> not_on_loan(Extent extent) const;
  void note_stores(Area& area, Extent part);
  void renew_shadows(Extent extent);

  std::function<std::string(Extent)> allocate_;
  std::function<void(script::Step)> add_;
  std::list<Area> areas_;  ///< the latest first
  std::vector<Loan> loans_;
};

}  // namespace clgate::device
