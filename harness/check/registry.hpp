#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "check/cases.hpp"
#include "model/check.hpp"

namespace clgate::check {

struct Entry;

/// One check as its suite declares it. Its cases are made only when they are wanted.
struct Family {
  const char* id;  ///< "Suite.Check"
  const char* file;
  int line;
  std::vector<Entry> (*cases)();
};

/// One case of a check, ready to run.
struct Entry {
  model::CheckInfo info;
  std::function<void()> body;
  const Family* family = nullptr;
};

bool enrol(const Family& family) noexcept;

/// The cases of each check whose "Suite.Check" is `wanted`: suites by name, and checks in the order of their file.
std::vector<Entry> catalogue(const std::function<bool(const std::string&)>& wanted);

/// The base of a check's body.
template <class Param>
struct WithParam {
  const Param& GetParam() const { return param_; }

  const Param& param_;
};

template <class Value>
std::size_t bytes_in(const Value& value) {
  if constexpr (std::is_same_v<Value, std::size_t>) return value;
  return 0;
}

/// The case that has these words and whose largest size is `bytes`, of the check that `shared` describes.
model::CheckInfo info_of_case(model::CheckInfo shared, Words words, Profile profile, std::size_t bytes);

template <class Body, class AllCases>
std::vector<Entry> bind_cases(const model::CheckInfo& shared, const AllCases& cases) {
  const auto largest = [](const auto&... values) { return std::max({std::size_t{0}, bytes_in(values)...}); };
  std::vector<Entry> bound(cases.list.size());
  std::ranges::transform(cases.list, bound.begin(), [&](const auto& one) {
    return Entry{info_of_case(shared, one.words(), one.profile, std::apply(largest, one.param)),
                 [param = one.param] { Body{{param}}.body(); }};
  });
  return bound;
}

}  // namespace clgate::check

// Each declares a parameterized GoogleTest with the id Suite.Name/Case. `cases` comes from combine(), and GetParam()
// is a tuple. What follows `cases` initialises further members of model::CheckInfo, as in
// `.rule = "Mapping Buffer Objects"`. Every rate is `per_host`, and every limit `runs_alone`.
#define CLGATE_CONTRACT(suite, name, purpose, cases, ...) \
  CLGATE_CHECK(contract, suite, name, purpose, cases, __VA_ARGS__)
#define CLGATE_TRAIT(suite, name, purpose, cases, ...) CLGATE_CHECK(trait, suite, name, purpose, cases, __VA_ARGS__)
#define CLGATE_RATE(suite, name, purpose, cases, ...) CLGATE_CHECK(rate, suite, name, purpose, cases, __VA_ARGS__)
#define CLGATE_LIMIT(suite, name, purpose, cases, ...) CLGATE_CHECK(limit, suite, name, purpose, cases, __VA_ARGS__)

#define CLGATE_CHECK(of_kind, suite, name, text, cases, ...)                                                 \
  auto suite##_##name##_cases() { return cases; }                                                            \
  struct suite##_##name : ::clgate::check::WithParam<decltype(suite##_##name##_cases())::Param> {            \
    void body() const;                                                                                       \
  };                                                                                                         \
  [[maybe_unused]] const bool suite##_##name##_enrolled = ::clgate::check::enrol(                            \
      {#suite "." #name, __FILE__, __LINE__, [] {                                                            \
         return ::clgate::check::bind_cases<suite##_##name>(                                                 \
             {.id = #suite "." #name, .kind = ::clgate::model::Kind::of_kind, .purpose = text, __VA_ARGS__}, \
             suite##_##name##_cases());                                                                      \
       }});                                                                                                  \
  void suite##_##name::body() const
