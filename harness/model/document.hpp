#pragma once

#include <rapidjson/document.h>

#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clgate::model {

/// For writing. RapidJSON reads, since the results of a fleet are gigabytes.
using Json = nlohmann::json;

struct Node;

/// In a file that people edit, a key that we do not know is a typing error. In one that a later clgate wrote, it is
/// not.
enum class UnknownKeys { rejected, ignored };

/// A parsed JSON text that can say where each of its values stands. `text` must outlive it.
class Document {
 public:
  /// Throws Error for bad syntax or merge markers.
  Document(std::string_view text, std::string origin, UnknownKeys unknown_keys);

  Node root() const;

  /// The "format" member. Throws Error unless it is from 1 to `newest`.
  int require_format(int newest, std::string_view kind_of_file) const;

 private:
  friend struct Node;

  std::string_view text_;
  std::string origin_;
  UnknownKeys unknown_keys_;
  std::string copy_;  ///< which holds the strings of `json_`
  rapidjson::Document json_;
};

/// A value in a Document, and the way to it.
struct Node {
  const Document& document;
  const rapidjson::Value& json;
  const Node* parent = nullptr;
  std::string_view key;
  std::size_t index = 0;  ///< in a list

  /// Of an object. RapidJSON's own iterators are ambiguous in C++20.
  std::span<const rapidjson::Value::Member> members() const {
    return {json.MemberBegin().operator->(), json.MemberCount()};
  }

  Node child(const rapidjson::Value::Member& member) const {
    return {document, member.value, this, text_of(member.name)};
  }

  static std::string_view text_of(const rapidjson::Value& value) {
    return {value.GetString(), value.GetStringLength()};
  }

  /// Throws an Error that reads "file:line: path: problem".
  [[noreturn]] void fail(std::string_view problem) const;
  [[noreturn]] void refuse(std::string_view expected) const;
  void expect(bool holds, std::string_view expected) const {
    if (!holds) refuse(expected);
  }

  /// Throws Error for a key that is there twice, and for an unknown one unless those are ignored.
  void check_keys(std::span<const std::string_view> known) const;
};

/// On one line. Bytes that are not UTF-8 are replaced.
std::string to_line(const Json& json);

}  // namespace clgate::model
