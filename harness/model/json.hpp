#pragma once

// Maps structs to JSON and back. A struct lists its members once, in `fields(archive, value)`, found by argument
// lookup.

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "model/document.hpp"
#include "model/names.hpp"

namespace clgate::model {

/// The values that a number may take, besides being finite; or, for `not_empty`, a list. A `rate` is positive, and
/// such that the ratio of two is finite too.
enum class Bounds { any, not_negative, positive, rate, percent, not_empty };

template <class T, template <class...> class Template>
inline constexpr bool kIs = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

template <class T>
Json encode(const T& value);
template <class T>
void decode(const Node& node, T& value, Bounds bounds = Bounds::any);

class ObjectWriter {
 public:
  template <class T>
  void required(const char* key, const T& value, Bounds = Bounds::any) {
    object[key] = encode(value);
  }

  /// Left out if it has the value that its absence stands for.
  template <class T>
  void optional(const char* key, const T& value, Bounds = Bounds::any, const T& absent = {}) {
    if (!(value == absent)) required(key, value);
  }

  /// Written for other programs, and worked out anew when read.
  void derived(const char* key, const Json& value) { object[key] = value; }

  Json object = Json::object();
};

class ObjectReader {
 public:
  explicit ObjectReader(const Node& node) : node_(node) { node.expect(node.json.is_object(), "an object"); }

  template <class T>
  void required(const char* key, T& value, Bounds bounds = Bounds::any) {
    if (missing_ == nullptr && !node_.json.contains(key)) missing_ = key;
    optional(key, value, bounds);
  }

  template <class T>
  void optional(const char* key, T& value, Bounds bounds = Bounds::any, const T& = {}) {
    known_.push_back(key);
    if (const auto found = node_.json.find(key); found != node_.json.end())
      decode(node_.child(key, *found), value, bounds);
  }

  void derived(const char* key, const Json&) { known_.push_back(key); }

  /// A misspelt key is also a missing one, and is the more useful to name.
  void finish() const {
    node_.reject_unknown_keys(known_);
    if (missing_ != nullptr) node_.fail(fmt::format("the key \"{}\" is missing", missing_));
  }

 private:
  const Node& node_;
  std::vector<const char*> known_;
  const char* missing_ = nullptr;
};

template <class T>
Json encode(const T& value) {
  if constexpr (Named<T>) {
    return name_of(value);
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    return value;
  } else if constexpr (kIs<T, std::optional>) {
    return encode(*value);
  } else if constexpr (kIs<T, std::vector> || kIs<T, std::set>) {
    Json array = Json::array();
    for (const auto& element : value) array.push_back(encode(element));
    return array;
  } else if constexpr (kIs<T, std::map>) {
    Json object = Json::object();
    for (const auto& [key, element] : value) object[key] = encode(element);
    return object;
  } else {
    ObjectWriter writer;
    fields(writer, const_cast<T&>(value));  // one list of fields serves both ways; the writer only reads
    return std::move(writer.object);
  }
}

template <class T>
void decode_number(const Node& node, T& value, Bounds bounds) {
  node.expect(node.json.is_number(), "a number");
  const auto number = node.json.get<double>();
  node.expect((bounds != Bounds::positive && bounds != Bounds::rate) || number > 0, "a number above 0");
  node.expect(bounds != Bounds::rate || (number >= 1e-30 && number <= 1e30), "a number from 1e-30 to 1e30");
  node.expect(bounds != Bounds::not_negative || number >= 0, "a number of 0 or more");
  node.expect(bounds != Bounds::percent || (number >= 0 && number < 100), "a percentage from 0 to below 100");
  if constexpr (std::is_integral_v<T>) {
    const bool fits = node.json.is_number_unsigned() ? std::in_range<T>(node.json.get<std::uint64_t>())
                                                     : number == std::floor(number) && number >= 0 &&
                                                           number < std::ldexp(1.0, std::numeric_limits<T>::digits);
    node.expect(fits, "a whole number of 0 or more");
  }
  value = node.json.get<T>();
}

template <class T>
void decode(const Node& node, T& value, Bounds bounds) {
  if constexpr (Named<T>) {
    const auto found = node.json.is_string() ? from_name<T>(node.json.get_ref<const std::string&>()) : std::nullopt;
    if (!found) node.expect(false, fmt::format("one of \"{}\"", fmt::join(names_of(T{}), "\", \"")));
    value = *found;
  } else if constexpr (std::is_same_v<T, bool>) {
    node.expect(node.json.is_boolean(), "true or false");
    value = node.json.get<bool>();
  } else if constexpr (std::is_arithmetic_v<T>) {
    decode_number(node, value, bounds);
  } else if constexpr (std::is_same_v<T, std::string>) {
    node.expect(node.json.is_string(), "text in quotes");
    value = node.json.get<std::string>();
  } else if constexpr (kIs<T, std::optional>) {
    decode(node, value.emplace(), bounds);
  } else if constexpr (kIs<T, std::vector> || kIs<T, std::set>) {
    node.expect(node.json.is_array(), "a list");
    node.expect(bounds != Bounds::not_empty || !node.json.empty(), "a list that is not empty");
    value.clear();
    for (std::size_t index = 0; index < node.json.size(); ++index) {
      typename T::value_type element{};
      decode(node.child(std::to_string(index), node.json[index]), element, bounds);
      value.insert(value.end(), std::move(element));
    }
  } else if constexpr (kIs<T, std::map>) {
    node.expect(node.json.is_object(), "an object");
    for (const auto& entry : node.json.items())
      decode(node.child(entry.key(), entry.value()), value[entry.key()], bounds);
  } else {
    ObjectReader reader(node);
    fields(reader, value);
    reader.finish();
  }
}

}  // namespace clgate::model
