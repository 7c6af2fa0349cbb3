#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "check/cases.hpp"
#include "model/check.hpp"

namespace clgate::check {

/// What a check may declare besides its purpose and its cases.
struct Details {
  const char* rule = "";  ///< the section of the specification that a contract rests on; none if it is good sense
  bool timed = false;     ///< a trait that depends on the host; every rate does
  bool needs_peer = false;
  bool exhausts_memory = false;
  bool runs_alone = false;  ///< it reads a clock or a counter of the whole device, as every limit does
  bool runs_first = false;  ///< a rate that needs a process in which few commands have run
};

/// One case of a check, ready to run.
struct Case {
  CaseLabel label;
  std::function<void()> body;
  std::size_t bytes = 0;  ///< the largest size among its parameters
};

/// One check as its suite declares it. Its cases are made only when they are wanted.
struct Family {
  const char* suite;
  const char* name;
  model::Kind kind;
  const char* purpose;
  Details details;
  const char* file;
  int line;
  std::vector<Case> (*cases)();
};

struct Entry {
  model::CheckInfo info;
  const Family* family;
  std::function<void()> body;
};

bool enrol(const Family& family) noexcept;

/// The cases of each check whose "Suite.Check" is `wanted`: suites by name, and checks in the order of their file.
std::vector<Entry> catalogue(const std::function<bool(const std::string&)>& wanted);

/// The base of a check's body.
template <class Param>
class WithParam {
 public:
  explicit WithParam(const Param& param) : param_(param) {}
  const Param& GetParam() const { return param_; }

 private:
  const Param& param_;
};

template <class Value>
std::size_t bytes_in(const Value& value) {
  if constexpr (std::is_same_v<Value, std::size_t>) return value;
  return 0;
}

template <class Body, class AllCases>
std::vector<Case> bind_cases(const AllCases& cases) {
  std::vector<Case> bound(cases.params.size());
  for (std::size_t index = 0; index < bound.size(); ++index) {
    bound[index] = {cases.labels[index], [param = cases.params[index]] { Body(param).body(); }};
    bound[index].bytes = std::apply(
        [](const auto&... values) {
          return std::max({std::size_t{0}, bytes_in(values)...});
        },
        cases.params[index]);
  }
  return bound;
}

}  // namespace clgate::check

// Each declares a parameterized GoogleTest with the id Suite.Name/Case. `cases` comes from combine(), and GetParam()
// is a tuple. What follows `cases` initialises Details, as in `.rule = "Mapping Buffer Objects"`.
#define CLGATE_CONTRACT(suite, name, purpose, cases, ...) \
  CLGATE_CHECK(contract, suite, name, purpose, cases, __VA_ARGS__)
#define CLGATE_TRAIT(suite, name, purpose, cases, ...) CLGATE_CHECK(trait, suite, name, purpose, cases, __VA_ARGS__)
#define CLGATE_RATE(suite, name, purpose, cases, ...) CLGATE_CHECK(rate, suite, name, purpose, cases, __VA_ARGS__)
#define CLGATE_LIMIT(suite, name, purpose, cases, ...) CLGATE_CHECK(limit, suite, name, purpose, cases, __VA_ARGS__)

#define CLGATE_CHECK(kind, suite, name, purpose, cases, ...)                                        \
  auto suite##_##name##_cases() { return cases; }                                                   \
  struct suite##_##name : ::clgate::check::WithParam<decltype(suite##_##name##_cases())::Param> {   \
    using WithParam::WithParam;                                                                     \
    void body() const;                                                                              \
  };                                                                                                \
  [[maybe_unused]] const bool suite##_##name##_enrolled = ::clgate::check::enrol(                   \
      {#suite, #name, ::clgate::model::Kind::kind, purpose, {__VA_ARGS__}, __FILE__, __LINE__, [] { \
         return ::clgate::check::bind_cases<suite##_##name>(suite##_##name##_cases());              \
       }});                                                                                         \
  void suite##_##name::body() const
