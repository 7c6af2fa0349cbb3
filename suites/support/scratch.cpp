#include "support/scratch.hpp"

#include <algorithm>

#include "check/running.hpp"
#include "os/pages.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kSmallestKept = 2_MiB;
constexpr std::size_t kKeptSize = 65_MiB;

bool is_kept(std::size_t size) { return size >= kSmallestKept && size <= kKeptSize; }

template <class Block>
std::shared_ptr<Block> kept_block(const auto&... arguments) {
  static std::vector<std::shared_ptr<Block>> blocks;
  const auto unused = std::ranges::find_if(blocks, [](const auto& block) { return block.use_count() == 1; });
  if (unused != blocks.end()) return *unused;
  if (blocks.empty()) Running::current().clean_ups.emplace_back([] { blocks.clear(); });
  return blocks.emplace_back(std::make_shared<Block>(arguments...));
}

}  // namespace

std::shared_ptr<std::byte> scratch_memory(std::size_t size) {
  if (is_kept(size)) {
    const auto pages = kept_block<os::Pages>(kKeptSize, os::Pages::State::untouched);
    return {pages, pages->bytes().data()};
  }
  return {new std::byte[size], std::default_delete<std::byte[]>()};
}

std::shared_ptr<cl::Buffer> scratch_buffer(std::size_t size) {
  constexpr cl_mem_flags kFlags = CL_MEM_READ_WRITE;
  if (is_kept(size) && kKeptSize <= session().capabilities().largest_buffer) {
    return kept_block<cl::Buffer>(session().context(), kFlags, kKeptSize);
  }
  return std::make_shared<cl::Buffer>(session().context(), kFlags, size);
}

void keep_until_destroyed(cl::Memory& object, std::shared_ptr<void> memory) {
  using Owner = std::shared_ptr<void>;
  object.setDestructorCallback([](cl_mem, void* owner) { delete static_cast<Owner*>(owner); },
                               new Owner(std::move(memory)));
}

}  // namespace clgate::suites
