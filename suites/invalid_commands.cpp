// Each command of the table with each flaw for which the specification names an error.

#include "memory/image.hpp"
#include "memory/refusals.hpp"
#include "memory/sample_command.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kSize = 4_KiB;

/// A valid command, for a flaw to spoil.
struct Draft : Operands {
  Draft(const Cell& cell, const Operands& valid) : Operands(valid), row(row_of(cell.what)), kind(cell.kind) {}

  /// Puts an object of another context, or with other flags or pixels, in the place of one end's.
  void replace(Operand& end, Storage storage, cl_mem_flags access = CL_MEM_READ_WRITE,
               const PixelFormat& format = kRgba8) {
    const ImageShape shape{"", ObjectKind::image_2d, {kSize / 16, 4, 1}};
    others.push_back(storage == Storage::image ? cl::Memory(create_image(shape, format, access, nullptr), false)
                                               : cl::Buffer(session().context(), access, kSize));
    name(end, others.back()());
  }

  void name(Operand& end, cl_mem object) {
    end.object = listed = object;
    migrated = {&listed, 1};
  }

  /// A box of two slices, which both ends have room for.
  void make_deep() {
    size = {16, 2, 2};
    source.at = target.at = {.row_pitch = 32, .slice_pitch = 128};
  }

  CommandInfo row;
  ObjectKind kind;
  Missing missing = Missing::nothing;
  std::optional<cl::Event> also_waited_for;
  std::vector<cl::Memory> others;
  cl_mem listed = nullptr;
};

/// One end of a command. What a migration or an unmap acts on is its target.
struct End {
  const char* name;
  Operand Operands::*operand;
  Missing origin;

  Storage storage_in(const CommandInfo& row) const {
    const bool is_target = operand == &Operands::target;
    if (row.action == Action::kernel) return Storage::none;
    if (row.action == Action::map) return is_target ? Storage::none : row.object;
    if (row.value == Command::svm_unmap) return is_target ? Storage::none : row.object;
    if (row.action >= Action::unmap) return is_target ? row.object : Storage::none;
    return is_target ? row.target : row.source;
  }
  bool is_object_in(const CommandInfo& row) const {
    return storage_in(row) == Storage::buffer || storage_in(row) == Storage::image;
  }
};
constexpr std::array kEnds{End{"Source", &Operands::source, Missing::source_origin},
                           End{"Target", &Operands::target, Missing::target_origin}};

struct Flaw {
  std::string name;
  Invalid invalid;
  std::function<bool(const CommandInfo&)> suits;
  std::function<void(Draft&)> spoil;
  std::optional<ObjectKind> kind;  ///< if it needs another than the most usual one
};

bool any_command(const CommandInfo&) { return true; }
bool names_pixels(const CommandInfo& row) { return row.object == Storage::image && row.action <= Action::map; }
bool has_box(const CommandInfo& row) { return row.rectangular || names_pixels(row); }
bool fills_pointer(const CommandInfo& row) { return row.action == Action::fill && is_pointer(row.object); }
bool has_list(const CommandInfo& row) { return row.action == Action::migrate && row.object != Storage::usm; }

template <Command... Commands>
bool is(const CommandInfo& row) {
  return ((row.value == Commands) || ...);
}

std::function<void(Draft&)> without(Missing missing) {
  return [missing](Draft& draft) { draft.missing = missing; };
}

constexpr Invalid kMalformedList{"a malformed wait list", CL_INVALID_EVENT_WAIT_LIST};
constexpr Invalid kNullArray{"a null array", CL_INVALID_VALUE};
constexpr Invalid kUnusedAxis{"an origin or a size on an axis that the image lacks", CL_INVALID_VALUE};
constexpr Invalid kBadPitch{"a pitch that does not suit the region", CL_INVALID_VALUE};
constexpr Invalid kBadFill{"a fill of shared memory with a bad pattern size", CL_INVALID_VALUE};

std::vector<Flaw> flaws_of_call() {
  alignas(256) static constexpr std::array<std::byte, 256> kZeros{};
  const auto with_pattern_of = [](std::size_t bytes) {
    return [bytes](Draft& draft) { draft.pattern = std::span(kZeros).first(bytes); };
  };
  return {
      {"NullWaitList", kMalformedList, any_command, without(Missing::wait_list)},
      {"UncountedWaitList", kMalformedList, any_command, without(Missing::wait_count)},
      {"NullEvent", kMalformedList, any_command, [](Draft& draft) { draft.also_waited_for.emplace(); }},
      {"ForeignEvent",
       {"an event of another context", CL_INVALID_CONTEXT},
       [](const CommandInfo& row) { return row.action != Action::free; },  // the specification names no error there
       [](Draft& draft) {
         const Using foreign(foreign_session());
         draft.also_waited_for = complete_event();
       }},
      {"NullRegion", kNullArray, has_box, without(Missing::region)},
      {"NullPattern", kNullArray, [](const CommandInfo& row) { return row.action == Action::fill; },
       without(Missing::pattern)},
      {"NullList", kNullArray, [](const CommandInfo& row) { return has_list(row) || row.action == Action::free; },
       without(Missing::list)},
      {"EmptyList", {"an empty list", CL_INVALID_VALUE}, has_list, without(Missing::list_count)},
      {"NullRowPitch", kNullArray, is<Command::map_image>, without(Missing::row_pitch)},
      {"NullSlicePitch", kNullArray, is<Command::map_image>, without(Missing::slice_pitch), ObjectKind::image_3d},
      {"NoColumns",
       {"an empty region", CL_INVALID_VALUE},
       [](const CommandInfo& row) { return has_box(row) || row.value == Command::svm_map; },
       [](Draft& draft) { draft.size[0] = 0; }},
      {"NoRows", {"an empty region", CL_INVALID_VALUE}, has_box, [](Draft& draft) { draft.size[1] = 0; }},
      {"TwoSlices", kUnusedAxis, names_pixels,
       [](Draft& draft) {
         draft.size = {1, 1, 2};
       }},
      {"TwoRows", kUnusedAxis, names_pixels,
       [](Draft& draft) {
         draft.size = {1, 2, 1};
       },
       ObjectKind::image_1d},
      {"EmptyPattern",
       {"an empty pattern", CL_INVALID_VALUE},
       is<Command::fill, Command::svm_fill, Command::usm_fill>,
       with_pattern_of(0)},
      {"PatternOf256", kBadFill, fills_pointer, with_pattern_of(256)},
      {"OddSize", kBadFill, fills_pointer, [](Draft& draft) { draft.size[0] -= 2; }},
      {"UnknownFlag",
       {"an unknown flag", CL_INVALID_VALUE},
       [](const CommandInfo& row) { return row.action == Action::map || row.action == Action::migrate; },
       [](Draft& draft) { draft.flags = kUnknownFlag; }},
      {"OtherFormat",
       {"a copy between two formats", CL_IMAGE_FORMAT_MISMATCH},
       is<Command::copy_image>,
       [](Draft& draft) {
         draft.replace(draft.target, Storage::image, CL_MEM_READ_WRITE, {"", {CL_RGBA, CL_UNORM_INT8}, "rgba"});
       }},
      {"OtherOrder",
       {"a copy between two formats", CL_IMAGE_FORMAT_MISMATCH},
       is<Command::copy_image>,
       [](Draft& draft) {
         draft.replace(draft.source, Storage::image, CL_MEM_READ_WRITE, {"", {CL_RGBA, CL_UNORM_INT8}, "rgba"});

         draft.replace(draft.target, Storage::image, CL_MEM_READ_WRITE, {"", {CL_BGRA, CL_UNORM_INT8}, "bgra"});
       }},
      {"TwoPitchesInOneBuffer", kBadPitch, is<Command::copy_rect>,
       [](Draft& draft) {
         draft.make_deep();
         draft.target = {draft.source.object, nullptr, {0, 0, 8, 64, 256}};
       }},
      {"Overlap",
       {"a copy of an image onto its own source", CL_MEM_COPY_OVERLAP},
       is<Command::copy_image>,
       [](Draft& draft) {
         draft.size = {4, 2, 1};
         draft.target = {draft.source.object, nullptr, {3, 1}, draft.kind};
       }},
      {"NoHostAccess",
       {"what a host access flag of an image forbids", CL_INVALID_OPERATION},
       is<Command::read_image, Command::write_image, Command::map_image>,
       [](Draft& draft) {
         draft.replace(draft.row.action == Action::write ? draft.target : draft.source, Storage::image,
                       CL_MEM_HOST_NO_ACCESS);
       }},
      {"MapToWriteReadOnly",
       {"what a host access flag of an image forbids", CL_INVALID_OPERATION},
       is<Command::map_image>,
       [](Draft& draft) {
         draft.replace(draft.source, Storage::image, CL_MEM_HOST_READ_ONLY);
         draft.flags = CL_MAP_WRITE;
       }},
      {"NullKernel",
       {"a null kernel", CL_INVALID_KERNEL},
       is<Command::kernel>,
       [](Draft& draft) { draft.launch = {.items = 1, .group = 1}; }},
      {"UnsetArgument",
       {"a kernel that lacks an argument", CL_INVALID_KERNEL_ARGS},
       is<Command::kernel>,
       [](Draft& draft) { draft.launch = launch_of("access", "mark_pages", 1); }},
      {"ForeignKernel",
       {"a kernel of another context", CL_INVALID_CONTEXT},
       is<Command::kernel>,
       [](Draft& draft) {
         const Using foreign(foreign_session());
         const cl::Buffer buffer(session().context(), CL_MEM_READ_WRITE, kSize);
         draft.launch = page_marker(buffer, kSize);
         draft.launch.owned = buffer;
         draft.launch.group = 1;
       }},
  };
}

std::vector<Flaw> flaws_of(const End end) {
  const auto is_in = [end](Storage storage) {
    return [=](const CommandInfo& row) { return end.storage_in(row) == storage; };
  };
  const auto is_object = [end](const CommandInfo& row) { return end.is_object_in(row); };
  const auto is_rectangular = [](const CommandInfo& row) { return row.rectangular; };
  const auto has_pixels = [=](const CommandInfo& row) { return names_pixels(row) && is_in(Storage::image)(row); };
  const auto with_layout = [end](Layout layout) {
    return [=](Draft& draft) {
      draft.make_deep();
      (draft.*end.operand).at = layout;
    };
  };
  const auto with_origin = [end](Layout origin) {
    return [=](Draft& draft) {
      draft.size = {1, 1, 1};
      (draft.*end.operand).at = origin;
    };
  };
  std::vector<Flaw> flaws{
      {"NullObject",
       {"a null memory object", CL_INVALID_MEM_OBJECT},
       is_object,
       [end](Draft& draft) { draft.name(draft.*end.operand, nullptr); }},
      // The Flags suite has the foreign buffers of the plain commands. An unmap would have a foreign pointer
      // too.
      {"ForeignObject",
       {"an object of another context", CL_INVALID_CONTEXT},
       [=](const CommandInfo& row) {
         return is_object(row) && row.action != Action::unmap && (row.object == Storage::image || has_list(row));
       },
       [end](Draft& draft) {
         const Using foreign(foreign_session());
         draft.replace(draft.*end.operand, end.storage_in(draft.row));
       }},
      {"WrongKind",
       {"an image in the place of a buffer, or the reverse", CL_INVALID_MEM_OBJECT},
       [=](const CommandInfo& row) { return is_object(row) && row.action <= Action::map; },
       [end](Draft& draft) {
         require_kind(ObjectKind::image_2d);
         draft.replace(draft.*end.operand,
                       end.storage_in(draft.row) == Storage::image ? Storage::buffer : Storage::image);
       }},
      {"NullPointer",
       {"a null pointer", CL_INVALID_VALUE},
       [=](const CommandInfo& row) {
         const Storage storage = end.storage_in(row);
         const bool is_elsewhere = is<Command::read, Command::write>(row);
         const bool is_open = is<Command::svm_free, Command::usm_migrate>(row);  // the specification names no error
         return (storage == Storage::host || is_pointer(storage)) && !is_elsewhere && !is_open;
       },
       [end](Draft& draft) { (draft.*end.operand).pointer = nullptr; }},
      {"NullOrigin", kNullArray, [=](const CommandInfo& row) { return row.rectangular || has_pixels(row); },
       without(end.origin)},
      {"NarrowRows", kBadPitch, is_rectangular, with_layout({.row_pitch = 15})},
      // Some revisions of the specification forbid only a slice pitch that is both too short and no multiple of a row.
      {"ShortSlices", kBadPitch, is_rectangular, with_layout({.row_pitch = 32, .slice_pitch = 48})},
      {"LastSliceBeyondEnd", kBeyondEnd, [=](const CommandInfo& row) { return row.rectangular && is_object(row); },
       with_layout({17, 2, 30, 32, 128})},
      {"BeyondEnd", kBeyondEnd,
       [=](const CommandInfo& row) { return row.object == Storage::image && is_in(Storage::buffer)(row); },
       [end](Draft& draft) { (draft.*end.operand).at.offset = 4; }},
      {"SecondSlice", kUnusedAxis, has_pixels, with_origin({0, 0, 1})},
      {"SecondRow", kUnusedAxis, has_pixels, with_origin({0, 1, 0}), ObjectKind::image_1d},
  };
  for (Flaw& flaw : flaws) flaw.name = fmt::format("{}_{}", end.name, flaw.name);
  return flaws;
}

auto flawed_cells() {
  std::vector<Flaw> flaws = flaws_of_call();
  for (const End& end : kEnds) std::ranges::copy(flaws_of(end), std::back_inserter(flaws));
  return combine(every_cell(), flaws).where([](const Cell& cell, const Flaw& flaw) {
    const CommandInfo& row = row_of(cell.what);
    return (flaw.kind ? cell.kind == flaw.kind : is_usual_cell(row, cell.kind)) && flaw.suits(row);
  });
}

CLGATE_CONTRACT(Invalid, CommandIsRefused,
                "A command with a null, foreign or unsuitable argument gives its error, and leaks and changes nothing",
                flawed_cells(), .rule = "Runtime APIs") {
  const auto& [cell, flaw] = GetParam();
  Destructors destructors;
  {
    SampleCommand command(cell, kSize);
    command.watch_all(destructors);
    command.give_data();
    command.prepare();
    Draft draft(cell, command.operands());
    flaw.spoil(draft);

    assert_refused(flaw.invalid, [&, what = cell.what](const Call& held) {
      Events wait = *held.wait;
      if (draft.also_waited_for) wait.push_back(*draft.also_waited_for);
      enqueue(what, draft, {.wait = &wait, .missing = draft.missing});
    });

    // What was mapped or allocated for it must still be there for the valid command.
    const Action action = row_of(cell.what).action;
    if (action == Action::unmap || action == Action::free) command.issue({});
    assert_that(command.host_is_untouched());
    assert_that(command.objects_are_untouched());
  }
  assert_that(all_destroyed(destructors));
}

}  // namespace
}  // namespace clgate::suites
