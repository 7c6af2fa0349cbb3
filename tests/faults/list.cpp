// Prints the layer's modes: name, class, kind, description, and "data" if the mode damages buffer contents.
#include <cstdio>

#include "faults/layer/mode.hpp"

int main() {
  using namespace clgate::faults;
  for (const Family& family : catalogue()) {
    for (const Spec& spec : family.specs) {
      std::printf("%s\t%s\t%s\t%s\t%s\n", spec.name, family.category, family.kind, spec.description,
                  (spec.marks & kDamagesData) != 0 ? "data" : "-");
    }
  }
}
