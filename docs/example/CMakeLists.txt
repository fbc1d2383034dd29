cmake_minimum_required(VERSION 3.21)
project(corridor LANGUAGES C)

find_package(relq 0.1 REQUIRED)
add_executable(corridor corridor.c)
target_link_libraries(corridor PRIVATE relq::relq)
