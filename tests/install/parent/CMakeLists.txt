# A project that embeds flitsim, and has targets, tests and install rules of its own.
cmake_minimum_required(VERSION 3.22)
project(parent C)
enable_testing()

include(FetchContent)
FetchContent_Declare(flitsim GIT_REPOSITORY ${URL} GIT_TAG main)
FetchContent_MakeAvailable(flitsim)

add_executable(product ../consumer/consumer.c)
target_link_libraries(product PRIVATE flitsim::flitsim)
install(TARGETS product)
add_test(NAME version COMMAND flitsim::cli --version)

# All that the program is compiled with, on flitsim's account.
file(GENERATE OUTPUT flags.txt CONTENT "$<TARGET_PROPERTY:product,COMPILE_OPTIONS>\
$<TARGET_PROPERTY:product,COMPILE_DEFINITIONS>$<TARGET_PROPERTY:product,LINK_OPTIONS>\
$<TARGET_PROPERTY:product,C_STANDARD>$<TARGET_PROPERTY:product,INCLUDE_DIRECTORIES>")
