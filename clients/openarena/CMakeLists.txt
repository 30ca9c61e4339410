# Installing Sparring builds this. To build it alone: cmake -S clients/openarena -B build && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(sparring_openarena LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_subdirectory(../c c EXCLUDE_FROM_ALL)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(qagame MODULE ${sources})
target_compile_features(qagame PRIVATE cxx_std_17)
target_compile_options(qagame PRIVATE -Wall -Wextra -Wconversion -Wshadow)
target_link_libraries(qagame PRIVATE sparring::c_static ${CMAKE_DL_LIBS})

# The engine looks for the module under its processor's name.
set(file_name qagame${CMAKE_SYSTEM_PROCESSOR})
set_target_properties(qagame PROPERTIES PREFIX "" OUTPUT_NAME ${file_name})
target_compile_definitions(qagame PRIVATE MODULE_FILE="${file_name}.so")

# One file that needs only the C library, and shows the engine only its entry points.
file(CONFIGURE OUTPUT qagame.map CONTENT "{ global: dllEntry; vmMain; sparringModule; local: *; };\n")
target_link_options(qagame PRIVATE -s "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/qagame.map")
if(SPARRING_STATIC_RUNTIME)
  target_link_options(qagame PRIVATE -static-libstdc++ -static-libgcc)
endif()
