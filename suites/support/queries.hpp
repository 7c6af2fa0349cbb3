#pragma once

#include "check/check.hpp"

namespace clgate::suites {

/// What a buffer was made from, beside its own size and host memory.
struct Origin {
  cl_mem_flags flags = 0;
  cl_mem parent = nullptr;
  std::size_t offset = 0;
};

/// Ends the check unless the query gives `expected`.
template <class Value>
void insist_on_query(const cl::Memory& object, cl_mem_info query, const char* name, Value expected) {
  Value answer{};
  object.getInfo(query, &answer);
  if (answer == expected) return;
  const auto number = [](Value value) {
    if constexpr (std::is_pointer_v<Value>)
      return static_cast<const void*>(value);
    else
      return value;
  };
  fail(fmt::format("wrong {}", name), fmt::format("{} is {}, not {}", name, number(answer), number(expected)));
}

inline void insist_on_queries(const Buffer& buffer, const Origin& origin) {
  insist_on_query<cl_mem_object_type>(buffer, CL_MEM_TYPE, "CL_MEM_TYPE", CL_MEM_OBJECT_BUFFER);
  insist_on_query(buffer, CL_MEM_SIZE, "CL_MEM_SIZE", buffer.size);
  insist_on_query(buffer, CL_MEM_OFFSET, "CL_MEM_OFFSET", origin.offset);
  insist_on_query<void*>(buffer, CL_MEM_HOST_PTR, "CL_MEM_HOST_PTR", buffer.host.data());
  insist_on_query(buffer, CL_MEM_CONTEXT, "CL_MEM_CONTEXT", session().context()());
  insist_on_query(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, "CL_MEM_ASSOCIATED_MEMOBJECT", origin.parent);
  insist_on_query(buffer, CL_MEM_FLAGS, "CL_MEM_FLAGS", origin.flags);
}

}  // namespace clgate::suites
