#include "audit_notes.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <set>
#include <tuple>

namespace clgate::layer::audit {
namespace {

// A program that recurses has ever more stacks. Beyond these numbers, new ones are left alone.
constexpr size_t kMostStacks = 1 << 14;
constexpr size_t kMostNotes = 1 << 17;
constexpr size_t kFramesOfSite = 8;

struct Plan {
  std::string notes_file;
  Behaviour behaviour = Behaviour::as_it_is;
  std::set<std::pair<protocol::Treatment, SiteId>> sites;
};

struct Stack {
  std::array<uintptr_t, 24> frames{};
  size_t count = 0;
};

struct Written {
  std::mutex mutex;
  std::map<size_t, SiteId> site_of_stack;
  std::set<std::tuple<Note::Kind, int, SiteId, SiteId, SiteId>> notes;
};

// The file is opened for each line, since a program may close descriptors that it does not know.
void append(const Note& what, const std::string& text) {
  std::string line = std::to_string(static_cast<int>(what.kind)) + ' ' + std::to_string(what.which);
  for (const uint64_t number : {what.site, what.other, what.owner, what.size}) line += ' ' + std::to_string(number);
  line += ' ' + text + '\n';
  const int file = ::open(immortal<Plan>().notes_file.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return;
  [[maybe_unused]] const ssize_t written = ::write(file, line.data(), line.size());
  ::close(file);
}

Stack walk_stack() {
  Stack stack;
  const auto add = [](_Unwind_Context* frame, void* data) {
    auto& found = *static_cast<Stack*>(data);
    // A return address lies just after its call.
    found.frames.at(found.count++) = _Unwind_GetIP(frame) - 1;
    return found.count < found.frames.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(add, &stack);
  return stack;
}

const link_map* module_at(uintptr_t address) {
  Dl_info ignored{};
  link_map* module = nullptr;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  ::dladdr1(reinterpret_cast<void*>(address), &ignored, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
  return module;
}

std::string file_of(const link_map& module) {
  std::array<char, PATH_MAX> path{};
  const char* name = *module.l_name == '\0' ? "/proc/self/exe" : module.l_name;
  std::string file = ::realpath(name, path.data()) == nullptr ? name : path.data();
  std::ranges::replace_if(
      file, [](char letter) { return letter == '\t' || letter == '\n'; }, '?');
  return file;
}

// The id leaves out the folders, since a script may build its program in a new one each time.
SiteId write_site(std::string_view function, const Stack& stack) {
  const link_map* const own = module_at(reinterpret_cast<uintptr_t>(&write_site));
  std::string text(function);
  std::string identity(function);
  for (size_t index = 0, kept = 0; index < stack.count && kept < kFramesOfSite; ++index) {
    const link_map* const module = module_at(stack.frames.at(index));
    if (module == nullptr || module == own) continue;
    const std::string file = file_of(*module);
    const std::string name = file.substr(file.rfind('/') + 1);
    if (name.starts_with("libOpenCL")) continue;
    std::array<char, 24> address{};
    std::snprintf(address.data(), address.size(), "\t%" PRIxPTR " ", stack.frames.at(index) - module->l_addr);
    text.append(address.data()).append(file);
    identity.append(address.data()).append(name);
    ++kept;
  }
  const SiteId id = std::hash<std::string>()(identity) | 1;
  append({.kind = Note::Kind::site, .site = id}, text);
  return id;
}

}  // namespace

void read_plan(const char* folder) {
  auto& plan = immortal<Plan>();
  plan.notes_file = std::string(folder) + '/' + protocol::kNotesFile;
  std::FILE* file = std::fopen((std::string(folder) + '/' + protocol::kPlanFile).c_str(), "re");
  if (file == nullptr) return;
  int number = 0;
  if (std::fscanf(file, "%d", &number) == 1) plan.behaviour = static_cast<Behaviour>(number);
  for (SiteId site = 0; std::fscanf(file, "%d %" SCNu64, &number, &site) == 2;)
    plan.sites.emplace(static_cast<protocol::Treatment>(number), site);
  std::fclose(file);
}

Behaviour behaviour() { return immortal<Plan>().behaviour; }

void note(const Note& what) {
  auto& written = immortal<Written>();
  const std::lock_guard lock(written.mutex);
  if (written.notes.size() >= kMostNotes && what.kind == Note::Kind::chance) return;
  if (written.notes.emplace(what.kind, what.which, what.site, what.other, what.owner).second) append(what, "");
}

SiteId Site::id() {
  if (id_ != 0) return id_;
  const Stack stack = walk_stack();
  const std::hash<std::string_view> hash;
  const size_t key = hash({reinterpret_cast<const char*>(stack.frames.data()), sizeof stack.frames}) ^ hash(function_);
  auto& written = immortal<Written>();
  std::unique_lock lock(written.mutex);
  if (const auto known = written.site_of_stack.find(key); known != written.site_of_stack.end())
    return id_ = known->second;
  if (written.site_of_stack.size() >= kMostStacks) return 0;
  // The dynamic linker has a lock of its own, under which a library's constructor may call OpenCL.
  lock.unlock();
  id_ = write_site(function_, stack);
  lock.lock();
  return written.site_of_stack[key] = id_;
}

bool Site::takes(Behaviour offered, SiteId owner, size_t size) {
  if (behaviour() == Behaviour::as_it_is && id() != 0)
    note({.kind = Note::Kind::chance, .which = static_cast<int>(offered), .site = id(), .owner = owner, .size = size});
  return behaviour() == offered && immortal<Plan>().sites.contains({protocol::Treatment::altered, id()});
}

bool Site::is_settled() { return immortal<Plan>().sites.contains({protocol::Treatment::settled, id()}); }

}  // namespace clgate::layer::audit
