// What a call is given is the caller's again once the call has returned.

#include "memory/sample_command.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

bool has_argument(const Cell& cell, Argument argument) {
  const CommandInfo row = row_of(cell.what);
  switch (argument) {
    case Argument::wait_list: return true;
    case Argument::pattern: return row.action == Action::fill;
    case Argument::list:
      return (row.action == Action::migrate && row.object != Storage::usm) || row.action == Action::free;
    case Argument::box: return row.rectangular || (row.object == Storage::image && row.action <= Action::map);
    case Argument::work_sizes: return row.action == Action::kernel;
  }
  return false;
}

/// Whether the specification says that the array may be reused. Of the others it says nothing.
bool is_promised(const Cell& cell, Argument argument) {
  return argument == Argument::wait_list || cell.what == Command::svm_free ||
         (argument == Argument::pattern && cell.what != Command::fill_image);
}

auto argument_cases(bool promised) {
  return combine(every_cell(), every<Argument>())
      .where([=](const Cell& cell, Argument argument) {
        // Regression.MigrationCopiesItsList has that of a buffer.
        const bool is_elsewhere = cell.name == row_of(Command::migrate).word && argument == Argument::list;
        return has_argument(cell, argument) && is_promised(cell, argument) == promised && !is_elsewhere;
      })
      .profiles([=](const Cell& cell, Argument) {
        return is_usual(cell.kind) ? Profile::standard : promised ? one_in(4, cell) : Profile::deep;
      });
}

bool uses_late(const Cell& cell, Argument argument) {
  SampleCommand command(cell, 4_KiB);
  command.prepare();
  const bool is_late = is_used_late([&](const Call& call) { command.issue(call); }, argument);
  command.conclude();
  return is_late;
}

CLGATE_CONTRACT(Arguments, ArrayIsCopied,
                "A wait list, a fill's pattern and the list of a queued free may be reused once the call returns",
                argument_cases(true), .rule = "Runtime APIs") {
  const auto& [cell, argument] = GetParam();

  if (uses_late(cell, argument))
    fail("used after the call", "the driver used the caller's array after the call had returned",
         device::claim_page_untouched());
}

CLGATE_TRAIT(Arguments, ArrayMayBeReused,
             "Whether a call is done on return with a list, an origin, a region, a colour or the work sizes",
             argument_cases(false)) {
  const bool is_late = std::apply(uses_late, GetParam());

  record({.value = is_late ? "no" : "yes",
          .evidence = "page faults",
          .meaning = is_late
                         ? "a command that has to wait reads the caller's array after the call, so it must outlive it"
                         : "the array may be reused once the call returns"});
}

CLGATE_CONTRACT(Arguments, KernelKeepsThoseOfItsEnqueue,
                "A kernel that waits runs with the arguments of its enqueue, though the kernel is changed and released",
                combine(every<ObjectKind>()), .rule = rules::kArguments) {
  const auto [kind] = GetParam();
  const auto object = settled_object(kind, 8_KiB);
  const Region region = object->inside();
  const std::size_t bytes = volume(object->in_bytes(region.size));
  const Buffer target(Placement::copy_host, object->position_of(region) + bytes);
  const Buffer later_target(Placement::copy_host, target.size);
  object->copy_expected(region, target.expected({object->position_of(region), bytes}));
  {
    const Drained before_object_goes;
    UserEventBlock block;
    Operands operands{.source = object->at({}), .launch = object->copy_kernel(region, target)};
    enqueue(command_for(kind, Action::kernel), operands, {.wait = block.list()});

    operands.launch.kernel.setArg(kCopyTargetArgument, later_target);
    operands.launch = {};
    block.open();
  }

  assert_that(is_intact(target));
  assert_that(is_intact(later_target), "the later argument");
}

}  // namespace
}  // namespace clgate::suites
