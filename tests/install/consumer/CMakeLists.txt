cmake_minimum_required(VERSION 3.22)
project(consumer C)

find_package(flitsim $ENV{VERSION} REQUIRED)
add_executable(consumer consumer.c)
target_link_libraries(consumer PRIVATE flitsim::flitsim)
add_custom_target(version ALL COMMAND flitsim::cli --version)
