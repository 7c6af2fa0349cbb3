// Exits 1, or crashes, if host threads that share a queue do not each read what they wrote.
// cc shared_queue.c -lOpenCL -pthread
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "first_device.h"

enum { THREADS = 4, SIZE = 251 };

static void* write_and_read(void* buffer) {
  char written[SIZE], found[SIZE];
  const double end = seconds() + 3;
  for (int round = 0; round < 100000 && seconds() < end; ++round) {
    memset(written, round, SIZE);
    if (clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, SIZE, written, 0, NULL, NULL) ||
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, SIZE, found, 0, NULL, NULL) || memcmp(found, written, SIZE)) {
      fprintf(stderr, "in round %d, a blocking read did not give what was written\n", round);
      _exit(1);
    }
  }
  return NULL;
}

int main(void) {
  open_device();
  alarm(30);
  pthread_t threads[THREADS];
  for (int index = 0; index < THREADS; ++index)
    pthread_create(&threads[index], NULL, write_and_read, new_buffer(0, SIZE));
  for (int index = 0; index < THREADS; ++index) pthread_join(threads[index], NULL);
  return 0;
}
