cmake_minimum_required(VERSION 3.21...3.31)
project(sparring_core LANGUAGES NONE)

include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
  unset(CMAKE_CXX_COMPILER CACHE) # so that the next try looks again
  message(FATAL_ERROR " Sparring needs a C++17 compiler: install g++ (Linux), Xcode's command line tools (macOS) or Visual Studio's build tools (Windows).")
endif()
enable_language(CXX)

option(SPARRING_SANITIZE "Check memory accesses and undefined behaviour at run time" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

if(SPARRING_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
else()
  set(optimise LTO)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_core ${optimise} NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
if(MSVC)
  target_compile_options(_core PRIVATE /W4 /permissive-)
else()
  # With no fused multiply-adds, every processor rounds a feature alike.
  target_compile_options(_core PRIVATE -Wall -Wextra -Wconversion -Wshadow -ffp-contract=off -fno-math-errno)
  # GCC otherwise interleaves the rows of the hand's products and stops vectorising them, which takes six times as long.
  target_compile_options(_core PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-loop-unroll-and-jam>)
endif()

install(TARGETS _core LIBRARY DESTINATION sparring)

# OpenArena's game module, for `sparring demo openarena`. The container's build has none of its source.
set(openarena ${CMAKE_CURRENT_SOURCE_DIR}/../../clients/openarena)
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND EXISTS ${openarena} AND NOT SPARRING_SANITIZE)
  add_subdirectory(${openarena} openarena)
  install(TARGETS qagame LIBRARY DESTINATION sparring/openarena)
endif()
