// Mistakes about when a command runs.
#include "common.h"

static void reused_source(void) {
  int* frame = numbers(0);
  int results[2][kCount];
  cl_mem buffer = new_buffer(0, NULL);
  for (int index = 0; index < 2; ++index) {
    count_from(index, frame);
    check(clEnqueueWriteBuffer(queue, buffer, mended, 0, kBytes, frame, NO_EVENTS));  // blamed: reused_source
    check(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, kBytes, results[index], NO_EVENTS));
    pause_for(queue);
  }
  check(clFinish(queue));
  for (int index = 0; index < 2; ++index) print(results[index]);
}

static void freed_source(void) {
  int* data = count_from(1, malloc(kBytes + 64));
  int* const later = malloc(kBytes);  // keeps the freed block from the end of the heap
  cl_mem buffer = new_buffer(0, NULL);
  check(clEnqueueWriteBuffer(queue, buffer, mended, 64, kBytes - 64, data + 16, NO_EVENTS));  // blamed: freed_source
  pause_for(queue);
  free(data);
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, kBytes / 2, sizeof *later, later, NO_EVENTS));
  printf("%d\n", *later);
  free(later);
}

static void image_source(void) {
  int* data = numbers(1);
  cl_mem image = new_image(0, NULL);
  check(clEnqueueWriteImage(queue, image, mended, kOrigin, kRegion, 0, 0, data, NO_EVENTS));  // blamed: image_source
  pause_for(queue);
  count_from(2, data);
  print_image(image);
}

// The sound transfers around it must not be blamed, and the write that delays it must not either.
static void unawaited_read(void) {
  int* data = numbers(0);
  cl_mem buffer = new_buffer(0, NULL);
  check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, kBytes, numbers(1), NO_EVENTS));
  check(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, kBytes, data, NO_EVENTS));
  check(clFinish(queue));
  check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, kBytes, numbers(2), NO_EVENTS));
  check(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, kBytes, data, NO_EVENTS));  // blamed: unawaited_read
  pause_for(queue);
  if (mended) check(clFinish(queue));
  print(data);
  cl_command_queue other = new_queue(0);
  check(clFinish(queue));
  check(clEnqueueReadBuffer(other, buffer, CL_FALSE, 0, kBytes, data, NO_EVENTS));
  check(clFinish(other));
}

static void wrong_event(void) {
  int* data = numbers(0);
  cl_mem buffer = buffer_of(1);
  cl_event events[2];
  check(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, kBytes, numbers(0), 0, NULL, &events[0]));
  check(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, kBytes, data, 0, NULL, &events[1]));  // blamed: wrong_event
  check(clWaitForEvents(1, &events[mended]));
  pause_for(queue);
  print(data);
  check(clFinish(queue));
}

static void unawaited_map(void) {
  cl_mem to = buffer_of(0);
  check(clEnqueueCopyBuffer(queue, buffer_of(1), to, 0, 0, kBytes, NO_EVENTS));
  cl_event done;
  const cl_map_flags flags = CL_MAP_READ;
  int* data = clEnqueueMapBuffer(queue, to, 0, flags, 0, kBytes, 0, NULL, &done, &status);  // blamed: unawaited_map
  check(status);
  pause_for(queue);
  if (mended) check(clWaitForEvents(1, &done));
  print(data);
  unmap(to, data);
  check(clFinish(queue));
}

static void produce_and_consume(cl_command_queue first, cl_command_queue second) {
  cl_mem middle = buffer_of(0);
  cl_mem last = buffer_of(0);
  cl_event made;
  cl_mem input = buffer_of(1);
  check(clEnqueueCopyBuffer(first, input, middle, 0, 0, kBytes, 0, NULL, &made));  // blamed: two_queues unordered
  pause_for(first);
  check(clEnqueueCopyBuffer(second, middle, last, 0, 0, kBytes, mended, mended ? &made : NULL, NULL));
  check(clFinish(first));
  check(clFinish(second));
  print_buffer(last);
}

static void two_queues(void) { produce_and_consume(queue, new_queue(0)); }

static void unordered(void) {
  cl_command_queue any_order = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  produce_and_consume(any_order, any_order);
}

static void upload_queue(void) {
  cl_command_queue uploads = new_queue(0);
  cl_mem buffer = buffer_of(0);
  check(clEnqueueWriteBuffer(uploads, buffer, CL_FALSE, 0, kBytes, numbers(1), NO_EVENTS));  // blamed: upload_queue
  pause_for(uploads);
  if (mended) check(clFinish(uploads));
  print_buffer(buffer);
  check(clFinish(uploads));
}

// Keeps the queue busy for far longer than the host needs for its next steps, and returns the buffer that it fills.
static cl_mem slowly_filled(cl_event* filled) {
  const size_t size = 128 << 20;
  cl_mem large = checked(clCreateBuffer(context, 0, size, NULL, &status));
  check(clEnqueueWriteBuffer(queue, large, CL_TRUE, size - kBytes, kBytes, numbers(0), NO_EVENTS));
  check(clEnqueueFillBuffer(queue, large, &(int){7}, sizeof(int), 0, size, 0, NULL, filled));  // blamed: overtaken
  check(clFlush(queue));
  return large;
}

static void lost_race(void) {
  int* data = numbers(0);
  cl_mem buffer = buffer_of(1);
  slowly_filled(NULL);
  check(clEnqueueReadBuffer(queue, buffer, mended, 0, kBytes, data, NO_EVENTS));  // blamed: lost_race
  print(data);
  check(clFinish(queue));
}

static void overtaken(void) {
  cl_command_queue other = new_queue(0);
  int last = 0;
  cl_event filled;
  cl_mem large = slowly_filled(&filled);
  const size_t offset = (128 << 20) - sizeof last;
  check(clEnqueueReadBuffer(other, large, CL_TRUE, offset, sizeof last, &last, mended, mended ? &filled : NULL, NULL));
  printf("%d\n", last);
  check(clFinish(queue));
}

static void two_mistakes(void) {
  image_source();
  wrong_event();
}

int main(int count, char** words) {
  start(count, words);
  SCENARIO(reused_source);
  SCENARIO(freed_source);
  SCENARIO(image_source);
  SCENARIO(unawaited_read);
  SCENARIO(wrong_event);
  SCENARIO(unawaited_map);
  SCENARIO(two_queues);
  SCENARIO(unordered);
  SCENARIO(upload_queue);
  SCENARIO(lost_race);
  SCENARIO(overtaken);
  SCENARIO(two_mistakes);
  return 2;
}
