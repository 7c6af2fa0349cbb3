// What the driver says of an object is what was created.

#include <bit>

#include "memory/image.hpp"
#include "memory/query.hpp"
#include "memory/sample_command.hpp"
#include "memory/shared_memory.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

/// An object, and how it was made.
struct Created {
  const Image& image() const { return dynamic_cast<const Image&>(object); }
  model::ObjectKindInfo kind() const { return row_of(object.kind); }
  std::size_t row_bytes() const { return object.in_bytes(object.shape)[0]; }

  const Object& object;
  Placement placement;
};

struct ObjectQuery {
  const char* name;
  Query query;
  RightAnswer (*expected)(const Created&);
  bool follows_placement = false;
};

constexpr auto kObjectQueries = std::to_array<ObjectQuery>({
    {"Type", CLGATE_QUERY(CL_MEM_TYPE, cl_uint), [](const Created& it) -> RightAnswer { return it.kind().type; }},
    {"Flags", CLGATE_QUERY(CL_MEM_FLAGS, cl_mem_flags),
     [](const Created& it) -> RightAnswer { return CL_MEM_READ_WRITE | flags_of(it.placement); }, true},
    {"Size", CLGATE_QUERY(CL_MEM_SIZE, std::size_t),
     [](const Created& it) { return RightAnswer::at_least(volume(it.object.in_bytes(it.object.shape))); }},
    {"HostPtr", CLGATE_QUERY(CL_MEM_HOST_PTR, void*),
     [](const Created& it) -> RightAnswer { return RightAnswer::of(it.object.host.data()); }, true},
    {"Context", CLGATE_QUERY(CL_MEM_CONTEXT, void*),
     [](const Created&) -> RightAnswer { return RightAnswer::of(session().context()()); }},
    {"Parent", CLGATE_QUERY(CL_MEM_ASSOCIATED_MEMOBJECT, void*),
     [](const Created& it) -> RightAnswer { return RightAnswer::of(it.object.parent); }},
    {"Offset", CLGATE_QUERY(CL_MEM_OFFSET, std::size_t), [](const Created&) -> RightAnswer { return 0; }},
    {"UsesSvm", CLGATE_QUERY(CL_MEM_USES_SVM_POINTER, cl_bool), [](const Created&) -> RightAnswer { return CL_FALSE; }},
    {"Properties", {CL_MEM_PROPERTIES, "CL_MEM_PROPERTIES", 0}, [](const Created&) -> RightAnswer { return 0; }},
    {"Format", CLGATE_QUERY(CL_IMAGE_FORMAT, cl_image_format),
     [](const Created& it) -> RightAnswer { return std::bit_cast<std::uint64_t>(it.image().format.format); }},
    {"ElementSize", CLGATE_QUERY(CL_IMAGE_ELEMENT_SIZE, std::size_t),
     [](const Created& it) -> RightAnswer { return it.object.element_size; }},
    {"RowPitch", CLGATE_QUERY(CL_IMAGE_ROW_PITCH, std::size_t),
     [](const Created& it) {
       return it.object.kind == ObjectKind::image_2d_buffer ? RightAnswer(it.object.host_layout.row_pitch)
                                                            : RightAnswer::at_least(it.row_bytes());
     },
     true},
    {"SlicePitch", CLGATE_QUERY(CL_IMAGE_SLICE_PITCH, std::size_t),
     [](const Created& it) {
       return it.kind().has_slices ? RightAnswer::at_least(it.row_bytes() * it.object.shape[1]) : RightAnswer(0);
     },
     true},
    {"Width", CLGATE_QUERY(CL_IMAGE_WIDTH, std::size_t),
     [](const Created& it) -> RightAnswer { return it.object.shape[0]; }},
    {"Height", CLGATE_QUERY(CL_IMAGE_HEIGHT, std::size_t),
     [](const Created& it) -> RightAnswer { return it.kind().has_rows ? it.object.shape[1] : 0; }},
    {"Depth", CLGATE_QUERY(CL_IMAGE_DEPTH, std::size_t),
     [](const Created& it) -> RightAnswer { return it.object.kind == ObjectKind::image_3d ? it.object.shape[2] : 0; }},
    {"ArraySize", CLGATE_QUERY(CL_IMAGE_ARRAY_SIZE, std::size_t),
     [](const Created& it) -> RightAnswer {
       return it.kind().has_slices && it.object.kind != ObjectKind::image_3d ? it.object.shape[2] : 0;
     }},
    {"Buffer", CLGATE_QUERY(CL_IMAGE_BUFFER, void*),
     [](const Created& it) -> RightAnswer { return RightAnswer::of(it.object.parent); }},
    {"MipLevels", CLGATE_QUERY(CL_IMAGE_NUM_MIP_LEVELS, cl_uint), [](const Created&) -> RightAnswer { return 0; }},
    {"Samples", CLGATE_QUERY(CL_IMAGE_NUM_SAMPLES, cl_uint), [](const Created&) -> RightAnswer { return 0; }},
});

bool applies(ObjectKind kind, const ObjectQuery& asked, Placement placement) {
  if (placement != Placement::device && !asked.follows_placement) return false;
  // The Flags and SubBuffer suites ask the other queries of buffers.
  if (storage_of(kind) == Storage::buffer)
    return asked.query.constant == CL_MEM_USES_SVM_POINTER || asked.query.constant == CL_MEM_PROPERTIES;
  // The specification leaves open whether an image reports the placement of its buffer.
  return !row_of(kind).has_parent || placement == Placement::device;
}

CLGATE_CONTRACT(Query, DescribesObject, "Each query of a memory object gives what it was created with",
                combine(kinds_in({Storage::buffer, Storage::image}), kObjectQueries,
                        std::array{Placement::device, Placement::use_host, Placement::copy_host})
                    .where(applies),
                .rule = rules::kQueries) {
  const auto [kind, asked, placement] = GetParam();
  const int version = asked.query.constant == CL_MEM_PROPERTIES         ? 300
                      : asked.query.constant == CL_MEM_USES_SVM_POINTER ? 200
                                                                        : 120;
  require(session().capabilities().version >= version, "the query is newer than the device's OpenCL");
  const auto object = make_object(kind, 12_KiB, placement, true);

  assert_that(answers(cl::Memory(object->at({}).object, true), asked.query, asked.expected({*object, placement})));
}

int count_of(const cl::Memory& object, cl_mem_info which) {
  queue().finish();
  cl_uint count = 0;
  object.getInfo(which, &count);
  return static_cast<int>(count);
}

// The specification calls both counts stale as soon as they are returned.
CLGATE_TRAIT(Query, CountsFollow, "How the reference count and the map count follow a retain, a map and their undoing",
             combine(std::array{ObjectKind::buffer, ObjectKind::sub_buffer, ObjectKind::image_2d})) {
  const auto object = make_object(std::get<0>(GetParam()), 4_KiB, Placement::copy_host);
  const cl::Memory memory(object->at({}).object, true);
  const int references = count_of(memory, CL_MEM_REFERENCE_COUNT);
  const int retained = count_of(cl::Memory(memory), CL_MEM_REFERENCE_COUNT) - references;
  const int released = count_of(memory, CL_MEM_REFERENCE_COUNT) - references;
  Mapping view(*object, MapMode::read);
  const int mapped = count_of(memory, CL_MEM_MAP_COUNT);
  view.unmap();
  const int unmapped = count_of(memory, CL_MEM_MAP_COUNT);

  record(
      {.value = fmt::format("references {:+} {:+}, maps {} {}", retained, released, mapped, unmapped),
       .evidence = "queries",
       .meaning = fmt::format("the reference count is {:+} after a retain and {:+} after its release; the map count is "
                              "{} after a map and {} after its unmap",
                              retained, released, mapped, unmapped)});
}

CLGATE_CONTRACT(Query, DescribesEvent, "The event of a command gives its type, its queue, its context and its status",
                sampled_cells(4), .rule = rules::kEvents) {
  const auto& [cell] = GetParam();
  require(cell.what != Command::svm_migrate || session().capabilities().version >= 300,
          "before OpenCL 3.0, a migration of SVM has no type of its own");
  SampleCommand command(cell, 4_KiB);
  cl::Event event;

  command.enqueue(CL_FALSE, &event);
  event.wait();

  const auto ask = [&](auto... arguments) { return clGetEventInfo(event(), arguments...); };
  assert_that(answers(ask, CLGATE_QUERY(CL_EVENT_COMMAND_TYPE, cl_uint), row_of(cell.what).event_type));
  assert_that(answers(ask, CLGATE_QUERY(CL_EVENT_COMMAND_QUEUE, void*), RightAnswer::of(queue()())));
  assert_that(answers(ask, CLGATE_QUERY(CL_EVENT_CONTEXT, void*), RightAnswer::of(session().context()())));
  assert_that(answers(ask, CLGATE_QUERY(CL_EVENT_COMMAND_EXECUTION_STATUS, cl_int), CL_COMPLETE));
}

enum class Pointed { start, last_byte, elsewhere };
constexpr auto names_of(Pointed) { return std::array{"Start", "LastByte", "Elsewhere"}; }

CLGATE_CONTRACT(Query, DescribesAllocation,
                "A pointer into USM gives the kind, base, size and device of its allocation, and any other none",
                combine(kinds_in({Storage::usm}), every<Pointed>()), .rule = rules::kUsm) {
  const auto [kind, pointed] = GetParam();
  const SharedMemory memory(kind, 5000);
  const bool is_inside = pointed != Pointed::elsewhere;
  const std::byte on_stack{};
  const std::byte* const pointer =
      is_inside ? memory.data() + (pointed == Pointed::start ? 0 : memory.size - 1) : &on_stack;
  const auto ask = [&](cl_uint constant, std::size_t size, void* value, std::size_t* size_out) {
    return session().extension("clGetMemAllocInfoINTEL")(session().context()(), pointer, constant, size, value,
                                                         size_out);
  };

  assert_that(answers(ask, CLGATE_QUERY(CL_MEM_ALLOC_TYPE_INTEL, cl_uint),
                      is_inside ? row_of(kind).type : CL_MEM_TYPE_UNKNOWN_INTEL));
  assert_that(answers(ask, CLGATE_QUERY(CL_MEM_ALLOC_BASE_PTR_INTEL, void*),
                      RightAnswer::of(is_inside ? memory.data() : nullptr)));
  assert_that(answers(ask, CLGATE_QUERY(CL_MEM_ALLOC_SIZE_INTEL, std::size_t), is_inside ? memory.size : 0));
  assert_that(answers(ask, CLGATE_QUERY(CL_MEM_ALLOC_DEVICE_INTEL, void*),
                      RightAnswer::of(is_inside && kind != ObjectKind::usm_host ? session().device()() : nullptr)));
}

}  // namespace
}  // namespace clgate::suites
