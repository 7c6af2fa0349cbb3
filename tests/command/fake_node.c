/* A node for the tests of `clgate health`, in one library that is preloaded and is also NVML. The folder $FAKE_NODE
 * stands for / where the kernel's log and the PCI bus are concerned. Its file nvml/NAME holds a number that NVML gives
 * for the last card. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Like NVIDIA's driver, that of the workers shows only a job's card while this variable is set. */
__attribute__((constructor)) static void hide_cards(void) {
  if (getenv("CUDA_VISIBLE_DEVICES") && strcmp(program_invocation_short_name, "clgate-suites") == 0)
    setenv("POCL_DEVICES", "pthread", 1);
}

static int open_on_node(int folder, const char* path, int flags, va_list more) {
  static const char kBus[] = "/sys/bus/pci/devices";
  int (*const real)(int, const char*, int, ...) = dlsym(RTLD_NEXT, "openat");
  char moved[PATH_MAX];
  const int is_faked = strcmp(path, "/dev/kmsg") == 0 || strcmp(path, "/proc/self/mounts") == 0 ||
                       strncmp(path, kBus, sizeof kBus - 1) == 0;
  snprintf(moved, sizeof moved, "%s%s", is_faked ? getenv("FAKE_NODE") : "", path);
  return real(folder, moved, flags, va_arg(more, mode_t));
}

int openat(int folder, const char* path, int flags, ...) {
  va_list more;
  va_start(more, flags);
  const int file = open_on_node(folder, path, flags, more);
  va_end(more);
  return file;
}

int open(const char* path, int flags, ...) {
  va_list more;
  va_start(more, flags);
  const int file = open_on_node(AT_FDCWD, path, flags, more);
  va_end(more);
  return file;
}

/* A handle is the card's bus, and the fault layer puts its second card on f2. */
static unsigned long long setting(const void* card, const char* name) {
  char text[PATH_MAX];
  snprintf(text, sizeof text, "%s/nvml/%s", getenv("FAKE_NODE"), name);
  FILE* file = (size_t)card == 0xf2 ? fopen(text, "r") : NULL;
  if (!file) return 0;
  const unsigned long long value = fgets(text, sizeof text, file) ? strtoull(text, NULL, 0) : 0;
  fclose(file);
  return value;
}

int nvmlInit_v2(void) { return 0; }

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, size_t* card) {
  *card = strtoul(strchr(address, ':') + 1, NULL, 16);
  return 0;
}

int nvmlDeviceGetTotalEccErrors(const void* card, int is_uncorrected, int span, unsigned long long* count) {
  (void)span;
  while (setting(card, "hangs")) pause();
  *count = is_uncorrected ? setting(card, "uncorrected") : 0;
  return (int)setting(card, "status");
}
