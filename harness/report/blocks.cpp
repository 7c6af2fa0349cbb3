#include "report/blocks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "model/failure.hpp"
#include "model/groups.hpp"
#include "model/text.hpp"

namespace clgate::report {
namespace {

using model::CheckResult;

/// Failures whose bug is not known go by their check. From this many on, one cause is one bug even across checks.
constexpr std::size_t kWidespread = 7;

std::optional<BlockKind> kind_of(const CheckResult& check) {
  using model::Cause;
  const Cause cause = check.judgement.cause;
  if (cause == Cause::fixed) return BlockKind::fixed;
  if (!is_red(check.judgement.verdict)) return std::nullopt;
  if (cause == Cause::trait_changed || cause == Cause::no_longer_supported || cause == Cause::evidence_lost)
    return BlockKind::changed;
  return check.observation.symptom == model::Symptom::wrong_refusal ? BlockKind::error_code : BlockKind::broke;
}

}  // namespace

const model::Story* story_of(const model::DeviceResult& result, const CheckResult& check) {
  if (check.judgement.cause != model::Cause::slower) return nullptr;
  for (const model::Story& story : result.stories) {
    if (std::ranges::count(story.checks, check.info.id) > 0) return &story;
  }
  return nullptr;
}

std::vector<Block> blocks_of(const model::DeviceResult& result) {
  std::vector<Block> blocks;
  blocks.reserve(result.stories.size());
  for (const model::Story& story : result.stories) blocks.push_back({BlockKind::slower, story.subject, {}, &story});
  model::Groups<std::pair<BlockKind, std::string>, Checks> by_name;
  for (const CheckResult& check : result.checks) {
    if (const model::Story* story = story_of(result, check)) {
      blocks[story - result.stories.data()].checks.push_back(&check);
    } else if (const auto kind = kind_of(check)) {
      by_name[{*kind, check.judgement.bug.empty() ? reason_of(check) : gist_of(check.judgement.bug)}].push_back(&check);
    }
  }
  for (const auto& [key, checks] : by_name) {
    const bool is_one =
        !checks.front()->judgement.bug.empty() || (checks.size() >= kWidespread && key.first != BlockKind::error_code);
    model::Groups<std::string_view, Checks> parts;
    for (const CheckResult* check : checks) parts[is_one ? "" : model::family_of(check->info.id)].push_back(check);
    for (const auto& [family, members] : parts) blocks.push_back({key.first, key.second, members});
  }
  return blocks;
}

std::string balance_of(const model::DeviceResult& result) {
  if (result.baseline.empty()) return "";
  const std::vector<Block> blocks = blocks_of(result);
  const auto count = [&](BlockKind kind) { return std::ranges::count(blocks, kind, &Block::kind); };
  const std::size_t broke = count(BlockKind::broke) + count(BlockKind::slower) + count(BlockKind::error_code);
  if (broke + count(BlockKind::fixed) + count(BlockKind::changed) == 0 && !result.driver_changed) return "";
  return fmt::format("broke {}, fixed {}, changed {}", model::count_of(broke, "thing", "things"),
                     count(BlockKind::fixed), count(BlockKind::changed));
}

}  // namespace clgate::report
