// Programs that keep every rule, in ways that could trip a layer up.
#include <pthread.h>
#include <semaphore.h>

#include "common.h"

static sem_t signalled;

static void signal_from_event(cl_event event, cl_int state, void* data) {
  (void)event, (void)state, (void)data;
  sem_post(&signalled);
}

static void signal_from_destructor(cl_mem buffer, void* data) {
  (void)buffer, (void)data;
  sem_post(&signalled);
}

// Carries numbers through two queues, and returns the event of the read that brings them back.
static cl_event round_trip(int first, int* result) {
  cl_command_queue other = new_queue(0);
  cl_mem buffer = new_buffer(0, NULL);
  cl_event written;
  cl_event read;
  check(clEnqueueWriteBuffer(other, buffer, CL_FALSE, 0, kBytes, numbers(first), 0, NULL, &written));
  check(clFlush(other));
  check(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, kBytes, result, 1, &written, &read));
  check(clFlush(queue));
  check(clReleaseMemObject(buffer));
  return read;
}

static void callbacks(void) {
  int data[kCount];
  check(clSetEventCallback(round_trip(1, data), CL_COMPLETE, signal_from_event, NULL));
  sem_wait(&signalled);
  print(data);
  cl_mem buffer = buffer_of(2);
  check(clSetMemObjectDestructorCallback(buffer, signal_from_destructor, NULL));
  check(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, kBytes, data, NO_EVENTS));
  check(clEnqueueMarkerWithWaitList(queue, NO_EVENTS));
  check(clFlush(queue));
  check(clReleaseMemObject(buffer));
  sem_wait(&signalled);
  print(data);
}

static void polling(void) {
  int data[kCount];
  cl_event read = round_trip(1, data);
  for (cl_int state = CL_QUEUED; state != CL_COMPLETE;)
    check(clGetEventInfo(read, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  print(data);
}

// The kernel is enqueued while its buffer is mapped, but cannot begin before the unmap.
static void user_events(void) {
  cl_command_queue other = new_queue(0);
  cl_mem buffer = new_buffer(0, NULL);
  int* data = map(buffer, CL_MAP_WRITE);
  cl_event go = checked(clCreateUserEvent(context, &status));
  check(clEnqueueBarrierWithWaitList(queue, 1, &go, NULL));
  check(DOUBLE(buffer, buffer));
  check(clEnqueueUnmapMemObject(other, buffer, count_from(1, data), NO_EVENTS));
  check(clFinish(other));
  check(clSetUserEventStatus(go, CL_COMPLETE));
  print_buffer(buffer);
}

static void cancelled(void) {
  int data[kCount];
  cl_event waits[2] = {round_trip(1, data), checked(clCreateUserEvent(context, &status))};
  cl_event unwanted;
  cl_command_queue other = new_queue(0);
  check(clEnqueueReadBuffer(other, buffer_of(2), CL_FALSE, 0, kBytes, numbers(0), 2, waits, &unwanted));
  pause_for(other);
  check(clSetUserEventStatus(waits[1], -1));
  check(clFinish(queue));
  print(data);
}

static void read_from_callback(cl_event event, cl_int state, void* data) {
  (void)event, (void)state;
  check(clSetEventCallback(round_trip(2, data), CL_COMPLETE, signal_from_event, NULL));
}

static void chained(void) {
  int data[kCount];
  check(clSetEventCallback(round_trip(1, numbers(0)), CL_COMPLETE, read_from_callback, data));
  sem_wait(&signalled);
  print(data);
}

static void* work(void* sum) {
  cl_mem buffer = new_buffer(0, NULL);
  int* source = numbers(0);
  int result[kCount];
  for (int step = 0; step < 100; ++step) {
    cl_event read;
    check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, kBytes, count_from(step, source), NO_EVENTS));
    check(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, kBytes, result, 0, NULL, &read));
    check(step % 2 == 0 ? clWaitForEvents(1, &read) : clFinish(queue));
    check(clReleaseEvent(read));
    *(int*)sum += result[step];
  }
  return NULL;
}

static void threads(void) {
  pthread_t workers[4];
  int sums[4] = {0};
  check(clEnqueueMarkerWithWaitList(new_queue(0), NO_EVENTS));
  for (int index = 0; index < 4; ++index) pthread_create(&workers[index], NULL, work, &sums[index]);
  for (int index = 0; index < 4; ++index) {
    pthread_join(workers[index], NULL);
    printf("%d\n", sums[index]);
  }
}

static void old_calls(void) {
  cl_command_queue other = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem buffer = new_buffer(0, NULL);
  int data[kCount];
  cl_event done;
  check(clEnqueueWriteBuffer(other, buffer, CL_FALSE, 0, kBytes, numbers(1), NO_EVENTS));
  check(clEnqueueBarrier(other));
  check(clEnqueueTask(other, doubling(buffer, buffer), 0, NULL, &done));
  check(clFlush(other));
  check(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, kBytes, data, 1, &done, NULL));
  check(clEnqueueMarker(queue, &done));
  check(clWaitForEvents(1, &done));
  print(data);
}

static void do_nothing(void* arguments) { (void)arguments; }

static void native_kernel(void) {
  int data[kCount];
  cl_event done = round_trip(1, data);
  check(clEnqueueNativeKernel(queue, do_nothing, NULL, 0, 0, NULL, NULL, 0, NULL, &done));
  check(clWaitForEvents(1, &done));
  print(data);
}

static void leaves_work(void) {
  cl_command_queue other = new_queue(0);
  cl_mem buffer = buffer_of(1);
  print_buffer(buffer);
  check(clEnqueueReadBuffer(other, buffer, CL_FALSE, 0, kBytes, numbers(0), NO_EVENTS));
  check(clReleaseCommandQueue(other));
  check(clEnqueueWriteBuffer(queue, buffer_of(2), CL_FALSE, 0, kBytes, numbers(0), NO_EVENTS));
  pause_for(queue);
}

// The pinned memory is the source of a write that is still pending at the unmap.
static void staging(void) {
  cl_mem pinned = new_buffer(CL_MEM_ALLOC_HOST_PTR, NULL);
  cl_mem buffer = new_buffer(0, NULL);
  int* data = count_from(1, map(pinned, CL_MAP_WRITE_INVALIDATE_REGION));
  check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, kBytes, data, NO_EVENTS));
  unmap(pinned, data);
  data = map(buffer, CL_MAP_READ);
  check(DOUBLE(buffer, pinned));
  print_buffer(pinned);
  print(data);
  unmap(buffer, data);
  check(clFinish(queue));
}

// One half is mapped while a command writes the other, and the memory then goes to a new buffer.
static void halves(void) {
  int* host = numbers(1);
  cl_mem whole = new_buffer(CL_MEM_USE_HOST_PTR, host);
  cl_mem parts[2];
  for (size_t index = 0; index < 2; ++index) {
    const cl_buffer_region region = {index * kBytes / 2, kBytes / 2};
    parts[index] = checked(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
  }
  int* second = checked(clEnqueueMapBuffer(queue, parts[1], 1, CL_MAP_WRITE, 0, kBytes / 2, NO_EVENTS, &status));
  check(clEnqueueFillBuffer(queue, parts[0], &(int){5}, sizeof(int), 0, kBytes / 2, NO_EVENTS));
  second[0] = second == host + kCount / 2;
  unmap(parts[1], second);
  print_buffer(whole);
  cl_mem_flags flags;
  void* pointer;
  check(clGetMemObjectInfo(whole, CL_MEM_FLAGS, sizeof flags, &flags, NULL));
  check(clGetMemObjectInfo(whole, CL_MEM_HOST_PTR, sizeof pointer, &pointer, NULL));
  printf("%lx %d\n", flags, pointer == host);
  for (size_t index = 0; index < 2; ++index) check(clReleaseMemObject(parts[index]));
  check(clReleaseMemObject(whole));
  print_buffer(new_buffer(CL_MEM_USE_HOST_PTR, count_from(2, host)));
}

static void retries(void) {
  cl_mem buffer = new_buffer(0, NULL);
  while (clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, kBytes, numbers(1), NO_EVENTS) != CL_SUCCESS)
    puts("trying again");
  print_buffer(buffer);
}

static void gives_up(void) {
  cl_mem buffer = new_buffer(0, NULL);
  if (clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, kBytes, numbers(1), NO_EVENTS) == CL_SUCCESS) {
    print_buffer(buffer);
  } else {
    puts("out of memory");
  }
}

static void names_its_way(void) {
  cl_mem buffer = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, kBytes, NULL, &status);
  printf("pinned: %s\n", status == CL_SUCCESS ? "yes" : "no");
  if (status != CL_SUCCESS) buffer = new_buffer(0, NULL);
  check(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, kBytes, numbers(1), NO_EVENTS));
  print_buffer(buffer);
}

// The host's way to the result stands for one that rounds otherwise.
static void on_the_host(void) {
  cl_mem buffer = buffer_of(1);
  if (DOUBLE(buffer, buffer) != CL_SUCCESS) unmap(buffer, count_from(2, map(buffer, CL_MAP_WRITE)));
  print_buffer(buffer);
}

// The host watches the memory itself, and makes no call that waits.
static void fine_grained(void) {
  volatile int* flag = clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, kBytes, 0);
  if (flag == NULL) exit(3);
  *flag = 0;
  cl_event read = round_trip(1, numbers(0));
  check(clEnqueueSVMMemFill(queue, (void*)flag, &(int){1}, sizeof(int), sizeof(int), 1, &read, NULL));
  check(clFlush(queue));
  while (*flag == 0) usleep(100);
  check(clFinish(queue));
}

static void long_queue(void) {
  cl_mem buffer = new_buffer(0, NULL);
  int* data = numbers(1);
  check(clEnqueueMarkerWithWaitList(new_queue(0), NO_EVENTS));
  for (size_t index = 0; index < kCount; ++index)
    check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, index * sizeof(int), sizeof(int), data + index, NO_EVENTS));
  print_buffer(buffer);
}

int main(int count, char** words) {
  start(count, words);
  sem_init(&signalled, 0, 0);
  SCENARIO(callbacks);
  SCENARIO(polling);
  SCENARIO(user_events);
  SCENARIO(cancelled);
  SCENARIO(chained);
  SCENARIO(threads);
  SCENARIO(old_calls);
  SCENARIO(native_kernel);
  SCENARIO(leaves_work);
  SCENARIO(staging);
  SCENARIO(halves);
  SCENARIO(retries);
  SCENARIO(gives_up);
  SCENARIO(names_its_way);
  SCENARIO(on_the_host);
  SCENARIO(fine_grained);
  SCENARIO(long_queue);
  return 2;
}
