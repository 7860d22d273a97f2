flitsim_unit_test(genz/wire/test_codec.c genz/wire/samples.c)
flitsim_unit_test(genz/wire/test_crc.c)
flitsim_unit_test(genz/wire/test_packet.c genz/wire/samples.c)

flitsim_unit_test(genz/wire/test_tables.c)
target_compile_definitions(genz.wire.tables PRIVATE
    MANUAL="${PROJECT_SOURCE_DIR}/docs/genz-packets.md")
