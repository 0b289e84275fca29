# llama-cpp-python never loads llama.cpp's "common" library, which is half of its build time.
set(LLAMA_BUILD_COMMON OFF)
