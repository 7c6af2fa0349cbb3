#pragma once

// Reads the arguments of any OpenCL function by their types.

#include <cstring>
#include <type_traits>

#include "device/c_api.hpp"
#include "protocol/call.hpp"

namespace clgate::device {

/// The kind and the size with which the object was made, if it is among the last thousand or so; else its handle.
protocol::Value memory_value(cl_mem memory);

/// What a function's signature says of pointers whose type does not.
struct Signature {
  bool has_memory = false;    ///< its arrays of sizes are origins and regions
  bool has_region = false;    ///< clCreateSubBuffer
  bool has_argument = false;  ///< clSetKernelArg
};

inline std::uint64_t word_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

/// A few bytes that were passed by pointer.
inline protocol::Value content_of(const void* bytes, std::uint64_t size) {
  protocol::Value value{protocol::Value::Type::content};
  if (bytes == nullptr || size > sizeof value.words[0]) return {protocol::Value::Type::pointer, {word_of(bytes)}};
  std::memcpy(value.words.data(), bytes, size);
  return value;
}

/// `previous` is the argument before it, which for a list is its length.
template <class T>
protocol::Value value_of(T argument, std::uint64_t previous, Signature signature) {
  using Type = protocol::Value::Type;
  if constexpr (std::is_arithmetic_v<T>) {
    return {Type::number, {static_cast<std::uint64_t>(argument)}};
  } else if constexpr (std::is_null_pointer_v<T>) {
    return {Type::handle};
  } else {
    const auto address = reinterpret_cast<std::uintptr_t>(argument);
    if (argument == nullptr) return {std::is_void_v<std::remove_pointer_t<T>> ? Type::pointer : Type::handle};
    if constexpr (std::is_same_v<T, cl_mem>) {
      return memory_value(argument);
    } else if constexpr (std::is_same_v<T, const cl_mem*>) {
      return previous > 0 ? memory_value(*argument) : protocol::Value{Type::handle, {address}};
    } else if constexpr (std::is_same_v<T, const cl_event*>) {
      protocol::Value list{Type::events};
      for (std::size_t index = 0; index < std::min<std::uint64_t>(previous, list.words.size()); ++index)
        list.words.at(index) = word_of(argument[index]);
      return list;
    } else if constexpr (std::is_same_v<T, const std::size_t*>) {
      if (signature.has_memory) return {Type::triple, {argument[0], argument[1], argument[2]}};
      return {Type::number, {argument[0]}};
    } else if constexpr (std::is_same_v<T, const cl_image_format*>) {
      return {Type::format, {argument->image_channel_order, argument->image_channel_data_type}};
    } else if constexpr (std::is_same_v<T, const cl_image_desc*>) {
      return {Type::triple,
              {argument->image_width, argument->image_height, argument->image_depth | argument->image_array_size}};
    } else if constexpr (std::is_void_v<std::remove_pointer_t<T>>) {
      if (signature.has_argument) return content_of(argument, previous);
      if (!signature.has_region) return {Type::pointer, {address}};
      const auto* region = static_cast<const cl_buffer_region*>(argument);
      return {Type::pair, {region->origin, region->size}};
    } else {
      return {Type::handle, {address}};
    }
  }
}

template <class T>
inline constexpr std::size_t kWidthOf = sizeof(T);  // NOLINT(bugprone-sizeof-expression)

/// How C spells the type, as far as a recording needs to know it.
template <class T>
constexpr const char* c_type_of() {
#define CLGATE_SPELL(type) \
  if (std::is_same_v<T, type>) return #type
#define CLGATE_SPELL_HANDLE(type) \
  CLGATE_SPELL(type);             \
  if (std::is_same_v<T, const type*>) return "const " #type " *"
  CLGATE_SPELL(void);
  CLGATE_SPELL(cl_int);
  CLGATE_SPELL(cl_uint);
  CLGATE_SPELL_HANDLE(cl_command_queue);
  CLGATE_SPELL_HANDLE(cl_context);
  CLGATE_SPELL_HANDLE(cl_device_id);
  CLGATE_SPELL_HANDLE(cl_event);
  CLGATE_SPELL_HANDLE(cl_kernel);
  CLGATE_SPELL_HANDLE(cl_mem);
  CLGATE_SPELL_HANDLE(cl_program);
#undef CLGATE_SPELL_HANDLE
#undef CLGATE_SPELL
  if (std::is_same_v<T, cl_int*>) return "cl_int *";
  if (std::is_same_v<T, cl_event*>) return "cl_event *";
  if (std::is_same_v<T, const char*>) return "const char *";
  if (std::is_same_v<T, const char**>) return "const char **";
  if (std::is_same_v<T, const cl_image_desc*>) return "const cl_image_desc *";
  if (std::is_same_v<T, const cl_image_format*>) return "const cl_image_format *";
  return std::is_arithmetic_v<T> ? "size_t" : "void *";
}

template <class... Arguments>
protocol::Call call_of(const char* name, Arguments... arguments) {
  using All = void(Arguments...);
  [[maybe_unused]] constexpr Signature kSignature{
      .has_memory = (std::is_same_v<Arguments, cl_mem> || ...),
      .has_region = std::is_same_v<All, void(cl_mem, cl_mem_flags, cl_buffer_create_type, const void*, cl_int*)>,
      .has_argument = std::is_same_v<All, void(cl_kernel, cl_uint, std::size_t, const void*)>};
  protocol::Call call(name);
  static_assert(sizeof...(Arguments) <= std::tuple_size_v<decltype(call.arguments)>);
  [[maybe_unused]] std::uint64_t previous = 0;
  ((previous = (call.arguments[call.count++] = value_of(arguments, previous, kSignature)).words[0]), ...);
  return call;
}

}  // namespace clgate::device
