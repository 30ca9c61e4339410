// The public header, as the one part of the library that is not hidden.
#pragma once

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif
#include "sparring.h"
#ifdef __GNUC__
#pragma GCC visibility pop
#endif
