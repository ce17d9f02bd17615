// The one header that a program which uses the library includes. docs/library.md is its manual.
#pragma once

#include <leaklab/render.hpp>
#include <leaklab/session.hpp>
