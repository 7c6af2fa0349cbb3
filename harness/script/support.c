/* What a script may call besides OpenCL. A worker links all of it. A C program gets the first part, and each further
 * one whose name it uses. A part may use those above it. */
/* ---- */
#define _DEFAULT_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* It ends at once, so that no command which is still held back can run. */
#define END(status, ...) (printf(__VA_ARGS__), puts(""), fflush(stdout), _Exit(status))
#define CHECK(status) check((status), __LINE__)

static inline void check(cl_int status, int line) {
  if (status != CL_SUCCESS) END(2, "cannot go on: the call in line %d returned %d", line, status);
}
/* ---- check_refused */
static void check_refused(cl_int status) {
  if (status == CL_SUCCESS) END(2, "cannot go on: an invalid call was accepted");
}
/* ---- host_memory */
#include <sys/mman.h>

/* Zeros that start `misalignment` bytes into a page. */
static cl_uchar* host_memory(size_t size, size_t misalignment) {
  cl_uchar* pages = mmap(NULL, size + 3 * (size_t)4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) END(2, "cannot go on: no memory");
  return pages + 4096 + misalignment;
}
/* ---- make_read_only */
static void make_read_only(cl_uchar* start, size_t size) {
  const size_t misalignment = (size_t)start % (size_t)getpagesize();
  mprotect(start - misalignment, size + misalignment, PROT_READ);
}
/* ---- fill */
/* Test data with no zero in it, from `position` of an endless pattern. */
static void fill(cl_uchar* bytes, size_t size, cl_uint stream, cl_uint round, size_t position) {
  for (size_t at = position; at < position + size; at++) {
    const cl_uint counter = (cl_uint)(at / 4) * 0x9e3779b1U + stream;
    const cl_uint word = ((counter ^ (counter >> 15)) | 0x01010101U) ^ (round * 0x02020202U);
    bytes[at - position] = (cl_uchar)(word >> (at % 4 * 8));
  }
}
/* ---- set_later */
#include <pthread.h>

struct setting {
  cl_event event;
  cl_int status;
};

static void* set_after_pause(void* given) {
  const struct setting* setting = given;
  usleep(200000);
  clSetUserEventStatus(setting->event, setting->status);
  return NULL;
}

/* Another thread sets the user event in a moment. */
static void set_later(cl_event event, cl_int status) {
  struct setting* setting = malloc(sizeof *setting);
  pthread_t thread;
  clRetainEvent(event);
  *setting = (struct setting){event, status};
  pthread_create(&thread, NULL, set_after_pause, setting);
}
/* ---- await_complete */
static void await_complete(cl_event event) {
  cl_int status = CL_QUEUED;
  for (int waited = 0; waited < 3000; waited++, usleep(1000)) {
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    if (status <= CL_COMPLETE) return;
  }
  END(0, "PASS: the command is not complete as early as it was");
}
/* ---- count_call */
static void CL_CALLBACK count_call(cl_event event, cl_int status, void* calls) {
  (void)event;
  (void)status;
  __atomic_add_fetch((cl_ulong*)calls, 1, __ATOMIC_SEQ_CST);
}
/* ---- is_called */
static int is_called(const cl_ulong* calls) {
  for (int waited = 0; waited < 2000 && __atomic_load_n(calls, __ATOMIC_SEQ_CST) == 0; waited++) usleep(1000);
  return *calls > 0;
}
/* ---- await_call */
static void await_call(const cl_ulong* calls) {
  if (!is_called(calls)) END(0, "PASS: the callback does not run as early as it did");
}
/* ---- expect_call */
static void expect_call(const cl_ulong* calls) {
  if (!is_called(calls)) END(1, "FAIL: expected a call of the callback, actual none in 2 s");
}
/* ---- watched */
struct watched {
  cl_uint objects, destroyed;
};
/* ---- watch */
static void CL_CALLBACK count_destroyed(cl_mem object, void* watched) {
  (void)object;
  __atomic_add_fetch(&((struct watched*)watched)->destroyed, 1, __ATOMIC_SEQ_CST);
}

static void watch(cl_mem object, struct watched* watched) {
  watched->objects++;
  CHECK(clSetMemObjectDestructorCallback(object, count_destroyed, watched));
}
/* ---- expect_destroyed */
static void expect_destroyed(const struct watched* watched, cl_command_queue queue) {
  for (int waited = 0; waited < 1000; waited++, usleep(1000)) {
    if (__atomic_load_n(&watched->destroyed, __ATOMIC_SEQ_CST) == watched->objects) return;
    clFinish(queue); /* some drivers clean up only when they are called */
  }
  END(1, "FAIL: expected %u objects to be destroyed, actual %u", watched->objects, watched->destroyed);
}
/* ---- expect_alive */
static void expect_alive(const struct watched* watched, cl_uint needed) {
  usleep(100000);
  const cl_uint alive = watched->objects - __atomic_load_n(&watched->destroyed, __ATOMIC_SEQ_CST);
  if (alive < needed) END(1, "FAIL: expected %u objects to be alive, actual %u", needed, alive);
}
/* ---- heap_may_grow */
#include <malloc.h>

/* Looks at the heap after 32, 64, 128 and more rounds. A cache that fills stops growing, and a leak does not. */
static int heap_may_grow(size_t round) {
  static long before;
  if (round < 32 || (round & (round - 1)) != 0) return 1;
  usleep(10000);
#if __GLIBC_PREREQ(2, 33)
  const struct mallinfo2 heap = mallinfo2();
#else
  const struct mallinfo heap = mallinfo();
#endif
  const long now = (long)heap.uordblks + (long)heap.hblkhd;
  const long growth = (now - before) / (long)(round / 2);
  before = now;
  if (round > 64 && growth >= 16 && (round >= 4096 || (round >= 256 && growth >= 4096)))
    END(1, "FAIL: expected a level heap, actual growth of %ld bytes a round after %zu rounds", growth, round);
  return round <= 64 || growth >= 16;
}
/* ---- expect_status */
static void expect_status(cl_int actual, cl_int expected, cl_int other) {
  if (actual != expected && actual != other) END(1, "FAIL: expected the status %d, actual %d", expected, actual);
}
/* ---- expect_number */
static void expect_number(const char* what, cl_ulong actual, cl_ulong least, cl_ulong most) {
  if (actual >= least && actual <= most) return;
  END(1, "FAIL: %s: expected %#llx%s, actual %#llx", what, (unsigned long long)least, most > least ? " or more" : "",
      (unsigned long long)actual);
}
/* ---- expect_aligned */
static void expect_aligned(const void* pointer, size_t alignment) {
  if ((size_t)pointer % alignment != 0) END(1, "FAIL: expected a multiple of %zu, actual %p", alignment, pointer);
}
/* ---- guard */
static void* guarded;

static void on_touch(int number, siginfo_t* fault, void* context) {
  (void)context;
  if ((size_t)fault->si_addr - (size_t)guarded < 4096) END(1, "FAIL: expected no use of the array, actual a late one");
  signal(number, SIG_DFL);
}

/* From now on the page is no longer the driver's to read. */
static void guard(void* page) {
  const struct sigaction action = {.sa_sigaction = on_touch, .sa_flags = SA_SIGINFO};
  sigaction(SIGSEGV, &action, NULL);
  mprotect(guarded = page, 4096, PROT_NONE);
}
/* ---- expect_no_touch */
static void expect_no_touch(void) { usleep(100000); }
/* ---- expect_bytes */
static void expect_bytes(const cl_uchar* actual, const cl_uchar* expected, size_t size) {
  cl_uchar seen[8];
  if (memcmp(memcpy(seen, actual, size), expected, size) == 0) return;
  printf("FAIL: expected");
  for (size_t at = 0; at < size; at++) printf(" 0x%02x", expected[at]);
  printf(", actual");
  for (size_t at = 0; at < size; at++) printf(" 0x%02x", seen[at]);
  END(1, "%s", "");
}
/* ---- expect_other_bytes */
/* Where several values are right, these bytes are none of them. */
static void expect_other_bytes(const cl_uchar* actual, const cl_uchar* wrong, size_t size) {
  if (memcmp(actual, wrong, size) != 0) return;
  printf("FAIL: expected the value that the first comment gives, actual");
  for (size_t at = 0; at < size; at++) printf(" 0x%02x", wrong[at]);
  END(1, "%s", "");
}
/* ---- end_after */
static volatile sig_atomic_t is_about_hang;

static void on_signal(int number) {
  const char* text = number == SIGALRM ? "expected the calls to return, actual a hang\n"
                                       : "expected the calls to return, actual a crash\n";
  if (write(STDOUT_FILENO, text, strlen(text)) < 0 || (number == SIGALRM && !is_about_hang)) _Exit(2);
  signal(number, SIG_DFL);
  raise(number);
}

static void on_exit_of_driver(void) { END(1, "expected the calls to return, actual an exit"); }

/* A crash ends the program by its signal. So does a hang, after these seconds, if that is the fault to be shown. */
static void end_after(unsigned seconds, int shows_hang) {
  const int numbers[] = {SIGALRM, SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE};
  is_about_hang = shows_hang;
  for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++) signal(numbers[index], on_signal);
  atexit(on_exit_of_driver);
  alarm(seconds);
}
/* ---- find_device */
static cl_platform_id platform;

/* The first device, other than `taken`, that has these words in its name and in that of its platform. */
static cl_device_id find_device(const char* of_platform, const char* of_device, cl_device_id taken) {
  cl_platform_id platforms[64];
  cl_uint platform_count = 0;
  clGetPlatformIDs(64, platforms, &platform_count);
  for (cl_uint place = 0; place < platform_count && place < 64; place++) {
    char name[1024] = "";
    cl_device_id devices[64];
    cl_uint count = 0;
    if (taken != NULL && platforms[place] != platform) continue;
    platform = platforms[place];
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    if (strstr(name, of_platform)) clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 64, devices, &count);
    for (cl_uint index = 0; index < count && index < 64; index++) {
      clGetDeviceInfo(devices[index], CL_DEVICE_NAME, sizeof name - 1, name, NULL);
      if (strstr(name, of_device) && devices[index] != taken) return devices[index];
    }
  }
  END(2, "no device matches \"%s\"; give part of a name as an argument", of_device);
}
/* ---- extension */
static size_t extension(const char* name) {
  const size_t address = (size_t)clGetExtensionFunctionAddressForPlatform(platform, name);
  if (address == 0) END(2, "cannot go on: the driver lacks %s", name);
  return address;
}
/* ---- clgate_support_function */
typedef void (*Function)(void); /* NOLINT(modernize-use-using) */

/* For a worker: a function of this file, by its name. Null if there is none. */
Function clgate_support_function(const char* name) {
#define NAMED(function) \
  if (strcmp(name, #function) == 0) return (Function)(function)
  NAMED(await_call);
  NAMED(await_complete);
  NAMED(check);
  NAMED(check_refused);
  NAMED(count_call);
  NAMED(end_after);
  NAMED(expect_aligned);
  NAMED(expect_alive);
  NAMED(expect_bytes);
  NAMED(expect_call);
  NAMED(expect_destroyed);
  NAMED(expect_no_touch);
  NAMED(expect_number);
  NAMED(expect_other_bytes);
  NAMED(expect_status);
  NAMED(extension);
  NAMED(fill);
  NAMED(find_device);
  NAMED(guard);
  NAMED(heap_may_grow);
  NAMED(host_memory);
  NAMED(make_read_only);
  NAMED(set_later);
  NAMED(watch);
  return NULL;
}
