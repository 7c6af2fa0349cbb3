#include "sequence/reproducer.hpp"

#include <fmt/format.h>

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

  void set_arguments(const Command& command) {
    const char* kernel = kernel_name(command.op);
    line("ARGUMENT({}, 0, cl_mem, buffer{});", kernel, command.buffer);
    line("ARGUMENT({}, 1, cl_uint, {});", kernel, command.at.offset);
    line("ARGUMENT({}, 2, cl_uint, {});", kernel, command.size);
    if (command.op == Op::stamp) return line("ARGUMENT({}, 3, cl_uint, {});", kernel, command.id);
    line("ARGUMENT({}, 3, cl_mem, buffer{});", kernel, command.source);
    line("ARGUMENT({}, 4, cl_uint, {});", kernel, command.other.offset);
  }

  void enqueue(const Call& call) {
    const Command& command = call.command;
    const auto emit = [&](const std::string& arguments) {
      line("CHECK({}(queue{}, {}, {}));", info_of(command.op)->function, command.queue, arguments, events(call));
    };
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
        set_arguments(command);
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
