#pragma once

// The one way to include OpenCL: the C++ bindings with exceptions on, and with every call shown on the call board.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
// Debian 12's bindings do not compile with a minimum of 120. With 110 they choose the 1.2 calls at run time.
#define CL_HPP_MINIMUM_OPENCL_VERSION 110

#include <list>
#include <string>
#include <vector>

#include "device/trace.hpp"

#ifdef __clang__
// The bindings copy a vector of build logs before they define cl::Device. In C++20 clang then needs that class at once.
namespace cl {
class Device;
}
template <>
class std::vector<std::pair<cl::Device, std::string>> : public std::list<std::pair<cl::Device, std::string>> {
  using list::list;
};
#endif

#define CLGATE_TRACED(call) clgate::device::traced(#call, ::call)
#define clBuildProgram CLGATE_TRACED(clBuildProgram)
#define clCreateBuffer CLGATE_TRACED(clCreateBuffer)
#define clCreateCommandQueue CLGATE_TRACED(clCreateCommandQueue)
#define clCreateCommandQueueWithProperties CLGATE_TRACED(clCreateCommandQueueWithProperties)
#define clCreateContext CLGATE_TRACED(clCreateContext)
#define clCreateImage CLGATE_TRACED(clCreateImage)
#define clCreateKernel CLGATE_TRACED(clCreateKernel)
#define clCreateProgramWithSource CLGATE_TRACED(clCreateProgramWithSource)
#define clCreateSubBuffer CLGATE_TRACED(clCreateSubBuffer)
#define clCreateUserEvent CLGATE_TRACED(clCreateUserEvent)
#define clEnqueueBarrierWithWaitList CLGATE_TRACED(clEnqueueBarrierWithWaitList)
#define clEnqueueCopyBuffer CLGATE_TRACED(clEnqueueCopyBuffer)
#define clEnqueueCopyBufferRect CLGATE_TRACED(clEnqueueCopyBufferRect)
#define clEnqueueCopyBufferToImage CLGATE_TRACED(clEnqueueCopyBufferToImage)
#define clEnqueueCopyImage CLGATE_TRACED(clEnqueueCopyImage)
#define clEnqueueCopyImageToBuffer CLGATE_TRACED(clEnqueueCopyImageToBuffer)
#define clEnqueueFillBuffer CLGATE_TRACED(clEnqueueFillBuffer)
#define clEnqueueFillImage CLGATE_TRACED(clEnqueueFillImage)
#define clEnqueueMapBuffer CLGATE_TRACED(clEnqueueMapBuffer)
#define clEnqueueMapImage CLGATE_TRACED(clEnqueueMapImage)
#define clEnqueueMarkerWithWaitList CLGATE_TRACED(clEnqueueMarkerWithWaitList)
#define clEnqueueMigrateMemObjects CLGATE_TRACED(clEnqueueMigrateMemObjects)
#define clEnqueueNDRangeKernel CLGATE_TRACED(clEnqueueNDRangeKernel)
#define clEnqueueReadBuffer CLGATE_TRACED(clEnqueueReadBuffer)
#define clEnqueueReadBufferRect CLGATE_TRACED(clEnqueueReadBufferRect)
#define clEnqueueReadImage CLGATE_TRACED(clEnqueueReadImage)
#define clEnqueueSVMFree CLGATE_TRACED(clEnqueueSVMFree)
#define clEnqueueSVMMap CLGATE_TRACED(clEnqueueSVMMap)
#define clEnqueueSVMMemFill CLGATE_TRACED(clEnqueueSVMMemFill)
#define clEnqueueSVMMemcpy CLGATE_TRACED(clEnqueueSVMMemcpy)
#define clEnqueueSVMMigrateMem CLGATE_TRACED(clEnqueueSVMMigrateMem)
#define clEnqueueSVMUnmap CLGATE_TRACED(clEnqueueSVMUnmap)
#define clEnqueueUnmapMemObject CLGATE_TRACED(clEnqueueUnmapMemObject)
#define clEnqueueWriteBuffer CLGATE_TRACED(clEnqueueWriteBuffer)
#define clEnqueueWriteBufferRect CLGATE_TRACED(clEnqueueWriteBufferRect)
#define clEnqueueWriteImage CLGATE_TRACED(clEnqueueWriteImage)
#define clFinish CLGATE_TRACED(clFinish)
#define clFlush CLGATE_TRACED(clFlush)
#define clGetDeviceIDs CLGATE_TRACED(clGetDeviceIDs)
#define clGetExtensionFunctionAddressForPlatform CLGATE_TRACED(clGetExtensionFunctionAddressForPlatform)
#define clGetPlatformIDs CLGATE_TRACED(clGetPlatformIDs)
#define clGetSupportedImageFormats CLGATE_TRACED(clGetSupportedImageFormats)
#define clReleaseCommandQueue CLGATE_TRACED(clReleaseCommandQueue)
#define clReleaseContext CLGATE_TRACED(clReleaseContext)
#define clReleaseDevice CLGATE_TRACED(clReleaseDevice)
#define clReleaseEvent CLGATE_TRACED(clReleaseEvent)
#define clReleaseKernel CLGATE_TRACED(clReleaseKernel)
#define clReleaseMemObject CLGATE_TRACED(clReleaseMemObject)
#define clReleaseProgram CLGATE_TRACED(clReleaseProgram)
#define clRetainCommandQueue CLGATE_TRACED(clRetainCommandQueue)
#define clRetainContext CLGATE_TRACED(clRetainContext)
#define clRetainDevice CLGATE_TRACED(clRetainDevice)
#define clRetainEvent CLGATE_TRACED(clRetainEvent)
#define clRetainKernel CLGATE_TRACED(clRetainKernel)
#define clRetainMemObject CLGATE_TRACED(clRetainMemObject)
#define clRetainProgram CLGATE_TRACED(clRetainProgram)
#define clSVMAlloc CLGATE_TRACED(clSVMAlloc)
#define clSVMFree CLGATE_TRACED(clSVMFree)
#define clSetEventCallback CLGATE_TRACED(clSetEventCallback)
#define clSetKernelArg CLGATE_TRACED(clSetKernelArg)
#define clSetKernelArgSVMPointer CLGATE_TRACED(clSetKernelArgSVMPointer)
#define clSetKernelExecInfo CLGATE_TRACED(clSetKernelExecInfo)
#define clSetMemObjectDestructorCallback CLGATE_TRACED(clSetMemObjectDestructorCallback)
#define clSetUserEventStatus CLGATE_TRACED(clSetUserEventStatus)
#define clWaitForEvents CLGATE_TRACED(clWaitForEvents)

// The bindings pass query functions around, so these stand for objects and not for calls.
#define CLGATE_TRACED_QUERY(call) inline constexpr auto traced_##call = clgate::device::traced(#call, ::call)
CLGATE_TRACED_QUERY(clGetCommandQueueInfo);
CLGATE_TRACED_QUERY(clGetContextInfo);
CLGATE_TRACED_QUERY(clGetDeviceInfo);
CLGATE_TRACED_QUERY(clGetEventInfo);
CLGATE_TRACED_QUERY(clGetEventProfilingInfo);
CLGATE_TRACED_QUERY(clGetImageInfo);
CLGATE_TRACED_QUERY(clGetKernelWorkGroupInfo);
CLGATE_TRACED_QUERY(clGetMemObjectInfo);
CLGATE_TRACED_QUERY(clGetPlatformInfo);
CLGATE_TRACED_QUERY(clGetProgramBuildInfo);
CLGATE_TRACED_QUERY(clGetProgramInfo);
#define clGetCommandQueueInfo traced_clGetCommandQueueInfo
#define clGetContextInfo traced_clGetContextInfo
#define clGetDeviceInfo traced_clGetDeviceInfo
#define clGetEventInfo traced_clGetEventInfo
#define clGetEventProfilingInfo traced_clGetEventProfilingInfo
#define clGetImageInfo traced_clGetImageInfo
#define clGetKernelWorkGroupInfo traced_clGetKernelWorkGroupInfo
#define clGetMemObjectInfo traced_clGetMemObjectInfo
#define clGetPlatformInfo traced_clGetPlatformInfo
#define clGetProgramBuildInfo traced_clGetProgramBuildInfo
#define clGetProgramInfo traced_clGetProgramInfo

#include <CL/opencl.hpp>
