// Who holds a reference to a memory object, and who must not.

#include "memory/image.hpp"
#include "memory/memory_use.hpp"
#include "memory/sample_command.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

/// The first three are a chain, each made over the one before. The others use the last of the chain.
enum class Holder { buffer, sub_buffer, image, kernel, mapping, command };
constexpr auto names_of(Holder) { return std::array{"Buffer", "SubBuffer", "Image", "Kernel", "Mapping", "Command"}; }

struct ReleaseOrder {
  bool has(Holder holder) const { return std::ranges::count(holders, holder) > 0; }

  std::vector<Holder> holders;
  std::string name;
};

/// A buffer with up to three other holders, in every order.
std::vector<ReleaseOrder> release_orders() {
  std::vector<ReleaseOrder> orders;
  for (unsigned chosen = 3; chosen < 1U << names_of(Holder{}).size(); chosen += 2) {
    std::vector<Holder> holders = every<Holder>();
    std::erase_if(holders, [&](Holder holder) { return (chosen >> rank_of(holder) & 1) == 0; });
    if (holders.size() > 4) continue;
    do {
      std::vector<std::string> words(holders.size());
      std::ranges::transform(holders, words.begin(), word_for<Holder>);
      orders.push_back({holders, model::join(words, "Then")});
    } while (std::ranges::next_permutation(holders).found);
  }
  return orders;
}

/// The application's references, which it gives up one at a time.
class Holders {
 public:
  Holders(const ReleaseOrder& order, Placement placement) : held_(order.holders), buffer_(placement, 16_KiB) {
    add(Holder::buffer, buffer_, buffer_);
    if (order.has(Holder::sub_buffer)) {
      part_ = buffer_.sub_buffer({std::max(4_KiB, session().capabilities().sub_buffer_alignment), 8_KiB});
      add(Holder::sub_buffer, part_, part_);
    }
    if (order.has(Holder::image)) {
      image_.emplace(order.has(Holder::sub_buffer) ? part_ : buffer_,
                     ImageShape{"", ObjectKind::image_1d_buffer, {1000, 1, 1}}, kRgba8);
      add(Holder::image, *image_, *image_);
    }
    if (order.has(Holder::kernel)) {
      kernel_.emplace(command_for(last().kind, Action::kernel), last(), last().whole());
      kernel_->submit(Sync::finish);
    }
    drain(queue());
    if (order.has(Holder::mapping)) mapping_.emplace(last(), MapMode::read);
    if (order.has(Holder::command)) {
      read_.emplace(command_for(last().kind, Action::read), last(), last().whole());
      read_->enqueue({.queue = own_queue_, .wait = block_.emplace().list()});
    }
  }

  void release(Holder holder) {
    std::erase(held_, holder);
    if (holder == Holder::kernel) kernel_.reset();
    if (holder == Holder::mapping) mapping_.reset();
    if (holder == Holder::command) {
      block_->open();
      drain(own_queue_);
      assert_that(read_->is_right());
    }
    for (const Link& link : chain_) {
      if (link.holder == holder) *link.handle = cl::Memory();
    }
  }

  /// A kernel's argument does not keep an object. A mapping keeps it by a reference of its own, which the unmap needs.
  /// A sub-buffer keeps its parent, but the specification does not say so of an image.
  void assert_only_needed_ones_live() const {
    bool is_needed = holds(Holder::mapping) || holds(Holder::command);
    for (auto link = chain_.rbegin(); link != chain_.rend(); ++link) {
      is_needed = is_needed || holds(link->holder);
      const Assertion is_right = is_needed ? none_destroyed(link->destructors, 1) : all_destroyed(link->destructors);
      if (holds(Holder::command) && block_->is_open()) return;
      if (holds(Holder::command)) assert_before_commands_run(is_right);
      assert_that(is_right, fmt::format("the {}", model::name_of(link->holder)));
      if (link->holder == Holder::image && is_needed && is_gone(*std::next(link)))
        pass_before_commands_run("an image does not keep the buffer that it is made over");
      const bool has_memory = link->holder != Holder::image || holds(std::next(link)->holder);
      if (holds(link->holder) && has_memory && !holds(Holder::command)) assert_that(is_intact(*link->object));
    }
  }

 private:
  struct Link {
    Holder holder;
    cl::Memory* handle;
    const Object* object;
    Destructors destructors;
  };

  void add(Holder holder, cl::Memory& handle, const Object& object) {
    chain_.emplace_back(Link{holder, &handle, &object}).destructors.watch(object.at({}));
  }
  bool is_gone(const Link& link) const {
    return !holds(link.holder) && comes_true([&] { return link.destructors.pending() == 0; }, 0.002);
  }
  const Object& last() const { return *chain_.back().object; }
  bool holds(Holder holder) const { return std::ranges::count(held_, holder) > 0; }

  std::vector<Holder> held_;
  Buffer buffer_;
  Buffer part_;
  std::optional<Image> image_;
  std::vector<Link> chain_;
  cl::CommandQueue own_queue_ = session().make_queue();
  std::optional<Read> kernel_;
  std::optional<Mapping> mapping_;
  std::optional<Read> read_;
  std::optional<UserEventBlock> block_;
};

CLGATE_CONTRACT(Lifetime, LastHolderDestroys,
                "An object lasts while a sub-buffer or a command needs it, and goes with its last holder",
                combine(release_orders(), kMainPlacements).profiles([](const ReleaseOrder& order, Placement placement) {
                  const std::size_t most = placement == Placement::device ? 3 : 2;
                  return order.holders.size() <= most ? Profile::standard : Profile::deep;
                }),
                .rule = rules::kReleasing) {
  const auto& [order, placement] = GetParam();
  Holders holders(order, placement);

  for (const Holder holder : order.holders) {
    holders.release(holder);

    holders.assert_only_needed_ones_live();
  }
}

CLGATE_CONTRACT(Lifetime, CommandHoldsItsObjects,
                "Objects that are released straight after an enqueue last until the command ends, and no longer",
                combine(cells_that_may_release()).profiles([](const Cell& cell) { return usual_or_one_in(3, cell); }),
                .rule = rules::kReleasing) {
  const auto& [cell] = GetParam();
  Destructors destructors;
  {
    SampleCommand command(cell, 64_KiB);
    command.watch_used(destructors);
    const int watched = destructors.pending();
    command.prepare();
    UserEventBlock block;
    command.issue({.wait = block.list()});

    command.release_objects();

    const Assertion lasted = none_destroyed(destructors, watched);
    if (!block.is_open()) assert_before_commands_run(lasted);
    block.open();
  }

  assert_that(all_destroyed(destructors));
}

}  // namespace
}  // namespace clgate::suites
