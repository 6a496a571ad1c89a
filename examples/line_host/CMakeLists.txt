stormfold_add_program(line-host main.cpp)
