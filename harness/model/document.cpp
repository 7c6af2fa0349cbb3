#include "model/document.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <rapidjson/error/en.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "model/text.hpp"
#include "os/error.hpp"

namespace clgate::model {
namespace {

constexpr std::size_t kDeepestNesting = 64;

using JsonPath = std::vector<std::string>;

/// The slips of hand editing in plain words, else the parser's own. `read` ends with the character at fault.
std::string_view syntax_problem(std::string_view what, std::string_view read) {
  const char last = read.back();
  if ((last == '}' || last == ']') && trim(read.substr(0, read.size() - 1)).ends_with(',')) {
    return "a comma after the last entry, before this bracket";
  }
  if (what.find("invalid literal") != std::string_view::npos) {
    return last == '/' || last == '#' ? "comments are not allowed; use a \"note\" key"
                                      : "expected a finite number, text in double quotes, true or false";
  }
  const std::size_t reason = what.find(" - ");
  return what.substr(reason == std::string_view::npos ? what.find(']') + 2 : reason + 3);
}

/// A slow pass over a text that is wrong, to say where and how.
class Scanner : public nlohmann::json_sax<Json> {
 public:
  Scanner(std::string_view text, const std::string& origin)
      : text_(text), stream_(std::string(text)), origin_(origin) {}

  void check() { Json::sax_parse(stream_, this); }

  std::size_t line_of(const JsonPath& path) {
    wanted_ = &path;
    check();
    return line();
  }

  bool null() override { return enter_value(); }
  bool boolean(bool) override { return enter_value(); }
  bool number_integer(number_integer_t) override { return enter_value(); }
  bool number_unsigned(number_unsigned_t) override { return enter_value(); }
  bool number_float(number_float_t, const string_t&) override { return enter_value(); }
  bool string(string_t&) override { return enter_value(); }
  bool binary(binary_t&) override { return enter_value(); }
  bool start_object(std::size_t) override { return open(false); }
  bool start_array(std::size_t) override { return open(true); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    if (!levels_.back().keys.insert(name).second) fail(fmt::format("the key \"{}\" appears twice", name));
    path_.back() = name;
    return true;
  }

  bool parse_error(std::size_t position, const std::string&, const nlohmann::detail::exception& error) override {
    const std::string_view at = text_.substr(text_.rfind('\n', read_so_far() - 1) + 1);
    for (const char* marker : {"<<<<<<<", "=======", ">>>>>>>", "|||||||"}) {
      if (at.starts_with(marker)) fail("a merge conflict marker; resolve the conflict first");
    }
    if (trim(text_).empty()) fail("the file is empty");
    if (position > text_.size()) fail("the file ends too early; was it cut off?");
    if (text_.substr(0, 4).find('\0') != std::string_view::npos) fail("the file is not UTF-8 text; save it as UTF-8");
    fail(fmt::format("not valid JSON: {:.200}", syntax_problem(error.what(), text_.substr(0, position))));
  }

 private:
  struct Level {
    bool is_list = false;
    std::size_t elements = 0;
    std::set<std::string> keys;
  };

  bool enter_value() {
    if (wanted_ == nullptr) return true;
    if (!levels_.empty() && levels_.back().is_list) path_.back() = std::to_string(levels_.back().elements++);
    return path_ != *wanted_;
  }

  bool open(bool is_list) {
    if (!enter_value()) return false;
    if (levels_.size() == kDeepestNesting) fail(fmt::format("nested more than {} deep", kDeepestNesting));
    levels_.push_back({.is_list = is_list});
    path_.emplace_back();
    return true;
  }

  bool close() {
    levels_.pop_back();
    path_.pop_back();
    return true;
  }

  std::size_t read_so_far() { return stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in); }

  /// The last character read is left out: after a number, the parser is one ahead.
  std::size_t line() {
    return 1 + std::ranges::count(text_.substr(0, std::max<std::size_t>(read_so_far(), 1) - 1), '\n');
  }

  [[noreturn]] void fail(std::string_view problem) {
    throw Error(fmt::format("{}:{}: {}", origin_, line(), clean_line(problem)));
  }

  std::string_view text_;
  std::istringstream stream_;
  const std::string& origin_;
  const JsonPath* wanted_ = nullptr;
  JsonPath path_;
  std::vector<Level> levels_;
};

}  // namespace

Document::Document(std::string_view text, std::string origin, UnknownKeys unknown_keys)
    : text_(text), origin_(std::move(origin)), unknown_keys_(unknown_keys) {
  constexpr unsigned kFlags =
      rapidjson::kParseIterativeFlag | rapidjson::kParseValidateEncodingFlag | rapidjson::kParseFullPrecisionFlag;
  copy_ = text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  // The parser may read a whole character past a broken one at the end.
  copy_.append(4, '\0');
  json_.ParseInsitu<kFlags>(copy_.data());
  if (!json_.HasParseError()) return;
  Scanner(text_, origin_).check();
  throw Error(fmt::format("{}: not valid JSON: {}", origin_, rapidjson::GetParseError_En(json_.GetParseError())));
}

Node Document::root() const { return {*this, json_}; }

int Document::require_format(int newest, std::string_view kind_of_file) const {
  const Node top = root();
  const auto members = json_.IsObject() ? top.members() : decltype(top.members())();
  const auto found = std::ranges::find(members, "format", [](const auto& one) { return Node::text_of(one.name); });
  if (found == members.end()) {
    top.fail(fmt::format("not a clgate {} file: it has no \"format\"", kind_of_file));
  }
  const Node format = top.child(*found);
  format.expect(format.json.IsNumber() && format.json.GetDouble() >= 1, "a whole number above 0");
  if (format.json.GetDouble() > newest) {
    format.fail(fmt::format("format {} is newer than this clgate reads (up to {}); upgrade clgate",
                            format.json.GetDouble(), newest));
  }
  return static_cast<int>(format.json.GetDouble());
}

void Node::fail(std::string_view problem) const {
  Scanner(document.text_, document.origin_).check();
  JsonPath path;
  for (const Node* node = this; node->parent != nullptr; node = node->parent)
    path.insert(path.begin(), node->parent->json.IsArray() ? std::to_string(node->index) : std::string(node->key));
  const std::size_t line = Scanner(document.text_, document.origin_).line_of(path);
  const std::string place = path.empty() ? "" : join(path, " > ") + ": ";
  throw Error(fmt::format("{}:{}: {}", document.origin_, line, clean_line(place + std::string(problem))));
}

void Node::refuse(std::string_view expected) const {
  Scanner(document.text_, document.origin_).check();  // before a value of any depth is written
  rapidjson::StringBuffer found;
  rapidjson::Writer writer(found);
  json.Accept(writer);
  fail(fmt::format("expected {}, found {:.60}", expected, clean_text(found.GetString())));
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

std::string to_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace clgate::model
