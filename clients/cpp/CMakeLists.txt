cmake_minimum_required(VERSION 3.21)
project(sparring CXX)

add_library(sparring INTERFACE)
add_library(sparring::sparring ALIAS sparring)
target_compile_features(sparring INTERFACE cxx_std_17)
target_include_directories(sparring INTERFACE include)

# The client does not need msgpack-cxx, but a program may count on this target for it.
find_path(MSGPACK_INCLUDE_DIR msgpack.hpp)
if(MSGPACK_INCLUDE_DIR)
  target_compile_definitions(sparring INTERFACE MSGPACK_NO_BOOST)
  target_include_directories(sparring SYSTEM INTERFACE ${MSGPACK_INCLUDE_DIR})
endif()

if(PROJECT_IS_TOP_LEVEL)
  find_package(Boost 1.74 REQUIRED)
  find_package(Threads REQUIRED)
  add_executable(example example.cpp)
  target_link_libraries(example PRIVATE sparring Boost::headers Threads::Threads)
endif()
