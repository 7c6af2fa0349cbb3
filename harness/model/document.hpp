#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace clgate::model {

using Json = nlohmann::json;

struct Node;

/// In a file that people edit, a key that we do not know is a typing error. In one that a later clgate wrote, it is
/// not.
enum class UnknownKeys { rejected, ignored };

/// A parsed JSON text that can say where each of its values stands. `text` must outlive it.
class Document {
 public:
  /// Throws Error for bad syntax, merge markers, a duplicate key or nesting over 64 deep.
  Document(std::string_view text, std::string origin, UnknownKeys unknown_keys);

  Node root() const;

  /// Throws Error unless the "format" member is from 1 to `newest`.
  void require_format(int newest, std::string_view kind_of_file) const;

 private:
  friend struct Node;

  std::string_view text_;
  std::string origin_;
  UnknownKeys unknown_keys_;
  Json json_;
};

/// A value in a Document, and the way to it.
struct Node {
  const Document& document;
  const Json& json;
  const Node* parent = nullptr;
  std::string key;

  Node child(std::string name, const Json& value) const { return {document, value, this, std::move(name)}; }

  /// Throws an Error that reads "file:line: path: problem".
  [[noreturn]] void fail(std::string_view problem) const;
  void expect(bool holds, std::string_view expected) const;
  void reject_unknown_keys(const std::vector<const char*>& known) const;
};

/// On one line. Bytes that are not UTF-8 are replaced.
std::string to_line(const Json& json);

}  // namespace clgate::model
