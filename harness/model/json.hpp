#pragma once

// Maps structs to JSON and back. A struct lists its members once, in `fields(archive, value)`, found by argument
// lookup.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <boost/container/small_vector.hpp>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "model/document.hpp"
#include "model/names.hpp"
#include "model/text.hpp"

namespace clgate::model {

/// The values that a number may take, besides being finite; or, for `not_empty`, a list. A `rate` is positive, and
/// such that the ratio of two is finite too.
enum class Bounds { any, not_negative, positive, rate, percent, not_empty };

template <class T, template <class...> class Template>
inline constexpr bool kIs = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

template <class T>
void decode(const Node& node, T& value, Bounds bounds = Bounds::any);

void for_each_element(const Node& list, const auto& visit) {
  list.expect(list.json.IsArray(), "a list");
  for (rapidjson::SizeType index = 0; index < list.json.Size(); ++index)
    visit(Node{list.document, list.json[index], &list, {}, index});
}

/// Writes values on one line, with the members of a struct in the order of its fields.
class JsonWriter {
 public:
  template <class T>
  void required(std::string_view key, const T& value, Bounds = Bounds::any) {
    write(key);
    write(value);
  }
  /// Left out if it has the value that its absence stands for.
  template <class T>
  void optional(std::string_view key, const T& value, Bounds = Bounds::any, const T& absent = {}) {
    if (!(value == absent)) required(key, value);
  }
  /// Written for other programs, and worked out anew when read.
  void derived(std::string_view key, const auto& value) { required(key, value); }

  template <class T>
  void write(const T& value) {
    if constexpr (Named<T>) {
      write(name_of(value));
    } else if constexpr (std::is_same_v<T, bool>) {
      writer_.Bool(value);
    } else if constexpr (std::is_integral_v<T>) {
      writer_.Uint64(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      if (std::isfinite(value)) {
        writer_.Double(value);
      } else {
        writer_.Null();
      }
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      const std::string text = valid_utf8(value);
      writer_.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
    } else if constexpr (kIs<T, std::optional>) {
      write(*value);
    } else if constexpr (kIs<T, std::vector> || kIs<T, std::set>) {
      writer_.StartArray();
      for (const auto& element : value) write(element);
      writer_.EndArray();
    } else {
      writer_.StartObject();
      if constexpr (kIs<T, std::map>) {
        for (const auto& [key, element] : value) required(key, element);
      } else {
        fields(*this, const_cast<T&>(value));  // one list of fields serves both ways; the writer only reads
      }
      writer_.EndObject();
    }
  }

  std::string text() const { return {buffer_.GetString(), buffer_.GetSize()}; }

 private:
  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> writer_{buffer_};
};

std::string to_json(const auto& value) {
  JsonWriter writer;
  writer.write(value);
  return writer.text();
}

class ObjectReader {
 public:
  explicit ObjectReader(const Node& node) : node_(node) { node.expect(node.json.IsObject(), "an object"); }

  template <class T>
  void required(std::string_view key, T& value, Bounds bounds = Bounds::any) {
    const std::size_t before = found_;
    optional(key, value, bounds);
    if (missing_.empty() && found_ == before) missing_ = key;
  }

  template <class T>
  void optional(std::string_view key, T& value, Bounds bounds = Bounds::any) {
    if (const auto* member = find(key)) decode(node_.child(*member), value, bounds);
  }

  template <class T>
  void optional(std::string_view key, T& value, Bounds bounds, const T&) {
    optional(key, value, bounds);
  }

  void derived(std::string_view key, const auto&) { find(key); }

  /// For a list that the caller reads in a way of its own.
  void for_each_in(std::string_view key, const auto& visit) {
    if (const auto* member = find(key)) for_each_element(node_.child(*member), visit);
  }

  /// A misspelt key is also a missing one, and is the more useful to name.
  void finish() const {
    if (found_ < node_.json.MemberCount()) node_.check_keys({known_.data(), known_.size()});
    if (!missing_.empty()) node_.fail(fmt::format("the key \"{}\" is missing", missing_));
  }

 private:
  const rapidjson::Value::Member* find(std::string_view key) {
    known_.push_back(key);
    if (found_ == node_.json.MemberCount()) return nullptr;
    for (const auto& member : node_.members()) {
      if (member.name.GetStringLength() != key.size() || Node::text_of(member.name) != key) continue;
      ++found_;
      return &member;
    }
    return nullptr;
  }

  const Node& node_;
  boost::container::small_vector<std::string_view, 32> known_;
  std::size_t found_ = 0;
  std::string_view missing_;
};

template <class T>
void decode_number(const Node& node, T& value, Bounds bounds) {
  node.expect(node.json.IsNumber(), "a number");
  const auto number = node.json.GetDouble();
  node.expect((bounds != Bounds::positive && bounds != Bounds::rate) || number > 0, "a number above 0");
  node.expect(bounds != Bounds::rate || (number >= 1e-30 && number <= 1e30), "a number from 1e-30 to 1e30");
  node.expect(bounds != Bounds::not_negative || number >= 0, "a number of 0 or more");
  node.expect(bounds != Bounds::percent || (number >= 0 && number < 100), "a percentage from 0 to below 100");
  if constexpr (std::is_integral_v<T>) {
    const bool fits = node.json.IsUint64() ? std::in_range<T>(node.json.GetUint64())
                                           : number == std::floor(number) && number >= 0 &&
                                                 number < std::ldexp(1.0, std::numeric_limits<T>::digits);
    node.expect(fits, "a whole number of 0 or more");
  }
  value =
      std::is_integral_v<T> && node.json.IsUint64() ? static_cast<T>(node.json.GetUint64()) : static_cast<T>(number);
}

template <class T>
void decode(const Node& node, T& value, Bounds bounds) {
  if constexpr (Named<T>) {
    const auto found = node.json.IsString() ? from_name<T>(Node::text_of(node.json)) : std::nullopt;
    if (!found) node.refuse(fmt::format("one of \"{}\"", fmt::join(names_of(T{}), "\", \"")));
    value = *found;
  } else if constexpr (std::is_same_v<T, bool>) {
    node.expect(node.json.IsBool(), "true or false");
    value = node.json.GetBool();
  } else if constexpr (std::is_arithmetic_v<T>) {
    decode_number(node, value, bounds);
  } else if constexpr (std::is_same_v<T, std::string>) {
    node.expect(node.json.IsString(), "text in quotes");
    value = Node::text_of(node.json);
  } else if constexpr (kIs<T, std::optional>) {
    decode(node, value.emplace(), bounds);
  } else if constexpr (kIs<T, std::vector> || kIs<T, std::set>) {
    node.expect(node.json.IsArray(), "a list");
    node.expect(bounds != Bounds::not_empty || !node.json.Empty(), "a list that is not empty");
    value.clear();
    if constexpr (kIs<T, std::vector>) value.reserve(node.json.Size());
    for_each_element(node, [&](const Node& element) {
      if constexpr (kIs<T, std::vector>) {
        decode(element, value.emplace_back(), bounds);
      } else {
        typename T::value_type one{};
        decode(element, one, bounds);
        value.insert(std::move(one));
      }
    });
  } else if constexpr (kIs<T, std::map>) {
    node.expect(node.json.IsObject(), "an object");
    value.clear();
    for (const auto& member : node.members()) {
      const Node entry = node.child(member);
      const auto [place, is_new] = value.try_emplace(std::string(entry.key));
      if (!is_new) entry.fail("the key appears twice");
      decode(entry, place->second, bounds);
    }
  } else {
    ObjectReader reader(node);
    fields(reader, value);
    reader.finish();
  }
}

/// Throws Error, naming `origin` and the place, unless the text is a valid `T`.
template <class T>
T from_json(std::string_view text, const std::string& origin, UnknownKeys unknown_keys) {
  T value;
  decode(Document(text, origin, unknown_keys).root(), value);
  return value;
}

}  // namespace clgate::model
