#pragma once

// Every way to put bytes into a range of a buffer, and to get them out. A Write or a Read is prepared first, which may
// block on the worker's queue; enqueue() then issues the one command under test.

#include <array>
#include <memory>
#include <optional>

#include "support/calls.hpp"
#include "support/host_block.hpp"
#include "support/tracked.hpp"

namespace clgate::suites {

/// A rectangular route moves a single row. The command of a mapping writer is the unmap, always on the
/// worker's queue.
enum class Writer { write, write_rect, fill, copy, copy_rect, map, map_invalidate, kernel };
constexpr auto names_of(Writer) {
  return std::array{"Write", "WriteRect", "Fill", "Copy", "CopyRect", "Map", "MapInvalidate", "Kernel"};
}
constexpr bool maps(Writer writer) { return writer == Writer::map || writer == Writer::map_invalidate; }
constexpr bool from_host(Writer writer) { return writer == Writer::write || writer == Writer::write_rect; }

enum class Reader { read, read_rect, map, copy, copy_rect, kernel };
constexpr auto names_of(Reader) { return std::array{"Read", "ReadRect", "Map", "Copy", "CopyRect", "Kernel"}; }
constexpr bool to_host(Reader reader) { return reader <= Reader::map; }

/// New data for a range. The target's expected bytes change as soon as the Write is made.
class Write {
 public:
  Write(Writer writer, const Tracked& target, Range range, const HostPlace& place = {});

  void enqueue(const Call& call);

  /// Enqueues and waits, and then overwrites the source, which the driver must be done with.
  void submit(Sync sync);

 private:
  Writer writer_;
  cl::Buffer buffer_;
  Range range_;
  std::optional<HostBlock> source_;
  std::shared_ptr<cl::Buffer> other_;
  std::vector<std::byte> fill_;
  std::optional<Mapping> mapping_;
  Launch kernel_;
};

class Read {
 public:
  Read(Reader reader, const Tracked& source, Range range, const HostPlace& place = {});

  void enqueue(const Call& call);
  void submit(Sync sync);

  /// Once the command is done. A reader that ends on the host makes no further call.
  ConstBytes bytes();

  /// Whether bytes() are the source's expected ones, and no host byte beside them changed.
  testing::AssertionResult is_right(std::optional<Range> changed = {});

 private:
  Reader reader_;
  Tracked source_;
  Range range_;
  std::optional<HostBlock> target_;
  std::shared_ptr<cl::Buffer> other_;
  std::optional<Mapping> mapping_;
  Launch kernel_;
};

/// Whether the reader finds every byte of the buffer as expected.
testing::AssertionResult is_intact(const Tracked& tracked, Reader reader = Reader::read,
                                   std::optional<Range> changed = {});

/// A writer and a reader of different kinds, since errors that are the same both ways cancel.
struct Route {
  const char* name;
  Writer writer;
  Reader reader;
};

/// Every writer and every reader.
inline constexpr std::array kRoutes{Route{"Write_Map", Writer::write, Reader::map},
                                    Route{"Fill_Read", Writer::fill, Reader::read},
                                    Route{"Copy_Kernel", Writer::copy, Reader::kernel},
                                    Route{"Map_Copy", Writer::map, Reader::copy},
                                    Route{"WriteRect_CopyRect", Writer::write_rect, Reader::copy_rect},
                                    Route{"CopyRect_ReadRect", Writer::copy_rect, Reader::read_rect},
                                    Route{"MapInvalidate_Read", Writer::map_invalidate, Reader::read},
                                    Route{"Kernel_Map", Writer::kernel, Reader::map}};

/// Writes new data to the range and reads it back. The rest of the buffer is then compared too.
testing::AssertionResult round_trip(const Tracked& tracked, Writer writer, Reader reader, Range range,
                                    Sync sync = Sync::blocking, const HostPlace& place = {});

}  // namespace clgate::suites
