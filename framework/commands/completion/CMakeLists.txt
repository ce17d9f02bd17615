leaklab_add_command(completion SOURCES completion.cpp)
