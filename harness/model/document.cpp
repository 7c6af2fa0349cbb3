#include "model/document.hpp"

#include <fmt/format.h>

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

/// A pass over the text for what the parser lets through or does not keep: depth, duplicate keys, and lines.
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
  Scanner(text_, origin_).check();
  json_ = Json::parse(text_);
}

Node Document::root() const { return {*this, json_}; }

void Document::require_format(int newest, std::string_view kind_of_file) const {
  const Node top = root();
  if (!json_.is_object() || !json_.contains("format")) {
    top.fail(fmt::format("not a clgate {} file: it has no \"format\"", kind_of_file));
  }
  const Node format = top.child("format", json_["format"]);
  format.expect(format.json.is_number() && format.json >= 1, "a whole number above 0");
  if (format.json > newest) {
    format.fail(fmt::format("format {} is newer than this clgate reads (up to {}); upgrade clgate", format.json.dump(),
                            newest));
  }
}

void Node::fail(std::string_view problem) const {
  JsonPath path;
  for (const Node* node = this; node->parent != nullptr; node = node->parent) path.insert(path.begin(), node->key);
  const std::size_t line = Scanner(document.text_, document.origin_).line_of(path);
  const std::string place = path.empty() ? "" : join(path, " > ") + ": ";
  throw Error(fmt::format("{}:{}: {}", document.origin_, line, clean_line(place + std::string(problem))));
}

void Node::expect(bool holds, std::string_view expected) const {
  if (!holds) fail(fmt::format("expected {}, found {:.60}", expected, to_line(json)));
}

void Node::reject_unknown_keys(const std::vector<const char*>& known) const {
  if (document.unknown_keys_ == UnknownKeys::ignored) return;
  for (const auto& entry : json.items()) {
    if (std::find(known.begin(), known.end(), entry.key()) != known.end()) continue;
    child(entry.key(), entry.value()).fail(fmt::format("unknown key; the keys here are {}", fmt::join(known, ", ")));
  }
}

std::string to_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace clgate::model
