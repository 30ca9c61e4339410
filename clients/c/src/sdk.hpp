// Comes before any header of the C++ client. The library's copy has 64-bit ids and a namespace of its own, so that a
// program may link it statically beside another copy.
#pragma once

#define SPARRING_WIDE_IDS
#define sparring sparring_c
