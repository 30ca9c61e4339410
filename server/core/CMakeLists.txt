cmake_minimum_required(VERSION 3.20...3.31)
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

nanobind_add_module(_core ${optimise} NOMINSIZE NB_SUPPRESS_WARNINGS
  batch.cpp binding.cpp bot.cpp choice.cpp clock.cpp columns.cpp controls.cpp convention.cpp cover.cpp features.cpp
  fighter.cpp footwork.cpp gaze.cpp ground.cpp hand.cpp message.cpp momentum.cpp msgpack.cpp noise.cpp perception.cpp
  plan.cpp pool.cpp push.cpp reply.cpp roster.cpp sampling.cpp stroke.cpp tactics.cpp tick.cpp trigger.cpp values.cpp
  weapon.cpp windows.cpp world.cpp world_message.cpp
  changes.cpp danger.cpp floor.cpp gait.cpp ground_binding.cpp ground_index.cpp recorded_walks.cpp scene.cpp search.cpp
  walking_binding.cpp way.cpp
)
if(MSVC)
  target_compile_options(_core PRIVATE /W4 /permissive-)
else()
  # With no fused multiply-adds, every processor rounds a feature alike.
  target_compile_options(_core PRIVATE -Wall -Wextra -Wconversion -Wshadow -ffp-contract=off -fno-math-errno)
  # GCC otherwise interleaves the rows of the hand's products and stops vectorising them, which takes six times as long.
  target_compile_options(_core PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-loop-unroll-and-jam>)
endif()

install(TARGETS _core LIBRARY DESTINATION sparring)
