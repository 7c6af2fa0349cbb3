/* Preloaded, it kills the process at the worst moment: a new file is written, and is not yet in its place. */
#include <signal.h>

int fsync(int descriptor) { return descriptor < 0 ? -1 : raise(SIGKILL); }
