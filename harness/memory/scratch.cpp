#include "memory/scratch.hpp"

#include <algorithm>
#include <map>

#include "os/pages.hpp"

namespace clgate::memory {
namespace {

constexpr std::size_t kKeptSize = 65_MiB;

bool is_kept(std::size_t size) { return size >= 2_MiB && size <= kKeptSize; }

template <class Block>
std::shared_ptr<Block> kept_block(const auto&... arguments) {
  auto& blocks = kept<std::map<cl_context, std::vector<std::shared_ptr<Block>>>>()[session().context()()];
  const auto unused = std::ranges::find_if(blocks, [](const auto& block) { return block.use_count() == 1; });
  return unused != blocks.end() ? *unused : blocks.emplace_back(std::make_shared<Block>(arguments...));
}

}  // namespace

std::shared_ptr<std::byte> scratch_memory(std::size_t size) {
  if (!is_kept(size)) return {new std::byte[size], std::default_delete<std::byte[]>()};
  const auto pages = kept_block<os::Pages>(kKeptSize, os::Pages::State::untouched);
  return {pages, pages->bytes().data()};
}

std::shared_ptr<Buffer> scratch_buffer(std::size_t size) {
  if (is_kept(size) && kKeptSize <= session().capabilities().largest_buffer)
    return kept_block<Buffer>(Placement::device, kKeptSize, kUnused);
  return std::make_shared<Buffer>(Placement::device, size, kUnused);
}

}  // namespace clgate::memory
