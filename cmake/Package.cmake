# The Debian package: all that is installed, under /usr. Run `cpack` in the build folder.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_CMAKE_GENERATOR Ninja) # is never run; with Make here, cpack would first build all tests
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The flitsim project" CACHE STRING
    "The package's maintainer, as NAME <ADDRESS>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "simulator of CXL and Gen-Z memory fabrics")
set(CPACK_PACKAGE_DESCRIPTION "\
flitsim runs hosts, switches and devices in software, with real bytes in real
flits, and reports latency, bandwidth and the bottleneck.

This package has the command, the C library with its header, the Python and
SystemVerilog packages, a Wireshark dissector, examples and the manual.")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian/Arrange.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3 (>= 3.9)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "pciutils, qemu-system-x86, valgrind, verilator, wireshark")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA postinst prerm postrm triggers)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_LIST_DIR}/debian/)

include(CPack)
