# Copies the header FROM to TO, and gives every sized struct two more members. They are few, so
# that an overrun ends within the sanitizer's margin.
file(READ ${FROM} text)
string(REGEX REPLACE "({\n  size_t size;\n[^}]*)}" "\\1  uint64_t later;\n  void (*later_function)(void);\n}"
  text "${text}")
string(REGEX MATCHALL "size_t size" sized "${text}")
string(REGEX MATCHALL "uint64_t later" grown "${text}")
list(LENGTH sized sized)
list(LENGTH grown grown)
if(sized EQUAL 0 OR NOT sized EQUAL grown)
  message(FATAL_ERROR "Only ${grown} of ${sized} sized structs have grown")
endif()
file(WRITE ${TO} "#define ABI_HAS_GROWN\n${text}")
