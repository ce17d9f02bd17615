cmake_minimum_required(VERSION 3.25)
project(embed CXX)

find_package(leaklab REQUIRED)
add_executable(embed embed.cpp)
target_link_libraries(embed PRIVATE leaklab::leaklab)
