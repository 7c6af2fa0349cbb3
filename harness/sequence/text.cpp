#include "sequence/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <limits>
#include <set>
#include <span>
#include <sstream>
#include <utility>

#include "model/text.hpp"
#include "os/error.hpp"
#include "sequence/plan.hpp"
#include "sequence/rules.hpp"

namespace clgate::sequence {
namespace {

template <class Visit, class... Items>
void for_each_setting(Visit visit, Items&... item) {
  if constexpr ((std::is_same_v<std::remove_const_t<Items>, Queue> && ...)) {
    visit("device", item.device...);
    visit("out-of-order", item.out_of_order...);
  } else {
    visit("id", item.id...);
    for_each_field(visit, item...);
    visit("times", item.times...);
  }
}

template <class Item>
std::string write_item(std::string_view kind, const Item& item) {
  std::string text(kind);
  const Item blank;
  for_each_setting(
      [&]<class Field>(const char* name, Field value, Field usual) {
        if (value == usual) return;
        if constexpr (model::Named<Field>) {
          text += fmt::format(" {}={}", name, model::name_of(value));
        } else {
          text += fmt::format(" {}={:d}", name, value);
        }
      },
      item, blank);
  return text;
}

std::vector<std::string> items_of(const Sequence& sequence) {
  std::vector<std::string> items;
  items.reserve(sequence.queues.size() + sequence.commands.size());
  for (const Queue& queue : sequence.queues) items.push_back(write_item("queue", queue));
  for (const CommandSpec& command : sequence.commands) items.push_back(write_item(model::name_of(command.op), command));
  return items;
}

/// Decimal with an optional unit, or hexadecimal.
std::optional<Size> number_in(std::string_view text) {
  static const std::map<std::string_view, int> shifts{{"", 0},   {"b", 0},    {"k", 10}, {"kib", 10},
                                                      {"m", 20}, {"mib", 20}, {"g", 30}, {"gib", 30}};
  const bool is_hexadecimal = text.starts_with("0x");
  Size number = 0;
  const auto [end, error] = std::from_chars(text.data() + (is_hexadecimal ? 2 : 0), text.data() + text.size(), number,
                                            is_hexadecimal ? 16 : 10);
  const auto shift = shifts.find({end, text.data() + text.size()});
  if (error != std::errc{} || shift == shifts.end() || number > std::numeric_limits<Size>::max() >> shift->second)
    return std::nullopt;
  return number << shift->second;
}

/// `value` is absent if the name stood alone.
template <class Field>
void read_value(const std::string& name, const std::optional<std::string>& value, Field& field) {
  const auto reject = [&](const std::string& expected) {
    return Error(value ? fmt::format("{}={}: expected {}", name, *value, expected)
                       : fmt::format("{} needs = and {}", name, expected));
  };
  if constexpr (model::Named<Field>) {
    const auto choice = model::from_name<Field>(value.value_or(""));
    if (!choice) throw reject(fmt::format("one of {}", fmt::join(names_of(Field{}), ", ")));
    field = *choice;
  } else if constexpr (std::is_same_v<Field, bool>) {
    field = !value || *value == "1" || *value == "yes" || *value == "true";
    if (!field && value != "0" && value != "no" && value != "false") throw reject("yes or no");
  } else {
    const std::optional<Size> number = number_in(value.value_or(""));
    if (!number || !std::in_range<Field>(*number)) throw reject("a whole number, such as 4096, 4KiB or 0x1000");
    field = static_cast<Field>(*number);
  }
}

/// Each "=" is a word of its own.
template <class Item>
Item read_item(Item item, std::span<const std::string> words) {
  std::set<std::string> given;
  for (std::size_t at = 0; at < words.size();) {
    const std::string& name = words[at++];
    std::optional<std::string> value;
    if (at < words.size() && words[at] == "=") {
      value = at + 1 < words.size() ? words[at + 1] : "";
      at += 2;
    }
    std::vector<std::string_view> names;
    for_each_setting(
        [&](const char* known, auto& field) {
          names.emplace_back(known);
          if (name == known) read_value(name, value, field);
        },
        item);
    if (std::ranges::count(names, name) == 0)
      throw Error(fmt::format("'{}' is no setting; they are {}", name, fmt::join(names, ", ")));
    if (!given.insert(name).second) throw Error(name + " is given twice");
  }
  return item;
}

void read_statement(std::string text, SequenceFile& file) {
  Sequence& sequence = file.sequence;
  boost::replace_all(text, "=", " = ");
  boost::replace_all(text, "_", "-");
  boost::replace_all(text, "\xc2\xa0", " ");  // the space that comes with text from a web page
  const std::vector<std::string> words = model::split(model::lower_case(text), " \t\f\v");
  if (words.empty()) return;
  const auto settings = std::span(words).subspan(1);
  if (words[0] == kCallsOnly || words[0] == kTimed) {
    if (!settings.empty()) throw Error(words[0] + " takes no setting");
    (words[0] == kTimed ? file.is_timed : file.is_calls_only) = true;
    return;
  }
  if (words[0] == "queue") return sequence.queues.push_back(read_item(Queue{}, settings));
  const auto op = model::from_name<Op>(words[0]);
  if (!op)
    throw Error(fmt::format("'{}' is no command; they are queue, {}, {}, {}", words[0], kCallsOnly, kTimed,
                            fmt::join(names_of(Op{}), ", ")));
  const Id next = sequence.commands.empty() ? 1 : sequence.commands.back().id + 1;
  sequence.commands.push_back(read_item(CommandSpec{.id = next, .op = *op}, settings));
}

Error mistake(const std::string& origin, std::size_t line, std::string_view what) {
  return Error(fmt::format("{}:{}: {}", origin, line, model::clip(model::clean_line(what), 1000)));
}

SequenceFile parse(std::string text, const std::string& origin) {
  if (text.find('\0') != std::string::npos) throw mistake(origin, 1, "the file is not UTF-8 text; save it as UTF-8");
  boost::replace_all(text, model::kByteOrderMark, "");
  boost::replace_all(text, "\r\n", "\n");
  boost::replace_all(text, "\r", "\n");
  SequenceFile parsed{.sequence = {{}, {}}};
  Sequence& sequence = parsed.sequence;
  std::istringstream lines(text);
  std::size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    const std::size_t comment = line.find('#');
    try {
      for (const std::string& statement : model::split(line.substr(0, comment), ";")) read_statement(statement, parsed);
      if (!sequence.queues.empty() && sequence.queues.back().device > 1)
        throw Error("the device is 0, or 1 for its peer");
    } catch (const Error& error) {
      throw mistake(origin, number, error.what());
    }
    parsed.lines.resize(sequence.commands.size(), number);
    if (comment != std::string::npos && parsed.title.empty() && sequence.queues.empty() && sequence.commands.empty())
      parsed.title = model::clean_line(line.substr(comment + 1));
  }
  if (sequence.queues.empty()) sequence.queues.emplace_back();
  return parsed;
}

/// Says why the rules refuse the command. `last` is the id of the one before it.
std::string complaint_about(const CommandSpec& command, Id last, const Rules& rules) {
  const std::string_view name = model::name_of(command.op);
  std::vector<const char*> idle;
  const CommandSpec tidy = tidied(command);
  const auto note_if_idle = [&](const char* setting, auto given, auto kept) {
    if (given != kept) idle.push_back(setting);
  };
  for_each_field(note_if_idle, command, tidy);
  if (!idle.empty()) return fmt::format("{} means nothing to this {}", idle.front(), name);
  if (command.id <= last) return fmt::format("the id must be above {}, which is that of the command before", last);
  std::string text = fmt::format("this {} is not valid: {}", name, rules.objection(command));
  const auto is_unknown = [&](Id id) { return id != 0 && !rules.buffers().contains(id); };
  if (command.op != Op::unmap && (is_unknown(command.buffer) || is_unknown(command.source))) {
    std::vector<Id> ids;
    for (const auto& [id, buffer] : rules.buffers()) ids.push_back(id);
    text += fmt::format(". Every command takes an id, and those of objects are now {{{}}}", fmt::join(ids, ", "));
  }
  return text;
}

}  // namespace

std::string to_text(const Sequence& sequence) { return model::join(items_of(sequence), "; "); }

std::string to_file_text(const Sequence& sequence, const std::vector<std::string>& comments, bool is_timed) {
  std::string text;
  for (const std::string& comment : comments) text += fmt::format("# {}\n", model::clean_line(comment));
  if (is_timed) text += fmt::format("{}\n", kTimed);
  if (!compares_bytes(plan_of(sequence, any_device()))) text += fmt::format("{}\n", kCallsOnly);
  return fmt::format("{}{}\n", text, fmt::join(items_of(sequence), "\n"));
}

Sequence from_text(std::string_view text) { return parse(std::string(text), "cannot read the sequence").sequence; }

SequenceFile parse_file(std::string_view text, const std::string& origin) {
  SequenceFile parsed = parse(std::string(text), origin);
  const std::vector<CommandSpec>& commands = parsed.sequence.commands;
  if (commands.empty()) throw mistake(origin, 1, "the file has no command");
  Rules rules(any_device(), parsed.sequence.queues);
  for (std::size_t index = 0; index < commands.size(); ++index) {
    if (parsed.is_timed && commands[index].gated)
      throw mistake(origin, parsed.lines[index], "a file that is timed can have no gated command");
    if (rules.admit(commands[index])) continue;
    const Id last = index == 0 ? 0 : commands[index - 1].id;
    throw mistake(origin, parsed.lines[index], complaint_about(commands[index], last, rules));
  }
  if (parsed.is_timed && std::ranges::all_of(commands, [](const CommandSpec& one) { return one.times == 0; }))
    throw mistake(origin, 1, "the file is timed, but every command has times=0");
  return parsed;
}

}  // namespace clgate::sequence
