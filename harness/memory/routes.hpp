#pragma once

// Every way to put bytes into a region of an object, and to get them out. A Write or a Read is prepared first, which
// may block on the current queue; enqueue() then issues the one command under test.

#include "memory/host_block.hpp"

namespace clgate::memory {

/// A command of the table, as a way to write or to read an object. A rectangular one moves a single row.
template <bool Writes>
struct Route {
  Route(Command by, Variant way = Variant::plain);

  /// All that the table has for a kind of object.
  static std::vector<Route> all(Storage object = Storage::buffer);

  std::size_t rank() const;
  Action action() const { return row_of(command).action; }

  /// Whether the host is the other end, as it is for a map.
  bool uses_host() const { return (Writes ? row_of(command).source : row_of(command).target) == Storage::host; }

  bool operator==(const Route&) const = default;

  Command command;
  Variant variant;
  std::string name;
};

/// The command of a writer that goes through a map is the unmap.
using Writer = Route<true>;
using Reader = Route<false>;
using Writers = std::vector<Writer>;
using Readers = std::vector<Reader>;

/// New data for a region. The target must outlive it, and its expected bytes change as soon as the Write is made.
class Write {
 public:
  /// `of_map` is how to wait for the map, if the writer needs one.
  Write(const Writer& writer, const Object& target, const Region& region, const HostPlace& place = {},
        Sync of_map = Sync::blocking);

  /// A fill that repeats `unit`.
  Write(const Object& target, const Region& region, ConstBytes unit);

  void enqueue(const Call& call);

  /// Enqueues and waits, and then overwrites the source, which the driver must be done with.
  void submit(Sync sync);

  /// Overwrites the source, if that is host memory. It makes no OpenCL call.
  void reuse_source() const;

  /// Prepares the same command to run again. A copy gets new data, and any other command repeats its data.
  void renew();

 private:
  void give_partner_data();

  Command command_;
  const Object& target_;
  Region region_;
  Pattern pattern_;
  Operands operands_;
  std::vector<std::byte> unit_;
  std::optional<Part> partner_;
  std::optional<HostBlock> source_;
  std::optional<Mapping> mapping_;
};

/// The source must outlive it.
class Read {
 public:
  Read(const Reader& reader, const Object& source, const Region& region, const HostPlace& place = {});

  void enqueue(const Call& call);
  void submit(Sync sync);

  /// The region, row after row, once the command is done. A reader that ends on the host makes no further call.
  ConstBytes bytes();

  /// Whether bytes() are the source's expected ones, and no host byte beside them changed.
  Assertion is_right(std::optional<Range> changed = {});

  /// Undoes the map, if the reader is one. Without this call it is undone at the end of the scope, where an error goes
  /// unseen.
  void unmap(Sync sync);

 private:
  Command command_;
  const Object& source_;
  Region region_;
  Operands operands_;
  Layout host_layout_;
  std::optional<Part> partner_;
  std::optional<HostBlock> target_;
  std::optional<Mapping> mapping_;
  std::vector<std::byte> rows_;
};

/// Gives the region new data, and waits for it only as `sync` says.
void write_by(const Writer& writer, const Object& target, const Region& region, Sync sync = Sync::blocking,
              const HostPlace& place = {});

}  // namespace clgate::memory
