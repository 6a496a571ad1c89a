stormfold_add_program(stormfold-demo main.cpp)
