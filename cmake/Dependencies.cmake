# The libraries that libflitsim uses, as the target PkgConfig::FLITSIM_DEPS.
find_package(PkgConfig REQUIRED)
pkg_check_modules(FLITSIM_DEPS REQUIRED IMPORTED_TARGET
    yaml-0.1 json-c zlib liblzma libzstd libxxhash)
