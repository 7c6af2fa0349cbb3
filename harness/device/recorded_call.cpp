#include "device/recorded_call.hpp"

#include <algorithm>
#include <cstring>

#include "model/command.hpp"
#include "protocol/call.hpp"

namespace clgate::device {
namespace {

using script::array_of;
using script::number;
using script::Role;
using script::Term;

constexpr std::uint64_t kLongestList = 4096;

template <class T>
const T* as(std::uint64_t word) {
  return reinterpret_cast<const T*>(word);  // NOLINT(performance-no-int-to-ptr)
}

template <class T>
Term numbers(const char* type, std::uint64_t word, std::size_t count) {
  std::vector<Term> items;
  for (const T item : std::span(as<T>(word), count)) items.push_back(number(item));
  return array_of(type, sizeof(T), items);
}

Term structure(const char* type, std::vector<Term> members) {
  return {.kind = Term::Kind::compound, .type = type, .parts = std::move(members)};
}

Term member(const char* name, Term value, std::uint64_t width = 8) {
  value.member = name;
  value.width = width;
  return value;
}

Role role_of(const std::string& function) {
  static constexpr std::array kRoles{std::pair{"clRetain*", Role::retain},
                                     std::pair{"clRelease*:clSVMFree:clMemFreeINTEL", Role::release},
                                     std::pair{"clCreate*:clCloneKernel:clSVMAlloc:cl*MemAllocINTEL", Role::make},
                                     std::pair{"clBuildProgram:clSetKernel*", Role::set_up},
                                     std::pair{"clGet*", Role::query},
                                     std::pair{"clEnqueueMarkerWithWaitList", Role::command},
                                     std::pair{"clFinish:clFlush:clWaitForEvents", Role::wait}};
  for (const auto& [functions, role] : kRoles) {
    if (model::matches_filter(functions, function)) return role;
  }
  for (const model::CommandInfo& row : model::kCommands) {
    if (row.function != function || row.is_marker() || row.action == model::Action::free) continue;
    return row.action == model::Action::map     ? Role::map
           : row.action == model::Action::unmap ? Role::unmap
                                                : Role::command;
  }
  return Role::other;
}

std::string stem_of_result(const std::string& function, const std::string& type) {
  if (type == "cl_mem") return function.starts_with("clCreateImage") ? "image" : "buffer";
  if (type == "cl_event") return "user_event";
  if (type == "cl_command_queue") return "queue";
  if (type != "void *") return type.substr(std::strlen("cl_"));
  if (function == "clCreateCommandBufferKHR") return "commands";
  if (function == "clCreateBufferNV") return "buffer";
  return function.starts_with("clEnqueueMap") ? "mapped" : "shared";
}

std::size_t size_of_pixel(const cl_image_format& format) {
  const auto is_one_of = [](cl_uint value, std::initializer_list<cl_uint> all) {
    return std::ranges::count(all, value) > 0;
  };
  const cl_uint type = format.image_channel_data_type;
  const cl_uint order = format.image_channel_order;
  if (is_one_of(type, {CL_UNORM_SHORT_565, CL_UNORM_SHORT_555})) return 2;
  if (is_one_of(type, {CL_UNORM_INT_101010, CL_UNORM_INT_101010_2})) return 4;
  std::size_t size = is_one_of(type, {CL_SNORM_INT8, CL_UNORM_INT8, CL_SIGNED_INT8, CL_UNSIGNED_INT8}) ? 1 : 2;
  if (is_one_of(type, {CL_SIGNED_INT32, CL_UNSIGNED_INT32, CL_FLOAT})) size = 4;
  if (is_one_of(order, {CL_R, CL_A, CL_INTENSITY, CL_LUMINANCE, CL_DEPTH})) return size;
  if (is_one_of(order, {CL_RG, CL_RA, CL_Rx})) return 2 * size;
  return is_one_of(order, {CL_RGB, CL_RGx, CL_sRGB}) ? 3 * size : 4 * size;
}

model::Triple at_least_one(model::Triple box) {
  for (std::size_t& length : box) length = std::max<std::size_t>(length, 1);
  return box;
}

}  // namespace

Term constant(std::uint64_t value) {
  static const std::map<std::uint64_t, const char*> names{
#include "constant_names.inc"
  };
  return number(value, names.contains(value) ? names.at(value) : fmt::format("{:#x}", value));
}

RecordedCall::RecordedCall(const char* function, std::span<const RawArgument> arguments, const char* returns,
                           Variables& variables, RecordedMemory& memory)
    : step{.role = role_of(function), .function = function},
      arguments_(arguments),
      names_(protocol::parameters_of(function, arguments.size())),
      variables_(variables),
      memory_(memory) {
  for (const RawArgument& argument : arguments) std::memcpy(&words_.emplace_back(), argument.place, argument.width);
  if (word("format") != 0) pixel_size = size_of_pixel(*as<cl_image_format>(word("format")));
  for (const char* end : {"source", "target"}) {
    const auto size = variables.pixel_sizes.find(variables.of(word(end)));
    if (size != variables.pixel_sizes.end() && step.function.ends_with("Image")) pixel_size = size->second;
  }
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    Term& value = step.arguments.emplace_back(value_at(index));
    if (value.kind != Term::Kind::compound) value.type = arguments[index].type;
    value.is_only_read =
        names_[index] == "source" || (names_[index] == "pointer" && step.function.starts_with("clEnqueueWrite"));
  }
  const std::string type = returns;
  if (type != "void") step.result = type == "cl_int" ? script::kStatus : variables.make(stem_of_result(function, type));
  const bool has_status = type == "cl_int" || std::ranges::count(step.arguments, script::kStatus, &Term::name) > 0;
  if (has_status) step.expects = script::Expects::success;
  step.blocks = word("blocking") != 0;
  if (step.function == "clSetKernelArgDevicePointerEXT") flawed("it passes an address of the device as a number");
}

std::uint64_t RecordedCall::word(std::string_view name) const {
  const auto found = std::ranges::find(names_, name);
  return found == names_.end() ? 0 : words_[found - names_.begin()];
}

std::string RecordedCall::variable(std::string_view name) const {
  const auto found = std::ranges::find(names_, name);
  const auto all =
      found == names_.end() ? std::vector<std::string>() : variables_in(step.arguments[found - names_.begin()]);
  return all.empty() ? "" : all.front();
}

model::Triple RecordedCall::box() const {
  const auto* region = as<std::size_t>(word("region"));
  return region == nullptr ? model::Triple{} : model::Triple{region[0] * pixel_size, region[1], region[2]};
}

Term RecordedCall::flawed(const std::string& reason) {
  step.flaw = reason;
  return number(0, "NULL");
}

std::uint64_t RecordedCall::host_extent() const {
  if (const auto* image = as<cl_image_desc>(word("shape"))) {
    const model::Triple box = at_least_one(
        {image->image_width * pixel_size, image->image_height, image->image_depth | image->image_array_size});
    return model::Layout{.row_pitch = image->image_row_pitch, .slice_pitch = image->image_slice_pitch}.extent(box);
  }
  if (word("width") != 0) {
    const model::Layout layout{.row_pitch = word("row_pitch"), .slice_pitch = word("slice_pitch")};
    return layout.extent(at_least_one({word("width") * pixel_size, word("height"), word("depth")}));
  }
  if (word("region") == 0) return word("size");
  model::Triple size = at_least_one(box());
  model::Layout layout{.row_pitch = word("row_pitch"), .slice_pitch = word("slice_pitch")};
  if (const auto* origin = as<std::size_t>(word("host_origin"))) {
    layout = {origin[0], origin[1], origin[2], word("host_row_pitch"), word("host_slice_pitch")};
  } else if (size[2] == 1) {
    layout.row_pitch = std::max(layout.row_pitch, layout.slice_pitch / size[1] < size[0] ? layout.slice_pitch : 0);
  }
  return layout.end_of(size);
}

Term RecordedCall::handle(std::uint64_t word, const std::string& type) {
  if (word == 0) return number(0, "NULL");
  if (type == "cl_device_id" && variables_.of(word).empty()) variables_.bind(word, variables_.make("device"));
  const std::string name = variables_.of(word);
  return name.empty() ? flawed("it uses a handle that no recorded call gave") : script::variable(name);
}

/// A list follows its length. One whose length is wrongly 0 still has an item.
Term RecordedCall::list(std::size_t index, const std::string& type) {
  std::vector<Term> items;
  const bool has_length = index > 0 && std::string_view(arguments_[index - 1].type) == "cl_uint";
  const std::uint64_t length = std::clamp<std::uint64_t>(has_length ? words_[index - 1] : 1, 1, kLongestList);
  for (const std::uint64_t item : std::span(as<std::uint64_t>(words_[index]), length))
    items.push_back(type.ends_with("void *") && item != 0 ? address(item, 1, false) : handle(item, type));
  return array_of(type, sizeof(void*), items);
}

Term RecordedCall::output(const std::string& stem, std::size_t index, std::size_t width) {
  const std::string name = variables_.make(stem);
  outputs[name] = {as<void>(words_[index]), width};
  return script::address_of(name);
}

Term RecordedCall::address(std::uint64_t word, std::uint64_t size, bool is_written) {
  const Extent extent{word, std::max<std::uint64_t>(size, 1)};
  Term place = memory_.place_of(extent);
  if (is_written) written.push_back(memory_.around(extent));
  allocations.push_back(memory_.whole_of(word));
  return place;
}

/// A few bytes that are passed by pointer, which may be a handle or an address.
Term RecordedCall::contents(std::uint64_t word, std::uint64_t size) {
  constexpr std::uint64_t kLongestValue = 256;
  std::uint64_t value = 0;
  if (size == sizeof(cl_uint)) return numbers<cl_uint>("cl_uint", word, 1);
  if (size != sizeof value) return array_of({as<std::byte>(word), std::clamp<std::uint64_t>(size, 1, kLongestValue)});
  std::memcpy(&value, as<void>(word), sizeof value);
  if (const std::string name = variables_.of(value); !name.empty())
    return array_of(std::string(script::type_of(name)), sizeof value, {script::variable(name)});
  if (const auto place = memory_.find(value)) return array_of("void *", sizeof value, {*place});
  return array_of("cl_ulong", sizeof value, {number(value)});
}

Term RecordedCall::image_description(const cl_image_desc& image) {
  return structure(
      "cl_image_desc",
      {member("image_type", constant(image.image_type), 4), member("image_width", number(image.image_width)),
       member("image_height", number(image.image_height)), member("image_depth", number(image.image_depth)),
       member("image_array_size", number(image.image_array_size)),
       member("image_row_pitch", number(image.image_row_pitch)),
       member("image_slice_pitch", number(image.image_slice_pitch)),
       member("num_mip_levels", number(image.num_mip_levels), 4), member("num_samples", number(image.num_samples), 4),
       member("buffer", handle(reinterpret_cast<std::uintptr_t>(image.buffer), "cl_mem"))});
}

/// For a pointer, not null, whose type does not say what it is.
Term RecordedCall::by_name(std::size_t index) {
  const std::string& name = names_[index];
  const std::uint64_t given = words_[index];
  const auto is = [&](const char* names) { return model::matches_filter(names, name); };
  if (const std::string known = variables_.of(given); script::stem_of(known) == "commands")
    return script::variable(known);
  if (is("*origin:region")) return numbers<std::size_t>("size_t", given, 3);
  if (is("offset:global_size:local_size"))
    return numbers<std::size_t>("size_t", given, std::clamp<std::uint64_t>(word("dimensions"), 1, 3));
  if (is("first_size")) return numbers<std::size_t>("size_t", given, std::max<std::uint64_t>(word("count"), 1));
  if (is("origin_and_size")) return structure("cl_buffer_region", numbers<std::size_t>("size_t", given, 2).parts);
  if (is("pattern")) return array_of({as<std::byte>(given), std::clamp<std::uint64_t>(word("pattern_size"), 1, 128)});
  if (is("color")) return numbers<cl_uint>("cl_uint", given, 4);
  if (is("value")) return contents(given, word("size"));
  if (is("row_pitch:slice_pitch")) return output("pitch", index, sizeof(std::size_t));
  if (is("answer_size")) return output("size", index, sizeof(std::size_t));
  if (is("answer") && word("size") <= sizeof(cl_ulong)) return output("answer", index, word("size"));
  if (is("point")) return output("point", index, sizeof(cl_uint));
  if (is("points")) {
    const std::string point = variables_.of(*as<cl_uint>(given) + 1);
    return point.empty() ? numbers<cl_uint>("cl_uint", given, 1) : array_of("cl_uint", 4, {script::variable(point)});
  }
  if (is("pointers")) return list(index, step.function.ends_with("Free") ? "void *" : "const void *");
  if (is("lengths")) return number(0, "NULL");
  if (is("properties")) {
    std::vector<Term> items;
    for (const auto* pair = as<cl_properties>(given); *pair != 0; pair += 2)
      items.insert(items.end(), {constant(pair[0]), number(pair[1], fmt::format("{:#x}", pair[1]))});
    items.push_back(number(0));
    return array_of("cl_ulong", sizeof(cl_properties), items);
  }
  if (step.role == Role::unmap) {
    if (const auto start = memory_.end_map(given, variables_.of(word("target")))) return *start;
  }
  if (is("pointer:source:target:host_pointer:answer")) {
    const bool has_data =
        step.role == Role::command || is("host_pointer:answer") || step.function.starts_with("clCommand");
    return address(given, has_data ? host_extent() : 1, is("target") || step.function.starts_with("clEnqueueRead"));
  }
  return flawed(fmt::format("an argument of {} cannot be written down", step.function));
}

Term RecordedCall::value_at(std::size_t index) {
  const std::string type = arguments_[index].type;
  const std::string& name = names_[index];
  const std::uint64_t given = words_[index];
  if (type == "cl_uint" || type == "cl_int" || type == "size_t") {
    if (name == "query" || name == "type") return constant(given);
    if (name == "blocking") return number(given, given == 0 ? "CL_FALSE" : "CL_TRUE");
    if (name == "state" && given == CL_COMPLETE) return number(given, "CL_COMPLETE");
    return number(given, protocol::flags_text(name, given));
  }
  if (type == "cl_int *") return script::address_of(script::kStatus);
  if (given == 0) return number(0, "NULL");
  if (type == "cl_event *") return output("event", index, sizeof(cl_event));
  if (type == "const char *") return {.kind = Term::Kind::text, .name = as<char>(given)};
  if (type == "const char **")
    return array_of("const char *", sizeof(char*), {{.kind = Term::Kind::text, .name = *as<const char*>(given)}});
  if (type == "const cl_image_desc *") return image_description(*as<cl_image_desc>(given));
  if (type == "const cl_image_format *") {
    const auto [order, channel_type] = *as<cl_image_format>(given);
    return structure("cl_image_format", {member("", constant(order), 4), member("", constant(channel_type), 4)});
  }
  if (type.starts_with("const cl_")) return list(index, model::split(type, " ").at(1));
  return type.starts_with("cl_") ? handle(given, type) : by_name(index);
}

}  // namespace clgate::device
