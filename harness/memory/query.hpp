#pragma once

// Holding the answer to a query against what it must be.

#include <functional>

#include "memory/buffer.hpp"

namespace clgate::memory {

struct Query {
  cl_uint constant;
  const char* name;
  std::size_t size;  ///< of its answer, which is at most 8 bytes
};
#define CLGATE_QUERY(constant, type) (::clgate::memory::Query{constant, #constant, sizeof(type)})

/// The answers that are right, as numbers.
struct RightAnswer {
  RightAnswer(std::uint64_t exactly) : least(exactly), most(exactly) {}
  RightAnswer(std::uint64_t from, std::uint64_t to, bool as_pointer) : least(from), most(to), is_pointer(as_pointer) {}

  static RightAnswer at_least(std::uint64_t from) { return {from, UINT64_MAX, false}; }
  static RightAnswer of(const void* pointer) { return {word_of(pointer), word_of(pointer), true}; }

  std::uint64_t least;
  std::uint64_t most;
  bool is_pointer = false;
};

/// A function such as clGetEventInfo, less the object.
using Ask = std::function<cl_int(cl_uint, std::size_t, void*, std::size_t*)>;

/// Whether the query gives a right answer, and says how long that is.
Assertion answers(const Ask& ask, const Query& query, RightAnswer expected);

/// The same for a query of a memory object or an image.
Assertion answers(const cl::Memory& object, const Query& query, RightAnswer expected);

/// Ends the check unless the buffer's queries give its size, its host memory and these.
void assert_queries(const Buffer& buffer, cl_mem_flags flags, cl_mem parent = nullptr, std::size_t offset = 0);

}  // namespace clgate::memory
