# What is installed. No file records the prefix, so the tree works wherever it is moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS flitsim_cli)
install(TARGETS flitsim_shared EXPORT flitsim INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/flitsim TYPE INCLUDE)
install(DIRECTORY docs/ TYPE DOC)

install(FILES ${PROJECT_BINARY_DIR}/flitsim.lua DESTINATION ${CMAKE_INSTALL_DATADIR}/flitsim
    OPTIONAL)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/flitsim)
write_basic_package_version_file(package/flitsim-config-version.cmake
    COMPATIBILITY SameMinorVersion)
install(EXPORT flitsim NAMESPACE flitsim:: FILE flitsim-config.cmake DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/package/flitsim-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_includedir
    ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/flitsim.pc.in package/flitsim.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/flitsim.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
