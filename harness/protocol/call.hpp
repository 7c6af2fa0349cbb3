#pragma once

// An OpenCL call with its arguments, as plain data that can lie in shared memory.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clgate::protocol {

struct Value {
  /// What `words` holds, in order.
  enum class Type : std::uint8_t {
    number,
    handle,
    pointer,     ///< into memory, whose alignment may matter
    content,     ///< of a few bytes that were passed by pointer
    pair,        ///< two numbers
    format,      ///< an image's channel order and channel type
    triple,      ///< three numbers
    events,      ///< the first three of a list
    buffer,      ///< the handle and the size
    sub_buffer,  ///< the same, and the origin
    image,       ///< the handle
  };

  Type type = Type::number;
  std::array<std::uint64_t, 3> words{};
};

struct Call {
  Call() = default;
  explicit Call(std::string_view function) { function.copy(letters.data(), letters.size() - 1); }

  std::string_view name() const { return {letters.begin(), std::ranges::find(letters, '\0')}; }

  std::array<char, 48> letters{};
  std::uint8_t count = 0;
  std::array<Value, 18> arguments{};
};

/// The names of a function's `count` parameters, which are empty where they are not known.
std::vector<std::string> parameters_of(std::string_view function, std::size_t count);

/// "CL_MAP_READ | CL_MAP_WRITE"; empty for a parameter that has no flags.
std::string flags_text(std::string_view parameter, std::uint64_t flags);

enum class Detail {
  brief,  ///< without handles and addresses, which mean something only beside other calls
  full,
};

/// "clEnqueueCopyBuffer(source: sub-buffer of 4096 bytes at 128, target: buffer of 64 bytes, ...)". Any bytes are
/// taken, since a driver may have written over them.
std::string describe(const Call& call, Detail detail);
std::string describe(const Value& value, Detail detail);

}  // namespace clgate::protocol
