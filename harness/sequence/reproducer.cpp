#include "sequence/reproducer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "model/text.hpp"
#include "sequence/describe.hpp"

namespace clgate::sequence {
namespace {

std::string_view embedded(std::string_view stem) {
  static const std::map<std::string_view, std::string_view> sources{
#include "reproducer_support.inc"
#include "sequence_kernels.inc"
  };
  return sources.at(stem);
}

bool is_printable(char letter) { return letter >= ' ' && letter <= '~'; }

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const bool plain =
        is_printable(letter) && letter != '"' && letter != '\\' && letter != '?';  // "??" starts a trigraph
    literal += plain ? std::string(1, letter) : fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
  }
  return literal + '"';
}

/// Text that can neither end a block comment nor start one.
std::string c_comment(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return !is_printable(letter) || letter == '*' || letter == '?' || letter == '\\'; }, ' ');
  return text;
}

/// The call that makes an object, with the names that filled_in() knows.
const char* creation_form(ObjectKind kind) {
  using enum ObjectKind;
  switch (kind) {
    case buffer: return "clCreateBuffer(context, {flags}, {size}, {host}, &error)";
    case sub_buffer:
      return "clCreateSubBuffer({object}, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){{{offset}, {size}}}, "
             "&error)";
    case svm_coarse: return "clSVMAlloc(context, CL_MEM_READ_WRITE, size{id}, 0)";
    case svm_fine: return "clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, size{id}, 0)";
    case svm_system: return "host_memory(size{id}, 0, NULL)";
    case usm_host: return "EXTENSION(clHostMemAllocINTEL)(context, NULL, size{id}, 0, &error)";
    case usm_device: return "EXTENSION(clDeviceMemAllocINTEL)(context, devices[0], NULL, size{id}, 0, &error)";
    case usm_shared: return "EXTENSION(clSharedMemAllocINTEL)(context, devices[0], NULL, size{id}, 0, &error)";
    default:
      return "clCreateImage(context, {flags}, &(cl_image_format){{CL_RGBA, CL_UNSIGNED_INT8}},\n"
             "      &(cl_image_desc){{{description}}}, {host}, &error)";
  }
}

std::string image_description(const CommandSpec& command) {
  const model::ObjectKindInfo image = row_of(command.kind);
  const bool is_3d = command.kind == ObjectKind::image_3d;
  return fmt::format(
      ".image_type = {:#x}, .image_width = {}, .image_height = {}, .image_depth = {},\n      .image_array_size = {}",
      image.type, command.size / kPixelSize, image.has_rows ? command.rows : 0, is_3d ? command.slices : 0,
      image.has_slices && !is_3d ? command.slices : 0);
}

/// The arguments of a command between its queue and its wait list, with the names that filled_in() knows.
const char* form_of(model::Command command) {
  using enum model::Command;
  switch (command) {
    case read:
    case write: return "{object}, {blocking}, {offset}, {size}, host{id}";
    case read_rect:
    case write_rect:
      return "{object}, {blocking},\n      {at}, {other}, {box},\n      {pitches}, {other_pitches}, host{id}";
    case copy: return "{source}, {object}, {other_offset}, {offset}, {size}";
    case copy_rect: return "{source}, {object},\n      {other}, {at}, {box},\n      {other_pitches}, {pitches}";
    case fill: return "{object}, {pattern}, {offset}, {size}";
    case map: return "{object}, {blocking}, {flags}, {offset}, {size}";
    case unmap:
    case unmap_image: return "{object}, mapped{map}";
    case migrate:
    case migrate_image: return "1, &{object}, {flags}";
    case read_image:
    case write_image: return "{object}, {blocking}, {at}, {box}, {other_pitches}, host{id}";
    case copy_image: return "{source}, {object}, {other}, {at}, {box}";
    case image_to_buffer: return "{source}, {object}, {other}, {box}, {offset}";
    case buffer_to_image: return "{source}, {object}, {other_offset}, {at}, {box}";
    case fill_image: return "{object}, color((cl_uint[4]){{0}}, {id}), {at}, {box}";
    case map_image: return "{object}, {blocking}, {flags}, {at}, {box}, &(size_t){{0}}, &(size_t){{0}}";
    case svm_write:
    case usm_write: return "{blocking}, {object} + {offset}, host{id}, {size}";
    case svm_read:
    case usm_read: return "{blocking}, host{id}, {object} + {offset}, {size}";
    case svm_copy:
    case usm_copy: return "CL_FALSE, {object} + {offset}, {source} + {other_offset}, {size}";
    case svm_fill:
    case usm_fill: return "{object} + {offset}, {pattern}, {size}";
    case svm_map: return "{blocking}, {flags}, {object} + {offset}, {size}";
    case svm_unmap: return "mapped{map}";
    case svm_free: return "1, (void **)&{object}, NULL, NULL";
    case svm_migrate: return "1, (const void **)&{object}, &size{number}, {flags}";
    case usm_migrate: return "{object}, size{number}, {flags}";
    default: return "{kernel}, 1, NULL, (size_t[]){{{items}}}, (size_t[]){{{group}}}";
  }
}

const char* kernel_name(Op op) { return op == Op::stamp ? "stamp" : "increment"; }

std::string filled_in(const char* form, const PlannedCall& call) {
  const CommandSpec& command = call.command;
  // The calls of images count pixels, and take the slices of a 1D array as its rows.
  const auto triple = [&](model::Triple bytes, ObjectKind kind) {
    if (is_of_image(command.op)) bytes[0] /= kPixelSize;
    if (kind == ObjectKind::image_1d_array) std::swap(bytes[1], bytes[2]);
    return fmt::format("(size_t[]){{{}}}", fmt::join(bytes, ", "));
  };
  const auto pitches = [](const Layout& layout) { return fmt::format("{}, {}", layout.row_pitch, layout.slice_pitch); };
  using fmt::arg;
  return fmt::format(
      fmt::runtime(form), arg("description", image_description(command)),
      arg("host", has_host_memory(command) ? fmt::format("host{}", command.id) : "NULL"), arg("id", command.id),
      arg("number", call.buffer), arg("map", command.buffer), arg("object", fmt::format("buffer{}", call.buffer)),
      arg("source", fmt::format("buffer{}", command.source)), arg("blocking", blocks(command) ? "CL_TRUE" : "CL_FALSE"),
      arg("flags", flags_of(command).text), arg("offset", command.at.offset), arg("other_offset", command.other.offset),
      arg("size", command.size), arg("at", triple(command.at.origin(), call.kind)),
      arg("other", triple(command.other.origin(), call.source_kind)),
      arg("box", triple(command.box(), command.op == Op::image_to_buffer ? call.source_kind : call.kind)),
      arg("pitches", pitches(command.at)), arg("other_pitches", pitches(command.other)),
      arg("pattern", fmt::format("store((unsigned char[{0}]){{0}}, {0}, {1}), {0}", command.period, command.id)),
      arg("kernel", kernel_name(command.op)),
      arg("items", (command.size + kWorkGroupSize - 1) / kWorkGroupSize * kWorkGroupSize),
      arg("group", kWorkGroupSize));
}

/// The last three arguments of every enqueue.
std::string events(const PlannedCall& call) {
  std::vector<std::string> waits;
  waits.reserve(call.waits.size() + 1);
  for (const Id id : call.waits) waits.push_back(fmt::format("event{}", id));
  if (call.command.gated) waits.push_back(fmt::format("gate{}", call.command.id));
  return fmt::format("{}, {}, {}", waits.size(),
                     waits.empty() ? "NULL" : fmt::format("(cl_event[]){{{}}}", fmt::join(waits, ", ")),
                     call.command.event ? fmt::format("&event{}", call.command.id) : "NULL");
}

/// Writes the body of main(), a step at a time.
class Writer {
 public:
  explicit Writer(const Plan& plan) : plan_(plan) {}

  std::string body(const Sequence& sequence) {
    last_id_ = sequence.commands.empty() ? 0 : sequence.commands.back().id;
    set_up(sequence);
    for (const Step& step : plan_.steps) std::visit(*this, step);
    return text_;
  }

  void operator()(const PlannedCall& call) {
    const CommandSpec& command = call.command;
    if (command.id <= last_id_) line("/* {} */", describe(call, plan_.queues));
    if (command.event) line("cl_event event{};", command.id);
    if (is_enqueued(command.op)) return enqueue(call);
    if (command.op == Op::release) return release(call);
    const bool is_allocation = is_pointer(storage_of(call.kind));
    if (is_allocation) line("const size_t size{} = {};", command.id, command.size);
    const char* form = creation_form(command.op == Op::sub_buffer ? ObjectKind::sub_buffer : call.kind);
    line("{}buffer{} = {};", is_allocation ? "unsigned char *" : "cl_mem ", command.id, filled_in(form, call));
    if (is_allocation && call.kind != ObjectKind::svm_system) line("CHECK_ALLOCATED(buffer{});", command.id);
  }

  void operator()(const SyncStep& sync) {
    switch (sync.kind) {
      case SyncStep::Kind::flush: return line("CHECK(clFlush(queue{}));", sync.id);
      case SyncStep::Kind::mark: return line("CHECK(clEnqueueMarkerWithWaitList(queue{}, 0, NULL, NULL));", sync.id);
      case SyncStep::Kind::finish: return line("CHECK(clFinish(queue{}));", sync.id);
      case SyncStep::Kind::wait: return line("CHECK(clWaitForEvents(1, &event{}));", sync.id);
      case SyncStep::Kind::make_user_event:
        return line("cl_event gate{} = clCreateUserEvent(context, &error);", sync.id);
      case SyncStep::Kind::set_user_event: return line("CHECK(clSetUserEventStatus(gate{}, CL_COMPLETE));", sync.id);
      // Far longer than in the plan: a first command can be slow, and here time is cheap.
      case SyncStep::Kind::pause: return line("usleep({});", sync.id * 500);
    }
  }

  void operator()(const Store& step) {
    line("store({}{}, {}, {});", memory(step.memory), step.offset == 0 ? "" : fmt::format(" + {}", step.offset),
         step.run.size, step.run.seed);
    if (const PlannedBlock* host = block(step.memory); host != nullptr && host->kind == HostMemory::read_only)
      line("make_read_only(host{}, {}, {});", host->id, host->size, host->misalignment);
  }

  void operator()(const ExpectBytes& step) {
    const auto field = [](const char* name, Size value) {
      return value == 0 ? "" : fmt::format(", .{} = {}", name, value);
    };
    line("EXPECT({}, {}, {}, .seed = {}{}{}{});", memory(step.memory), step.offset, step.run.size, step.run.seed,
         field("start", step.run.start), field("period", step.run.period), field("added", step.run.added));
  }

  void operator()(const ExpectGuards& step) {
    line("expect_guards(\"host{0}\", host{0}, {1});", step.memory, block(step.memory)->size);
  }

  void operator()(const ExpectHeld& step) { line("expect_not_complete(\"event{0}\", event{0});", step.command); }

 private:
  /// A call that reports through `&error` is followed by a check of that.
  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    text_ += fmt::format("  {}\n", fmt::format(format, std::forward<Values>(values)...));
    if (text_.ends_with("&error);\n")) text_ += "  CHECK(error);\n";
  }

  const PlannedBlock* block(Id id) const {
    const auto found = std::ranges::find(plan_.blocks, id, &PlannedBlock::id);
    return found == plan_.blocks.end() ? nullptr : &*found;
  }

  std::string memory(Id id) const { return fmt::format("{}{}", block(id) != nullptr ? "host" : "mapped", id); }

  void set_up(const Sequence& sequence) {
    for (Id index = 0; index < plan_.queues.size(); ++index) {
      line("cl_command_queue queue{} = clCreateCommandQueue(context, devices[{}], {}, &error);", index,
           plan_.queues[index].device,
           plan_.queues[index].out_of_order ? "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE" : "0");
    }
    for (const Op op : {Op::stamp, Op::increment}) {
      if (std::ranges::count(sequence.commands, op, &CommandSpec::op) == 0) continue;
      line("cl_kernel {0} = build_kernel(kernels, \"sequence_{0}\");", kernel_name(op));
    }
    for (const PlannedBlock& host : plan_.blocks) {
      line("unsigned char *host{} = host_memory({}, {}, {});", host.id, host.size, host.misalignment,
           host.kind == HostMemory::pinned ? "queue0" : "NULL");
    }
    text_ += '\n';
  }

  void release(const PlannedCall& call) {
    const Storage storage = storage_of(call.kind);
    if (storage == Storage::usm) return line("CHECK(EXTENSION(clMemFreeINTEL)(context, buffer{}));", call.buffer);
    if (storage != Storage::svm) return line("CHECK(clReleaseMemObject(buffer{}));", call.buffer);
    if (call.kind != ObjectKind::svm_system) line("clSVMFree(context, buffer{});", call.buffer);
  }

  void set_arguments(const PlannedCall& call) {
    const CommandSpec& command = call.command;
    const char* kernel = kernel_name(command.op);
    const auto pass = [&](int index, ObjectKind kind, Id buffer) {
      if (!is_pointer(storage_of(kind))) return line("ARGUMENT({}, {}, cl_mem, buffer{});", kernel, index, buffer);
      line("CHECK({}({}, {}, buffer{}));",
           storage_of(kind) == Storage::svm ? "clSetKernelArgSVMPointer" : "EXTENSION(clSetKernelArgMemPointerINTEL)",
           kernel, index, buffer);
    };
    pass(0, call.kind, command.buffer);
    line("ARGUMENT({}, 1, cl_uint, {});", kernel, command.at.offset);
    line("ARGUMENT({}, 2, cl_uint, {});", kernel, command.size);
    if (command.op == Op::stamp) return line("ARGUMENT({}, 3, cl_uint, {});", kernel, command.id);
    pass(3, call.source_kind, command.source);
    line("ARGUMENT({}, 4, cl_uint, {});", kernel, command.other.offset);
  }

  void enqueue(const PlannedCall& call) {
    const CommandSpec& command = call.command;
    const std::string_view name = call.info().function;
    const std::string function = name.ends_with("INTEL") ? fmt::format("EXTENSION({})", name) : std::string(name);
    const bool maps_pointer = is_map(command.op) && is_pointer(storage_of(call.kind));
    if (maps_pointer) line("unsigned char *mapped{} = buffer{} + {};", command.id, call.buffer, command.at.offset);
    if (is_kernel(command.op)) set_arguments(call);
    const std::string arguments = call.info().is_marker() ? "" : filled_in(form_of(call.info().value), call) + ", ";
    const std::string opening = fmt::format("{}(queue{}, {}{}", function, command.queue, arguments, events(call));
    if (is_map(command.op) && !maps_pointer) return line("unsigned char *mapped{} = {}, &error);", command.id, opening);
    line("CHECK({}));", opening);
    if (call.info().is_marker() && blocks(command)) line("CHECK(clFinish(queue{}));", command.queue);
  }

  const Plan& plan_;
  Id last_id_ = 0;
  std::string text_;
};

std::string heading(const Sequence& sequence, const Capabilities& capabilities, const Occurrence& occurrence) {
  return fmt::format(R"(/* An OpenCL memory fault, found by clgate on {}:
 *   {}
 *
 *   {}
 *
 * Build: cc FILE -lOpenCL
 * Run:   ./a.out [PART OF A DEVICE NAME]...
 * Exit status: 1 if the fault shows, 0 if not, 2 without the device. The steps are in main(), at the end.
 */
)",
                     c_comment(model::join(occurrence.devices, " and ")), c_comment(occurrence.failure),
                     fmt::join(steps_of(sequence, capabilities), "\n *   "));
}

std::string kernels(const Sequence& sequence) {
  if (std::ranges::none_of(sequence.commands, is_kernel, &CommandSpec::op)) return "";
  std::string text = "\nconst char *kernels =";
  for (const std::string& line : model::split(embedded("sequence"), "\n"))
    text += fmt::format("\n    {} \"\\n\"", c_string(line));
  return text + ";\n";
}

}  // namespace

std::string reproducer_of(const Sequence& sequence, const Capabilities& capabilities, const Occurrence& occurrence) {
  const Plan plan = plan_of(sequence, capabilities);
  std::vector<std::string> names = occurrence.devices;
  // A peer in the context can matter even if no queue is on it.
  names.resize(std::max(device_count(plan.queues), std::min<std::size_t>(capabilities.devices, names.size())));
  for (std::size_t index = 0; index < names.size(); ++index) {
    names[index] = fmt::format("argc > {0} ? argv[{0}] : {1}", index + 1, c_string(names[index]));
  }
  return fmt::format(R"({}{}{}
int main(int argc, char **argv) {{
  alarm(60); /* ends a hang */
  const char *names[] = {{{}}};
  open_devices(argc > 1 ? "" : {}, names, {});
{}
  puts("PASS");
  return 0;
}}
)",
                     heading(sequence, capabilities, occurrence), embedded("reproducer_support"), kernels(sequence),
                     fmt::join(names, ", "), c_string(occurrence.platform), names.size(), Writer(plan).body(sequence));
}

}  // namespace clgate::sequence
