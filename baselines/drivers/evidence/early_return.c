// Exits 1 if a blocking write, or clFinish after clFlush, returns while a user event holds a write back.
// The argument, blocking-write or finish, picks one of the two.
// cc early_return.c -lOpenCL -pthread
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "first_device.h"

static _Atomic int opened;

static void* open_later(void* gate) {
  usleep(300000);
  opened = 1;
  clSetUserEventStatus(gate, CL_COMPLETE);
  return NULL;
}

static int returns_early(const char* call, cl_bool blocking) {
  static char data[251];
  cl_event gate = clCreateUserEvent(context, NULL);
  pthread_t opener;
  opened = 0;
  pthread_create(&opener, NULL, open_later, gate);
  clEnqueueWriteBuffer(queue, new_buffer(0, sizeof data), blocking, 0, sizeof data, data, 1, &gate, NULL);
  if (!blocking) {
    clFlush(queue);
    clFinish(queue);
  }
  const int early = !opened;
  if (early) {
    printf("%s returned early\n", call);
    fflush(stdout);
  }
  pthread_join(opener, NULL);
  return early;
}

int main(int argc, char** argv) {
  const int write = argc < 2 || strcmp(argv[1], "blocking-write") == 0;
  const int finish = argc < 2 || strcmp(argv[1], "finish") == 0;
  if (!write && !finish) return 2;
  open_device();
  alarm(5);
  const int early = write && returns_early("a blocking write", CL_TRUE);
  return (finish && returns_early("clFinish", CL_FALSE)) || early;
}
