// What AddressSanitizer must be told before it can share a process with a driver. It is built in, so that it also holds
// for another user and outside ctest.

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the runtime looks these names up

extern "C" const char* __asan_default_options() {
  return "handle_segv=0:handle_sigbus=0:handle_sigfpe=0"  // a driver's crash keeps its signal, which is its signature
         ":quarantine_size_mb=2"      // must be full before a leak check's last stretch, or it looks like a leak
         ":intercept_tls_get_addr=0"  // the leak search can crash on the thread-local storage of a loaded library
         ":print_suppressions=0";
}

/// PoCL never frees the compiler that it sets up for a kernel that is not in its cache, and the fault layer
/// leaks on purpose.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libpocl\nleak:libLLVM\nleak:libclang-cpp\nleak:leak_heap\n";
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
