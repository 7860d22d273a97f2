# The libraries that libflitsim uses, as the targets PkgConfig::FLITSIM_DEPS and Threads::Threads.
find_package(PkgConfig REQUIRED)
pkg_check_modules(FLITSIM_DEPS REQUIRED IMPORTED_TARGET
    yaml-0.1 json-c zlib liblzma libzstd libxxhash uuid libcrypto>=3)
find_package(Threads REQUIRED)
