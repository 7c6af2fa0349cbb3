#pragma once

// The matrix: each kind of object with each command that it takes. A check over these cases covers a new row of either
// table with no further code.

#include "memory/routes.hpp"

namespace clgate::memory {

/// A command, a writer or a reader, on a kind of object that takes it.
template <class What>
struct On {
  On(ObjectKind of_kind, const What& done) : kind(of_kind), what(done), name(word_for(what)) {
    const bool is_implied =
        kind == ObjectKind::buffer || (std::is_same_v<What, Command> && kind == ObjectKind::image_2d);
    if (!is_implied) name = fmt::format("{}_{}", word_for(kind), name);
  }
  std::size_t rank() const { return rank_of(kind) + rank_of(what); }

  ObjectKind kind;
  What what;
  std::string name;  ///< it leaves out a plain buffer, and for a command a 2D image
};
using Cell = On<Command>;

/// The cells that `wanted(row of the command, kind)` accepts.
std::vector<Cell> cells_where(const std::function<bool(const CommandInfo&, ObjectKind)>& wanted);
inline std::vector<Cell> every_cell() {
  return cells_where([](const auto&...) { return true; });
}

/// Each command once, on the most usual kind of its storage that takes it.
inline bool is_usual_cell(const CommandInfo& row, ObjectKind kind) {
  return is_usual(kind) || row.value == Command::usm_migrate;
}
inline std::vector<Cell> usual_cells() { return cells_where(is_usual_cell); }

/// These writers or readers of a buffer.
template <class Route>
std::vector<On<Route>> on_buffer(const std::vector<Route>& routes) {
  std::vector<On<Route>> all;
  all.reserve(routes.size());
  for (const Route& route : routes) all.emplace_back(ObjectKind::buffer, route);
  return all;
}

/// Every writer or reader of every kind, or only those whose other end is the host.
template <class Route>
std::vector<On<Route>> on_every_kind(bool only_with_host = false) {
  std::vector<On<Route>> all;
  for (const ObjectKind kind : every<ObjectKind>()) {
    for (const Route& route : Route::all(storage_of(kind))) {
      if (takes(kind, route.command) && (route.uses_host() || !only_with_host)) all.emplace_back(kind, route);
    }
  }
  return all;
}

/// The same without the plain buffer.
template <class Route>
std::vector<On<Route>> on_other_kinds(bool only_with_host = false) {
  std::vector<On<Route>> all = on_every_kind<Route>(only_with_host);
  std::erase_if(all, [](const On<Route>& one) { return one.kind == ObjectKind::buffer; });
  return all;
}

/// Standard for the most usual kind of each storage, and for one case in `period` of the others.
template <class What>
Profile usual_or_one_in(std::size_t period, const On<What>& on, const auto&... more) {
  return is_usual(on.kind) ? Profile::standard : one_in(period, on, more...);
}

/// Every cell as the cases of a check, of which `standard` takes the usual ones and one in `period` of the others.
inline auto sampled_cells(std::size_t period) {
  return combine(every_cell()).profiles([=](const Cell& cell) { return usual_or_one_in(period, cell); });
}

std::vector<ObjectKind> kinds_in(std::initializer_list<Storage> storages);

/// The kinds of SVM and USM that the driver allocates.
std::vector<ObjectKind> allocated_kinds();

/// Whether an object of this kind can be made with the placement.
constexpr bool has_placement(ObjectKind kind, Placement placement) {
  return placement == Placement::device || !is_pointer(storage_of(kind));
}

/// These kinds with every placement that they take, as the cases of a check.
auto placed(const auto& kinds) {
  return combine(kinds, every<Placement>()).where(has_placement).profiles([](ObjectKind kind, Placement placement) {
    return is_usual(kind) || placement == Placement::device ? Profile::standard : Profile::deep;
  });
}

/// An object of about `size` bytes, which for an image is a multiple of 4 KiB. It holds a new pattern unless it is to
/// be `unused`, and keeps the buffer that it is made over. Skips the check if the device lacks the kind.
std::shared_ptr<Object> make_object(ObjectKind kind, std::size_t size, Placement placement = Placement::device,
                                    bool unused = false);

/// The same, when no command is still to write it.
std::shared_ptr<Object> settled_object(ObjectKind kind, std::size_t size);

}  // namespace clgate::memory
