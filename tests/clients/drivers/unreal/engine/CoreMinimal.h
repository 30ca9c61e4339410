// Stand-ins for Unreal Engine 5, with its signatures and only the behaviour that the plugin depends on.
// Members named `Test...` are not the engine's.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

using uint8 = std::uint8_t;
using int32 = std::int32_t;
using uint32 = std::uint32_t;
using int64 = long long;
using SIZE_T = std::size_t;
using TCHAR = wchar_t;

#define TEXT(Literal) L##Literal
#define check(Condition)                \
    {                                   \
        if (!(Condition)) std::abort(); \
    }
#define checkf(Condition, ...) check(Condition)
#define verify(Condition) check(Condition)
#define ensure(Condition) (Condition)
#define PI (3.1415926535897932F)
#define DELTA (0.00001F)
#define IN
#define OUT
#define SPARRING_API

// The engine also turns some warnings off here. The C++ client must do without that.
#define THIRD_PARTY_INCLUDES_START
#define THIRD_PARTY_INCLUDES_END

#include "TestContainers.h"
#include "TestMath.h"
#include "TestObjects.h"
#include "TestStrings.h"
