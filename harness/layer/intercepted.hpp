// The core of an OpenCL layer: one description for every intercepted call, which the layer may inspect and alter before
// the driver sees it. A layer is this folder and the two functions under "What each layer defines".
#pragma once

#include <CL/cl_icd.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace clgate::layer {

using Clock = std::chrono::steady_clock;
using Triple = std::array<size_t, 3>;

// A set of operations, one bit each.
using Ops = uint64_t;
constexpr Ops kRead = 1ULL << 0, kWrite = 1ULL << 1, kCopy = 1ULL << 2, kFill = 1ULL << 3, kMap = 1ULL << 4,
              kUnmap = 1ULL << 5, kKernel = 1ULL << 6, kMigrate = 1ULL << 7, kReadRect = 1ULL << 8,
              kWriteRect = 1ULL << 9, kCopyRect = 1ULL << 10, kReadImage = 1ULL << 11, kWriteImage = 1ULL << 12,
              kCopyImage = 1ULL << 13, kFillImage = 1ULL << 14, kMapImage = 1ULL << 15, kImageToBuffer = 1ULL << 16,
              kBufferToImage = 1ULL << 17, kSvmCopy = 1ULL << 18, kSvmFill = 1ULL << 19, kSvmMap = 1ULL << 20,
              kSvmUnmap = 1ULL << 21, kMarker = 1ULL << 22, kBarrier = 1ULL << 23, kSvmMigrate = 1ULL << 24,
              kSvmFree = 1ULL << 25, kUsmCopy = 1ULL << 26, kUsmFill = 1ULL << 27, kReplay = 1ULL << 28;
constexpr Ops kCreate = 1ULL << 32, kCreateSub = 1ULL << 33, kRelease = 1ULL << 34, kOnDestroy = 1ULL << 35,
              kFinish = 1ULL << 36, kWait = 1ULL << 37, kPlatformInfo = 1ULL << 38, kDeviceInfo = 1ULL << 39,
              kMemInfo = 1ULL << 40, kEventInfo = 1ULL << 41, kStamp = 1ULL << 42, kOther = 1ULL << 43,
              kCreateImage = 1ULL << 44, kImageInfo = 1ULL << 45, kAllocate = 1ULL << 46, kFree = 1ULL << 47,
              kAllocationInfo = 1ULL << 48, kSetArgument = 1ULL << 49, kOnEvent = 1ULL << 50;
constexpr Ops kEnqueues = kCreate - 1, kAnyCall = ~Ops{0};
constexpr Ops kRects = kReadRect | kWriteRect | kCopyRect;
constexpr Ops kImageCommands =
    kReadImage | kWriteImage | kCopyImage | kFillImage | kMapImage | kImageToBuffer | kBufferToImage;
constexpr Ops kTransfers = kRead | kWrite | kReadRect | kWriteRect;

// A memory object as the application made it.
struct Memory {
  cl_mem handle = nullptr;
  cl_mem root = nullptr;  // the parent of a sub-buffer, else the handle
  size_t origin = 0;
  size_t size = 0;
  cl_mem_flags flags = 0;  // with those that a sub-buffer inherits
  char* host = nullptr;    // for CL_MEM_USE_HOST_PTR
  int references = 1;      // those that the application holds
  bool used = false;
  Ops first_writer = 0;
  Ops last_writer = 0;
  cl_device_id written_on = nullptr;
};

// One side of a rectangular or image transfer.
struct Corner {
  Triple origin{};
  size_t row_pitch = 0;
  size_t slice_pitch = 0;
};

// How long a command appears to take: max(floor, real duration) * stretch.
struct Duration {
  std::chrono::duration<double> floor{};
  double stretch = 1;
  bool exclusive = false;  // overlaps no command of any queue
};

// Whether each command gets an event, even if the application asks for none.
inline bool takes_all_events = true;

struct Intercepted {
  Ops op = kOther;
  std::string_view name;  // of the OpenCL function
  cl_command_type type = 0;
  cl_command_queue queue = nullptr;

  Memory buffer;          // the only object, the target of a copy, or the largest of `others`
  size_t offset = 0;      // in `buffer`
  size_t size = 0;        // bytes; pixels for images
  void* host = nullptr;   // host side of a transfer; result of a map
  cl_bitfield flags = 0;  // of a create, map or migration; an unmap has its map's
  bool blocking = false;
  Memory source;  // of a copy, or what a sub-buffer or an image is made over
  size_t source_offset = 0;
  std::vector<Memory> others;       // a kernel's arguments, or the objects of a migration
  const void* array = nullptr;      // in the caller's memory: a list, a pattern, an origin or the source of a memcpy
  Corner corner;                    // in `buffer`
  Corner far_corner;                // in host memory, or in `source`
  Triple region{};                  // also a kernel's global size
  size_t group_size = 0;            // of a kernel, in the first dimension
  std::string pattern;              // of a fill
  cl_image_format format{};         // of a new image
  cl_image_desc shape{};            // of a new image, whichever function makes it
  size_t* row_pitch_out = nullptr;  // the caller's, of an image's map
  size_t* slice_pitch_out = nullptr;
  std::function<void()> callback;  // the application's, of an event or a queued free
  size_t withheld = 0;             // bytes at the end of a map or unmap that discrete memory does not move

  std::vector<cl_event> waits;
  const void* callers_waits = nullptr;
  bool wants_event = false;
  cl_event event = nullptr;  // the command's own, or the subject of a query
  Ops event_op = 0;          // what the subject of a query did
  cl_int outcome = 0;        // to which a user event is set

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_kernel kernel = nullptr;
  cl_uint param = 0;   // of a query
  std::string answer;  // its bytes

  Duration duration;
  std::function<cl_int(Intercepted&)> call;                   // passes the fields above to the driver
  std::vector<std::function<void(Intercepted&)>> afterwards;  // run when `call` has returned
  cl_int status = CL_SUCCESS;

  [[nodiscard]] cl_event* event_out() { return wants_event || takes_all_events ? &event : nullptr; }
  [[nodiscard]] cl_uint wait_count() const { return static_cast<cl_uint>(waits.size()); }
  [[nodiscard]] const cl_event* wait_list() const { return waits.empty() ? nullptr : waits.data(); }
};

// The last three arguments of every enqueue.
#define LAYER_EVENTS(c) (c).wait_count(), (c).wait_list(), (c).event_out()

// The next layer, or the driver.
inline const cl_icd_dispatch* driver = nullptr;

// What each layer defines: which calls it intercepts, and what it does about each, which includes pass_on().
void set_up(cl_icd_dispatch& table);
cl_int run(Intercepted& c);

// Makes the call, and takes note of what it did.
cl_int pass_on(Intercepted& c);

// Runs an enqueue, given the application's last three arguments.
cl_int enqueue(Intercepted& c, cl_uint wait_count, const cl_event* waits, cl_event* event);

void intercept_other_calls(cl_icd_dispatch& table);
void intercept_objects(cl_icd_dispatch& table);
void intercept_queries(cl_icd_dispatch& table);
void intercept_enqueues(cl_icd_dispatch& table);
// The enqueues of OpenCL 1.1. Its barriers have no event, and its marker takes no wait list.
void intercept_deprecated_enqueues(cl_icd_dispatch& table);
void intercept_pointers(cl_icd_dispatch& table);

// How a function that returns a handle or a pointer ends.
template <typename T>
T result_of(cl_int status, const T& result, cl_int* error) {
  if (error != nullptr) *error = status;
  return status == CL_SUCCESS ? result : nullptr;
}

// A fixed-size property of an object, straight from the driver; zero on failure.
template <typename T, typename Getter, typename Object>
T ask(Getter getter, Object object, cl_uint param) {
  std::array<T, 1> value{};
  if (object != nullptr) getter(object, param, sizeof value, value.data(), nullptr);
  return value[0];
}

// State that is never destroyed, because drivers call back while the process exits.
template <typename T>
T& immortal() {
  static T* const instance = new T;
  return *instance;
}

}  // namespace clgate::layer
