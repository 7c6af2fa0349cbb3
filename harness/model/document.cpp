#include "model/document.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <rapidjson/error/en.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <set>

#include "model/text.hpp"
#include "os/error.hpp"

namespace clgate::model {
namespace {

/// The slips of hand editing in plain words, and else the parser's own.
std::string syntax_problem(std::string_view text, std::size_t offset, rapidjson::ParseErrorCode code) {
  const std::string_view rest = text.substr(offset);
  const std::string_view line = text.substr(text.substr(0, offset).rfind('\n') + 1);
  for (const char* marker : {"<<<<<<<", "=======", ">>>>>>>", "|||||||"}) {
    if (line.starts_with(marker)) return "a merge conflict marker; resolve the conflict first";
  }
  if (trim(text).empty()) return "the file is empty";
  if (text.substr(0, 4).find('\0') != std::string_view::npos) return "the file is not UTF-8 text; save it as UTF-8";
  if (trim(rest).empty()) return "the file ends too early; was it cut off?";
  if ((rest[0] == '}' || rest[0] == ']') && trim(text.substr(0, offset)).ends_with(','))
    return "not valid JSON: a comma after the last entry, before this bracket";
  if (rest[0] == '/' || rest[0] == '#') return "comments are not allowed; use a \"note\" key";
  return fmt::format("not valid JSON at '{}': {}", clip(first_line(rest), 20),
                     code == rapidjson::kParseErrorValueInvalid
                         ? "expected a finite number, text in double quotes, true or false"
                         : rapidjson::GetParseError_En(code));
}

}  // namespace

Document::Document(std::string_view text, std::string origin, UnknownKeys unknown_keys)
    : text_(text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0)),
      origin_(std::move(origin)),
      unknown_keys_(unknown_keys) {
  constexpr unsigned kFlags =
      rapidjson::kParseIterativeFlag | rapidjson::kParseValidateEncodingFlag | rapidjson::kParseFullPrecisionFlag;
  // The parser may read a whole character past a broken one at the end.
  copy_.reserve(text_.size() + 4);
  copy_.append(text_).append(4, '\0');
  if (!json_.ParseInsitu<kFlags>(copy_.data()).HasParseError()) return;
  const std::size_t offset = std::min(json_.GetErrorOffset(), text_.size());
  fail_at(offset, syntax_problem(text_, offset, json_.GetParseError()));
}

Node Document::root() const { return {*this, json_}; }

void Document::fail_at(std::size_t offset, std::string_view problem) const {
  const auto line = 1 + std::ranges::count(text_.substr(0, offset), '\n');
  throw Error(fmt::format("{}:{}: {}", origin_, line, clean_line(problem)));
}

int Document::require_format(int newest, std::string_view kind_of_file) const {
  const Node top = root();
  const auto members = top.members();
  const auto found = std::ranges::find(members, "format", [](const auto& one) { return Node::text_of(one.name); });
  if (found == members.end()) top.fail(fmt::format("not a clgate {} file: it has no \"format\"", kind_of_file));
  const Node format = top.child(*found);
  format.expect(format.json.IsNumber() && format.json.GetDouble() >= 1, "a whole number above 0");
  if (format.json.GetDouble() > newest) {
    format.fail(fmt::format("format {} is newer than this clgate reads (up to {}); upgrade clgate",
                            format.json.GetDouble(), newest));
  }
  return static_cast<int>(format.json.GetDouble());
}

void Node::fail(std::string_view problem) const {
  // Only strings know their place. An element of a list goes by its own text or first key, and else by the list's key.
  const char* place = key.data();
  if (place == nullptr && json.IsString()) place = json.GetString();
  if (place == nullptr && !members().empty()) place = members().front().name.GetString();
  std::vector<std::string> path;
  for (const Node* node = this; node->parent != nullptr; node = node->parent) {
    if (place == nullptr) place = node->key.data();
    path.insert(path.begin(), node->parent->json.IsArray() ? std::to_string(node->index) : std::string(node->key));
  }
  document.fail_at(place == nullptr ? 0 : place - document.copy_.data(),
                   fmt::format("{}{}{}", fmt::join(path, " > "), path.empty() ? "" : ": ", problem));
}

void Node::refuse(std::string_view expected) const {
  const std::string found = json.IsObject() ? "an object" : json.IsArray() ? "a list" : clip(to_line(json), 60);
  fail(fmt::format("expected {}, found {}", expected, json.IsArray() && json.Empty() ? "[]" : found));
}

void Node::check_keys(std::span<const std::string_view> known) const {
  std::set<std::string_view> seen;
  for (const auto& member : members()) {
    const Node entry = child(member);
    if (!seen.insert(entry.key).second) entry.fail("the key appears twice");
    if (document.unknown_keys_ == UnknownKeys::rejected && std::ranges::count(known, entry.key) == 0)
      entry.fail(fmt::format("unknown key; the keys here are {}", fmt::join(known, ", ")));
  }
}

std::string to_line(const rapidjson::Value& value) {
  rapidjson::StringBuffer text;
  rapidjson::Writer writer(text);
  value.Accept(writer);
  return text.GetString();
}

}  // namespace clgate::model
