flitsim_unit_test(media/test_dram.c media/rig.c)
flitsim_unit_test(media/test_block.c media/rig.c)
flitsim_unit_test(media/test_media.c media/rig.c)
flitsim_unit_test(media/test_store.c)
