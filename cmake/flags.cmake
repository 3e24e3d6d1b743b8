# How all C here is compiled.
set(CMAKE_C_STANDARD 11)
# No contraction: fused multiply-adds would make edges and sums differ between machines.
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Werror=implicit-function-declaration;-ffp-contract=off>")
add_compile_definitions(_GNU_SOURCE)
