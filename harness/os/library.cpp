#include "os/library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "os/error.hpp"

namespace clgate::os {

Path load_library(const std::string& name) {
  void* handle = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  link_map* entry = nullptr;
  if (handle == nullptr || ::dlinfo(handle, RTLD_DI_LINKMAP, &entry) != 0) throw Error(::dlerror());
  return std::filesystem::absolute(entry->l_name);
}

void* find_function(const char* name) { return ::dlsym(RTLD_DEFAULT, name); }

}  // namespace clgate::os
