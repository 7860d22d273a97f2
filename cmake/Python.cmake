# Makes the folder `python` of the build fit for PYTHONPATH. The package there is links to its
# sources, and a link to the library, which it looks for beside itself.
file(GLOB python_files CONFIGURE_DEPENDS
    bindings/python/flitsim/*.py bindings/python/flitsim/py.typed)
set(python_package ${PROJECT_BINARY_DIR}/python/flitsim)

file(MAKE_DIRECTORY ${python_package})
foreach(file IN LISTS python_files)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${python_package}/${name} SYMBOLIC)
endforeach()
add_custom_command(TARGET flitsim_shared POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_SONAME_FILE:flitsim_shared>
            ${python_package}/$<TARGET_SONAME_FILE_NAME:flitsim_shared>
    VERBATIM)
