// Exits 1 if a migration completes before a write that is ahead of it in an in-order queue, and says in which variant.
// cc migration_overtakes_write.c -lOpenCL
#include <string.h>
#include <unistd.h>

#include "first_device.h"

enum { SIZE = 256, ROUNDS = 3000 };

static const char* source =
    "kernel void spin(global uint* word, uint turns) {"
    "  uint value = *word;"
    "  for (uint turn = 0; turn < turns; ++turn) value = (value ^ (value >> 7)) * 1664525u + turn;"
    "  *word = value;"
    "}";

static void must(cl_int error) {
  if (error == CL_SUCCESS) return;
  printf("a call gave %d\n", error);
  exit(2);
}

static int completes_while_write_is_held(void) {
  static const char written[SIZE] = {1};
  cl_mem buffer = new_buffer(CL_MEM_READ_WRITE, SIZE);
  cl_event gate = clCreateUserEvent(context, NULL), migrated;
  must(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE, written, 1, &gate, NULL));
  must(clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, 0, NULL, &migrated));
  must(clFlush(queue));
  cl_int status = CL_QUEUED;
  for (int poll = 0; poll < 300 && status != CL_COMPLETE; ++poll) {
    usleep(1000);
    must(clGetEventInfo(migrated, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
  }
  must(clSetUserEventStatus(gate, CL_COMPLETE));
  must(clFinish(queue));
  printf("held write: the migration %s\n", status == CL_COMPLETE ? "completed first" : "waited");
  return status == CL_COMPLETE;
}

// A read on a second queue waits for the migration, and so must see the write. `ahead` may be null.
static int loses_race(const char* variant, cl_kernel ahead) {
  cl_command_queue other = clCreateCommandQueue(context, device, 0, NULL);
  int round = 0, missed = 0;
  for (const double end = seconds() + 1.5; round < ROUNDS && seconds() < end; ++round) {
    static unsigned char value;
    char written[SIZE], read[SIZE] = {0};
    memset(written, value++ % 255 + 1, SIZE);
    cl_mem buffer = new_buffer(CL_MEM_READ_WRITE, SIZE);
    cl_event migrated;
    const size_t one = 1;
    if (ahead) must(clEnqueueNDRangeKernel(queue, ahead, 1, NULL, &one, NULL, 0, NULL, NULL));
    must(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE, written, 0, NULL, NULL));
    must(clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, 0, NULL, &migrated));
    must(clFlush(queue));
    must(clEnqueueReadBuffer(other, buffer, CL_TRUE, 0, SIZE, read, 1, &migrated, NULL));
    must(clFinish(queue));
    missed += memcmp(read, written, SIZE) != 0;
    clReleaseEvent(migrated);
    clReleaseMemObject(buffer);
  }
  printf("%s: %d of %d reads missed the write\n", variant, missed, round);
  return missed != 0;
}

int main(void) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  alarm(60);
  open_device();
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  must(clBuildProgram(program, 1, &device, "", NULL, NULL));
  cl_kernel spin = clCreateKernel(program, "spin", NULL);
  cl_uint turns = 200000;
  cl_mem word = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof turns, &turns, NULL);
  must(clSetKernelArg(spin, 0, sizeof word, &word));
  must(clSetKernelArg(spin, 1, sizeof turns, &turns));

  int shown = completes_while_write_is_held();
  shown |= loses_race("race", NULL);
  shown |= loses_race("race behind a long kernel", spin);
  return shown;
}
