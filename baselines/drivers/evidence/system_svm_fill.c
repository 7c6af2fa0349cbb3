// Crashes if a fill of ordinary host memory does, on a device with system SVM.
// cc system_svm_fill.c -lOpenCL
#include "first_device.h"

int main(void) {
  open_device();
  cl_device_svm_capabilities svm = 0;
  clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, NULL);
  if ((svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) == 0) return 0;
  static cl_uint words[64];
  const cl_uint pattern = 7;
  return clEnqueueSVMMemFill(queue, words, &pattern, sizeof pattern, sizeof words, 0, NULL, NULL) || clFinish(queue) ||
         words[63] != pattern;
}
