cmake_minimum_required(VERSION 3.25)
project(dither LANGUAGES C)

find_package(leaklab CONFIG REQUIRED)
leaklab_add_plugin(mechanism dither SOURCES dither.c LIBRARIES m)
