#include "script/writer.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace clgate::script {
namespace {

constexpr std::size_t kLineWidth = 110;

bool is_printable(char letter) { return letter >= ' ' && letter <= '~'; }

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    if (letter == '\n') {
      literal += "\\n\"\n    \"";
    } else if (letter == '"' || letter == '\\' || letter == '?') {  // "??" starts a trigraph
      literal += {'\\', letter};
    } else {
      literal += is_printable(letter) ? std::string(1, letter) : fmt::format("\\{:03o}", std::uint8_t(letter));
    }
  }
  return literal + '"';
}

/// Text that can neither end a block comment nor start one.
std::string c_comment(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return !is_printable(letter) || letter == '*' || letter == '?' || letter == '\\'; }, ' ');
  return text;
}

std::string declaration(std::string_view type, std::string_view name) {
  return fmt::format("{}{}{}", type, type.ends_with('*') ? "" : " ", name);
}

/// The first part of support.c, and those that `body` uses, at once or through others.
std::string support_for(std::string body) {
  static const std::map<std::string_view, std::string_view> files{
#include "support.inc"
  };
  constexpr std::string_view kRule = "/* ---- ";
  std::string parts;
  for (std::string_view rest = files.at("support"); rest.find(kRule) != std::string_view::npos;) {
    const std::string_view part = rest.substr(rest.rfind(kRule) + kRule.size());
    rest.remove_suffix(part.size() + kRule.size());
    const std::string name(model::trim(part.substr(0, part.find("*/"))));
    const auto occurs = [&](const char* form) { return body.find(fmt::format(fmt::runtime(form), name)) != body.npos; };
    if (!name.empty() && std::ranges::none_of(std::array{" {}(", "!{}(", "){}(", " {}, &", "struct {} "}, occurs))
      continue;
    const std::string_view text = part.substr(part.find('\n'));
    parts.insert(0, text);
    body += text;
  }
  return parts;
}

/// Writes the body of main(), a step at a time.
class Writer {
 public:
  explicit Writer(const Script& script) : script_(script) {
    for (const Step& step : script.steps) {
      for (const std::string& name : variables_in(step)) used_.insert(name);
    }
  }

  std::string constants;

  std::string body(const Occurrence& occurrence) {
    line("end_after({}, {});", script_.fault == Fault::hang ? 20 : 120, script_.fault == Fault::hang ? 1 : 0);
    for (std::size_t index = 0; index < occurrence.devices.size() && (index == 0 || used_.contains(kDevices[1]));
         ++index) {
      line("cl_device_id {0} = find_device(argc > 1 ? \"\" : {1},\n      argc > {2} ? argv[{2}] : {3}, {4});",
           name_of(kDevices.at(index)), c_string(occurrence.platform), index + 1, c_string(occurrence.devices[index]),
           index == 0 ? "NULL" : kDevices[0]);
    }
    for (const Step& step : script_.steps) look_up(step);
    line("cl_int error;");
    text_ += '\n';
    for (const Step& step : script_.steps) write(step);
    if (std::exchange(indent_, "  ") != indent_) line("}}");
    line("END(0, \"PASS\");");
    return text_;
  }

 private:
  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    text_ += indent_ + fmt::format(format, std::forward<Values>(values)...) + '\n';
  }

  /// Variables are numbered anew, since shrinking leaves gaps.
  const std::string& name_of(const std::string& name) {
    const auto [entry, is_new] = names_.try_emplace(name, name);
    if (is_new && name != kStatus) entry->second = fmt::format("{}{}", stem_of(name), ++counts_[stem_of(entry->first)]);
    return entry->second;
  }

  /// The prototype is taken from the call, since headers lack some extensions and differ on others.
  void look_up(const Step& step) {
    if (!is_extension(step.function) || !extensions_.insert(step.function).second) return;
    std::vector<std::string> types;
    for (const Term& argument : step.arguments) {
      const bool is_number = model::matches_filter("cl_uint:cl_int:size_t", argument.type);
      types.emplace_back(is_number && argument.kind == Term::Kind::number ? argument.type : "const void *");
    }
    line("typedef {}({});", declaration(step.result == kStatus ? "cl_int" : "void *", step.function + "_type"),
         fmt::join(types, ", "));
    line("{0}_type *{0} = ({0}_type *)extension(\"{0}\");", step.function);
  }

  std::string text_of(const Term& value) {
    switch (value.kind) {
      case Term::Kind::number: break;
      case Term::Kind::variable: return sum_of(value);
      case Term::Kind::address_of: return '&' + name_of(value.name);
      case Term::Kind::compound: return compound_of(value);
      case Term::Kind::function: return value.name;
      case Term::Kind::text:
        if (value.name.find('\n') == std::string::npos) return c_string(value.name);
        std::string name = fmt::format("source{}", ++counts_["source"]);
        constants += fmt::format("\nstatic const char {}[] =\n    {};\n", name, c_string(value.name));
        return name;
    }
    if (!value.name.empty()) return value.name;
    if (value.type == "cl_int") return std::to_string(static_cast<std::int32_t>(value.number));
    return value.number > INT64_MAX ? fmt::format("{:#x}", value.number) : std::to_string(value.number);
  }

  /// An invalid call may pass a handle of another type.
  std::string sum_of(const Term& value) {
    std::string text = name_of(value.name);
    for (const Term& part : value.parts) text += fmt::format(" + {} * {}", part.number, name_of(part.name));
    if (value.number != 0) text += fmt::format(" + {}", value.number);
    const bool needs_cast = !value.type.empty() && !value.type.ends_with("void *") && value.type != type_of(value.name);
    if (!needs_cast) return text;
    return text.find(' ') == std::string::npos ? fmt::format("({}){}", value.type, text)
                                               : fmt::format("({})({})", value.type, text);
  }

  std::string compound_of(const Term& value) {
    const bool is_array = value.type.ends_with("[]");
    if (is_array && value.parts.size() == 1 && value.parts[0].kind == Term::Kind::variable &&
        value.type == fmt::format("{}[]", type_of(value.parts[0].name)))
      return '&' + name_of(value.parts[0].name);
    std::vector<std::string> parts;
    for (const Term& part : value.parts) {
      if (part.member.empty()) {
        parts.push_back(text_of(part));
      } else if (part.kind != Term::Kind::number || part.number != 0) {
        parts.push_back(fmt::format(".{} = {}", part.member, text_of(part)));
      }
    }
    return fmt::format("{}({}){{{}}}", is_array ? "" : "&", value.type, parts.empty() ? "0" : model::join(parts, ", "));
  }

  std::string call_of(const Step& step) {
    constexpr std::size_t kRoomForResult = 24;
    std::string text = step.function + '(';
    std::size_t column = kRoomForResult + text.size();
    for (const Term& argument : step.arguments) {
      const std::string next = text_of(argument);
      if (&argument != step.arguments.data()) {
        const bool fits = column + next.size() < kLineWidth;
        text += fits ? ", " : ",\n    " + indent_;
        column = fits ? column + 2 : indent_.size() + 4;
      }
      text += next;
      column += next.size();
    }
    return text + ')';
  }

  void write(const Step& step) {
    if (step.role == Role::repeat) {
      line("for (size_t round = 0; {}(round); round++) {{", step.function);
      indent_ += "  ";
      return;
    }
    for (const std::string& name : variables_in(step)) {
      if (!names_.contains(name))
        line("{} = {};", declaration(type_of(name), name_of(name)), stem_of(name) == "watched" ? "{0}" : "0");
    }
    const std::string call = call_of(step);
    if (step.result == kStatus && step.expects == Expects::success) return line("CHECK({});", call);
    if (step.result == kStatus) {
      line("error = {};", call);
    } else if (used_.contains(step.result)) {
      line("{} = {};", declaration(type_of(step.result), name_of(step.result)), call);
    } else {
      line("{};", call);
    }
    if (step.expects == Expects::success) line("CHECK(error);");
    if (step.expects == Expects::refusal) line("check_refused(error);");
  }

  const Script& script_;
  std::set<std::string> used_;
  std::set<std::string> extensions_;
  std::map<std::string, std::string> names_;
  std::map<std::string_view, int> counts_;
  std::string indent_ = "  ";
  std::string text_;
};

}  // namespace

std::string program_of(const Script& script, const Occurrence& occurrence) {
  Writer writer(script);
  const std::string body = writer.body(occurrence);
  std::string comment;
  for (const std::string& line : occurrence.lines) comment += fmt::format(" *   {}\n", c_comment(line));
  return fmt::format(R"(/* An OpenCL memory fault, found by clgate on {}:
 *
{} *
 * Build: cc FILE -lOpenCL{}
 * Run:   ./a.out [PART OF A DEVICE NAME]...
 * Exit status: 1 or a signal if the fault shows, 0 if not, 2 if the program cannot get that far.
 * The steps are in main(), at the end.
 */{}{}
int main(int argc, char **argv) {{
{}}}
)",
                     c_comment(occurrence.devices.at(0)), comment,
                     body.find(" set_later(") == std::string::npos ? "" : " -pthread", support_for(body),
                     writer.constants, body);
}

}  // namespace clgate::script
