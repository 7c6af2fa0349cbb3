#include "sequence/reproducer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/text.hpp"
#include "sequence/describe.hpp"
#include "sequence/sources.hpp"

namespace clgate::sequence {
namespace {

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

std::string origin(const Layout& layout) {
  return fmt::format("(size_t[]){{{}, {}, {}}}", layout.offset, layout.row, layout.slice);
}

/// The arguments that the rect calls share.
std::string box(const Command& command, const Layout& first, const Layout& second) {
  return fmt::format("\n      {}, {}, (size_t[]){{{}, {}, {}}},\n      {}, {}, {}, {}", origin(first), origin(second),
                     command.size, command.rows, command.slices, first.row_pitch, first.slice_pitch, second.row_pitch,
                     second.slice_pitch);
}

/// An origin or a region in an image, as OpenCL takes it.
std::string pixels(Size bytes, Size rows, Size slices, ObjectKind kind) {
  if (kind == ObjectKind::image_1d_array) std::swap(rows, slices);
  return fmt::format("(size_t[]){{{}, {}, {}}}", bytes / kPixelSize, rows, slices);
}

/// The arguments of a command of images, between its queue and its wait list.
std::string image_arguments(const Call& call) {
  const Command& command = call.command;
  const ObjectKind image = command.op == Op::image_to_buffer ? call.source_kind : call.kind;
  const std::string at = pixels(command.at.offset, command.at.row, command.at.slice, call.kind);
  const std::string from = pixels(command.other.offset, command.other.row, command.other.slice, call.source_kind);
  const std::string region = pixels(command.size, command.rows, command.slices, image);
  const std::string pair = fmt::format("buffer{}, buffer{}", command.source, call.buffer);
  const std::string blocking = fmt::format("buffer{}, {}", call.buffer, blocks(command) ? "CL_TRUE" : "CL_FALSE");
  switch (command.op) {
    case Op::copy_image: return fmt::format("{}, {}, {}, {}", pair, from, at, region);
    case Op::image_to_buffer: return fmt::format("{}, {}, {}, {}", pair, from, region, command.at.offset);
    case Op::buffer_to_image: return fmt::format("{}, {}, {}, {}", pair, command.other.offset, at, region);
    case Op::fill_image:
      return fmt::format("buffer{}, color((cl_uint[4]){{0}}, {}), {}, {}", call.buffer, command.id, at, region);
    case Op::map_image:
      return fmt::format("{}, {}, {}, {}, &(size_t){{0}}, &(size_t){{0}}", blocking, flags_of(command).text, at,
                         region);
    default:
      return fmt::format("{}, {}, {}, {}, {}, host{}", blocking, at, region, command.other.row_pitch,
                         command.other.slice_pitch, command.id);
  }
}

/// The same for a command of SVM or USM, but for a kernel.
std::string pointer_arguments(const Call& call) {
  const Command& command = call.command;
  const char* blocking = blocks(command) ? "CL_TRUE" : "CL_FALSE";
  const std::string at = fmt::format("buffer{} + {}", call.buffer, command.at.offset);
  const std::string flags = flags_of(command).text;
  switch (command.op) {
    case Op::write: return fmt::format("{}, {}, host{}, {}", blocking, at, command.id, command.size);
    case Op::read: return fmt::format("{}, host{}, {}, {}", blocking, command.id, at, command.size);
    case Op::copy:
      return fmt::format("CL_FALSE, {}, buffer{} + {}, {}", at, command.source, command.other.offset, command.size);
    case Op::fill:
      return fmt::format("{0}, store((unsigned char[{1}]){{0}}, {1}, {2}), {1}, {3}", at, command.period, command.id,
                         command.size);
    case Op::map: return fmt::format("{}, {}, {}, {}", blocking, flags, at, command.size);
    case Op::unmap: return fmt::format("mapped{}", command.buffer);
    case Op::free: return fmt::format("1, (void **)&buffer{}, NULL, NULL", call.buffer);
    default:
      if (storage_of(call.kind) == Storage::usm) return fmt::format("buffer{0}, size{0}, {1}", call.buffer, flags);
      return fmt::format("1, (const void **)&buffer{0}, &size{0}, {1}", call.buffer, flags);
  }
}

/// The last three arguments of every enqueue.
std::string events(const Call& call) {
  std::vector<std::string> waits;
  waits.reserve(call.waits.size() + 1);
  for (const Id id : call.waits) waits.push_back(fmt::format("event{}", id));
  if (call.command.gated) waits.push_back(fmt::format("gate{}", call.command.id));
  return fmt::format("{}, {}, {}", waits.size(),
                     waits.empty() ? "NULL" : fmt::format("(cl_event[]){{{}}}", fmt::join(waits, ", ")),
                     call.command.event ? fmt::format("&event{}", call.command.id) : "NULL");
}

const char* kernel_name(Op op) { return op == Op::stamp ? "stamp" : "increment"; }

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

  void operator()(const Call& call) {
    const Command& command = call.command;
    if (command.id <= last_id_) line("/* {} */", describe(call, plan_.queues));
    if (command.event) line("cl_event event{};", command.id);
    if (is_enqueued(command.op)) {
      enqueue(call);
    } else if (is_pointer(storage_of(call.kind))) {
      allocate_or_free(call);
    } else if (has_box(command)) {
      const model::ObjectKindInfo image = row_of(command.kind);
      const bool is_3d = command.kind == ObjectKind::image_3d;
      create("cl_mem buffer", command.id,
             "clCreateImage(context, {}, &(cl_image_format){{CL_RGBA, CL_UNSIGNED_INT8}},\n"
             "      &(cl_image_desc){{.image_type = {:#x}, .image_width = {}, .image_height = {}, .image_depth = {},\n"
             "      .image_array_size = {}}}, {}",
             flags_of(command).text, image.type, command.size / kPixelSize, image.has_rows ? command.rows : 0,
             is_3d ? command.slices : 0, image.has_slices && !is_3d ? command.slices : 0,
             has_host_memory(command) ? memory(command.id) : "NULL");
    } else if (command.op == Op::release) {
      line("CHECK(clReleaseMemObject(buffer{}));", call.buffer);
    } else if (command.op == Op::create) {
      create("cl_mem buffer", command.id, "clCreateBuffer(context, {}, {}, {}", flags_of(command).text, command.size,
             has_host_memory(command) ? memory(command.id) : "NULL");
    } else {
      create("cl_mem buffer", command.id,
             "clCreateSubBuffer(buffer{}, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){{{}, {}}}", call.buffer,
             command.at.offset, command.size);
    }
  }

  void operator()(const Sync& sync) {
    switch (sync.kind) {
      case Sync::Kind::flush: return line("CHECK(clFlush(queue{}));", sync.id);
      case Sync::Kind::mark: return line("CHECK(clEnqueueMarkerWithWaitList(queue{}, 0, NULL, NULL));", sync.id);
      case Sync::Kind::finish: return line("CHECK(clFinish(queue{}));", sync.id);
      case Sync::Kind::wait: return line("CHECK(clWaitForEvents(1, &event{}));", sync.id);
      case Sync::Kind::make_user_event: return create("cl_event gate", sync.id, "clCreateUserEvent(context");
      case Sync::Kind::set_user_event: return line("CHECK(clSetUserEventStatus(gate{}, CL_COMPLETE));", sync.id);
      // Far longer than in the plan: a first command can be slow, and here time is cheap.
      case Sync::Kind::pause: return line("usleep({});", sync.id * 500);
    }
  }

  void operator()(const Store& step) {
    line("store({}{}, {}, {});", memory(step.memory), step.offset == 0 ? "" : fmt::format(" + {}", step.offset),
         step.run.size, step.run.seed);
  }

  void operator()(const Protect& step) {
    line("make_read_only(host{}, {}, {});", step.memory, block(step.memory)->size, block(step.memory)->misalignment);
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
  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    text_ += fmt::format("  {}\n", fmt::format(format, std::forward<Values>(values)...));
  }

  /// Declares a variable from a call, given without its last argument, that reports through `&error`.
  template <class... Values>
  void create(const char* variable, Id id, fmt::format_string<Values...> call, Values&&... values) {
    line("{}{} = {}, &error);", variable, id, fmt::format(call, std::forward<Values>(values)...));
    line("CHECK(error);");
  }

  const HostBlock* block(Id id) const {
    const auto found = std::ranges::find(plan_.blocks, id, &HostBlock::id);
    return found == plan_.blocks.end() ? nullptr : &*found;
  }

  std::string memory(Id id) const { return fmt::format("{}{}", block(id) != nullptr ? "host" : "mapped", id); }

  void set_up(const Sequence& sequence) {
    for (Id index = 0; index < plan_.queues.size(); ++index) {
      create("cl_command_queue queue", index, "clCreateCommandQueue(context, devices[{}], {}",
             plan_.queues[index].device,
             plan_.queues[index].out_of_order ? "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE" : "0");
    }
    for (const Op op : {Op::stamp, Op::increment}) {
      if (std::ranges::count(sequence.commands, op, &Command::op) == 0) continue;
      line("cl_kernel {0} = build_kernel(kernels, \"sequence_{0}\");", kernel_name(op));
    }
    for (const HostBlock& host : plan_.blocks) {
      line("unsigned char *host{} = host_memory({}, {}, {});", host.id, host.size, host.misalignment,
           host.kind == HostMemory::pinned ? "queue0" : "NULL");
    }
    text_ += '\n';
  }

  void allocate_or_free(const Call& call) {
    const Command& command = call.command;
    if (command.op == Op::release) {
      if (storage_of(call.kind) == Storage::usm)
        return line("CHECK(EXTENSION(clMemFreeINTEL)(context, buffer{}));", call.buffer);
      if (call.kind != ObjectKind::svm_system) line("clSVMFree(context, buffer{});", call.buffer);
      return;
    }
    line("const size_t size{} = {};", command.id, command.size);
    const auto allocate = [&](const char* function, const char* first) {
      create("unsigned char *buffer", command.id, "EXTENSION({})({}, NULL, size{}, 0", function, first, command.id);
    };
    switch (call.kind) {
      case ObjectKind::usm_host: allocate("clHostMemAllocINTEL", "context"); break;
      case ObjectKind::usm_device: allocate("clDeviceMemAllocINTEL", "context, devices[0]"); break;
      case ObjectKind::usm_shared: allocate("clSharedMemAllocINTEL", "context, devices[0]"); break;
      case ObjectKind::svm_system: return line("unsigned char *buffer{0} = host_memory(size{0}, 0, NULL);", command.id);
      default:
        line("unsigned char *buffer{0} = clSVMAlloc(context, CL_MEM_READ_WRITE{1}, size{0}, 0);", command.id,
             call.kind == ObjectKind::svm_fine ? " | CL_MEM_SVM_FINE_GRAIN_BUFFER" : "");
    }
    line("CHECK_ALLOCATED(buffer{});", command.id);
  }

  void set_arguments(const Call& call) {
    const Command& command = call.command;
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

  void enqueue(const Call& call) {
    const Command& command = call.command;
    const std::string_view name = call.info().function;
    const std::string function = name.ends_with("INTEL") ? fmt::format("EXTENSION({})", name) : std::string(name);
    const auto emit = [&](const std::string& arguments) {
      line("CHECK({}(queue{}, {}, {}));", function, command.queue, arguments, events(call));
    };
    if (command.op == Op::map_image) {
      return create("unsigned char *mapped", command.id, "{}(queue{}, {}, {}", function, command.queue,
                    image_arguments(call), events(call));
    }
    if (is_of_image(command.op)) return emit(image_arguments(call));
    if (is_pointer(storage_of(call.kind)) && !is_kernel(command.op)) {
      if (is_map(command.op))
        line("unsigned char *mapped{} = buffer{} + {};", command.id, call.buffer, command.at.offset);
      if (!call.info().is_marker()) return emit(pointer_arguments(call));
      line("CHECK({}(queue{}, {}));", function, command.queue, events(call));
      if (blocks(command)) line("CHECK(clFinish(queue{}));", command.queue);
      return;
    }
    const std::string target = fmt::format("buffer{}", call.buffer);
    const std::string blocking = fmt::format("{}, {}", target, blocks(command) ? "CL_TRUE" : "CL_FALSE");
    const std::string pair = fmt::format("buffer{}, {}", command.source, target);
    const std::string range = fmt::format("{}, {}", command.at.offset, command.size);
    switch (command.op) {
      case Op::write:
      case Op::read: return emit(fmt::format("{}, {}, host{}", blocking, range, command.id));
      case Op::write_rect:
      case Op::read_rect:
        return emit(fmt::format("{},{}, host{}", blocking, box(command, command.at, command.other), command.id));
      case Op::copy: return emit(fmt::format("{}, {}, {}", pair, command.other.offset, range));
      case Op::copy_rect: return emit(fmt::format("{},{}", pair, box(command, command.other, command.at)));
      case Op::fill:
        return emit(fmt::format("{0}, store((unsigned char[{1}]){{0}}, {1}, {2}), {1}, {3}", target, command.period,
                                command.id, range));
      case Op::map:
        create("unsigned char *mapped", command.id, "clEnqueueMapBuffer(queue{}, {}, {}, {}, {}", command.queue,
               blocking, flags_of(command).text, range, events(call));
        return;
      case Op::unmap: return emit(fmt::format("{}, mapped{}", target, command.buffer));
      case Op::migrate: return emit(fmt::format("1, &{}, {}", target, flags_of(command).text));
      default:
        set_arguments(call);
        return emit(fmt::format("{}, 1, NULL, (size_t[]){{{}}}, (size_t[]){{{}}}", kernel_name(command.op),
                                work_items_for(command.size), kWorkGroupSize));
    }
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
  if (std::ranges::none_of(sequence.commands, is_kernel, &Command::op)) return "";
  std::string text = "\nconst char *kernels =";
  for (const std::string& line : model::split(kernel_source(), "\n"))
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
                     heading(sequence, capabilities, occurrence), reproducer_support(), kernels(sequence),
                     fmt::join(names, ", "), c_string(occurrence.platform), names.size(), Writer(plan).body(sequence));
}

}  // namespace clgate::sequence
