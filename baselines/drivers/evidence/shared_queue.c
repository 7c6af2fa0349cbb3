// Crashes, sooner or later, if host threads cannot share a queue.
// cc shared_queue.c -lOpenCL -pthread
#include <pthread.h>

#include "first_device.h"

static void* keep_writing(void* buffer) {
  const char data[251] = {0};
  for (int round = 0; round < 100000; ++round) {
    if (clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL)) exit(1);
  }
  return NULL;
}

int main(void) {
  open_device();
  pthread_t threads[4];
  for (int index = 0; index < 4; ++index) pthread_create(&threads[index], NULL, keep_writing, new_buffer(0, 251));
  for (int index = 0; index < 4; ++index) pthread_join(threads[index], NULL);
  return 0;
}
