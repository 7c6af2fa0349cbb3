#include "os/library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <span>

#include "os/error.hpp"

namespace clgate::os {

namespace {

/// The segment of notes that holds the build id; empty if there is none.
std::string build_id_of(const dl_phdr_info& library) {
  constexpr struct {
    ElfW(Word) type = NT_GNU_BUILD_ID;
    std::array<char, 4> owner{"GNU"};
  } kMark;
  for (const ElfW(Phdr) & segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the dynamic linker gives addresses as numbers
    const std::string_view notes(reinterpret_cast<const char*>(library.dlpi_addr + segment.p_vaddr), segment.p_memsz);
    if (notes.find({reinterpret_cast<const char*>(&kMark), sizeof kMark}) != std::string::npos)
      return std::string(notes);
  }
  return "";
}

}  // namespace

Path load_library(const std::string& name) {
  void* handle = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  link_map* entry = nullptr;
  if (handle == nullptr || ::dlinfo(handle, RTLD_DI_LINKMAP, &entry) != 0) throw Error(::dlerror());
  return std::filesystem::absolute(entry->l_name);
}

Builds loaded_builds(const Builds& known) {
  Builds builds;
  const auto add = [](dl_phdr_info* library, std::size_t, void* into) {
    static_cast<Builds*>(into)->emplace(library->dlpi_name, build_id_of(*library));
    return 0;
  };
  ::dl_iterate_phdr(add, &builds);
  std::erase_if(builds, [&](const auto& entry) { return known.contains(entry.first); });
  for (auto& [file, build] : builds) {
    if (build.empty() && std::filesystem::is_regular_file(file)) build = hash_of(read_file(file, SIZE_MAX));
  }
  return builds;
}

}  // namespace clgate::os
