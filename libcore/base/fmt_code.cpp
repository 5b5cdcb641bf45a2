// fmt's code, compiled into the tools once. They start faster without its shared library, and compiling it
// into every file would double the time of a build.
#define FMT_HEADER_ONLY
#include <fmt/format.h>
