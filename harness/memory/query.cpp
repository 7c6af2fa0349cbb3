#include "memory/query.hpp"

#include "device/errors.hpp"

namespace clgate::memory {

Assertion answers(const Ask& ask, const Query& query, RightAnswer expected) {
  std::uint64_t answer = 0;
  std::size_t size = sizeof answer + 1;
  const cl_int status = ask(query.constant, query.size == 0 ? sizeof answer : query.size, &answer, &size);
  const std::string wrong = fmt::format("wrong {}", query.name);
  if (status != CL_SUCCESS)
    return {wrong, fmt::format("{} gives {}", query.name, error_name(status)),
            device::claim_status("", CL_SUCCESS, CL_SUCCESS)};
  const auto text = [&](std::uint64_t value) {
    return expected.is_pointer ? fmt::format("{:#x}", value) : std::to_string(value);
  };
  if (answer < expected.least || answer > expected.most) {
    return {wrong,
            fmt::format("{} is {}, not {}{}", query.name, text(answer), text(expected.least),
                        expected.most > expected.least ? " or more" : ""),
            device::claim_answer(query.name, expected.least, expected.most)};
  }
  if (size == query.size) return {};
  return {fmt::format("wrong size of {}", query.name),
          fmt::format("the answer to {} is said to have {} bytes, not {}", query.name, size, query.size)};
}

Assertion answers(const cl::Memory& object, const Query& query, RightAnswer expected) {
  const bool is_of_image = query.constant >= CL_IMAGE_FORMAT;
  const auto ask = [&](auto... arguments) {
    return is_of_image ? clGetImageInfo(object(), arguments...) : clGetMemObjectInfo(object(), arguments...);
  };
  return answers(ask, query, expected);
}

void assert_queries(const Buffer& buffer, cl_mem_flags flags, cl_mem parent, std::size_t offset) {
  assert_that(answers(buffer, CLGATE_QUERY(CL_MEM_TYPE, cl_uint), CL_MEM_OBJECT_BUFFER));
  assert_that(answers(buffer, CLGATE_QUERY(CL_MEM_SIZE, std::size_t), buffer.size));
  assert_that(answers(buffer, CLGATE_QUERY(CL_MEM_OFFSET, std::size_t), offset));
  assert_that(answers(buffer, CLGATE_QUERY(CL_MEM_HOST_PTR, void*), RightAnswer::of(buffer.host.data())));
  assert_that(answers(buffer, CLGATE_QUERY(CL_MEM_CONTEXT, void*), RightAnswer::of(session().context()())));
  assert_that(answers(buffer, CLGATE_QUERY(CL_MEM_ASSOCIATED_MEMOBJECT, void*), RightAnswer::of(parent)));
  assert_that(answers(buffer, CLGATE_QUERY(CL_MEM_FLAGS, cl_mem_flags), flags));
}

}  // namespace clgate::memory
