stormfold_add_test(templates priors_test.cpp learning_test.cpp words_test.cpp ${optimised_if_sanitized})
