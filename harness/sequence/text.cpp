#include "sequence/text.hpp"

#include <fmt/core.h>

#include <charconv>
#include <span>

#include "model/text.hpp"
#include "os/error.hpp"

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

[[noreturn]] void reject(std::string_view word) {
  throw Error(fmt::format("cannot read the sequence: '{}' makes no sense there", model::clean_line(word)));
}

template <class Field>
bool read_value(std::string_view text, Field& field) {
  if constexpr (model::Named<Field>) {
    const auto value = model::from_name<Field>(text);
    field = value.value_or(field);
    return value.has_value();
  } else {
    Size number = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
    field = static_cast<Field>(number);
    return parsed.ec == std::errc{} && parsed.ptr == text.data() + text.size() && static_cast<Size>(field) == number;
  }
}

template <class Item>
Item read_item(Item item, std::span<const std::string> settings) {
  for (const std::string_view setting : settings) {
    const std::size_t equals = setting.find('=');
    bool understood = false;
    for_each_setting(
        [&](const char* name, auto& field) {
          if (setting.substr(0, equals) == name) understood = read_value(setting.substr(equals + 1), field);
        },
        item);
    if (!understood) reject(setting);
  }
  return item;
}

}  // namespace

std::string to_text(const Sequence& sequence) {
  std::vector<std::string> items;
  items.reserve(sequence.queues.size() + sequence.commands.size());
  for (const Queue& queue : sequence.queues) items.push_back(write_item("queue", queue));
  for (const Command& command : sequence.commands) items.push_back(write_item(model::name_of(command.op), command));
  return model::join(items, "; ");
}

Sequence from_text(std::string_view text) {
  Sequence sequence{{}, {}};
  for (const std::string& item : model::split(text, ";")) {
    const std::vector<std::string> words = model::split(item, " \n");
    if (words.empty()) continue;
    const auto settings = std::span(words).subspan(1);
    if (words[0] == "queue") {
      sequence.queues.push_back(read_item(Queue{}, settings));
    } else if (const auto op = model::from_name<Op>(words[0])) {
      sequence.commands.push_back(read_item(Command{.op = *op}, settings));
    } else {
      reject(words[0]);
    }
  }
  return sequence;
}

}  // namespace clgate::sequence
