#pragma once

#include <rapidjson/document.h>

#include <span>
#include <string>
#include <string_view>

namespace clgate::model {

struct Node;

/// In a file that people edit, a key that we do not know is a typing error. In one that a later clgate wrote, it is
/// not.
enum class UnknownKeys { rejected, ignored };

/// A parsed JSON text that can say on which line each of its values stands. `text` must outlive it.
class Document {
 public:
  /// Throws Error for bad syntax or merge markers.
  Document(std::string_view text, std::string origin, UnknownKeys unknown_keys);

  Node root() const;

  /// The "format" member. Throws Error unless it is from 1 to `newest`.
  int require_format(int newest, std::string_view kind_of_file) const;

 private:
  friend struct Node;

  /// Throws an Error that names the line on which this byte of the text stands.
  [[noreturn]] void fail_at(std::size_t offset, std::string_view problem) const;

  std::string_view text_;
  std::string origin_;
  UnknownKeys unknown_keys_;
  std::string copy_;  ///< parsed in place, so that each key of `json_` begins at its offset in the text
  rapidjson::Document json_;
};

/// A value in a Document, and the way to it.
struct Node {
  const Document& document;
  const rapidjson::Value& json;
  const Node* parent = nullptr;
  std::string_view key;
  std::size_t index = 0;  ///< in a list

  /// None unless it is an object. RapidJSON's own iterators are ambiguous in C++20.
  std::span<const rapidjson::Value::Member> members() const {
    if (!json.IsObject()) return {};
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

/// A value that clgate has written or read, on one line.
std::string to_line(const rapidjson::Value& value);

}  // namespace clgate::model
