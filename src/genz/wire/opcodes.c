#include "genz/wire/opcodes.h"

/* clang-format off */
static const char *const opclass_names[GENZ_OPCLASSES] = {
    [OCL_CORE64] = "Core64", "Control", "Atomic1", "LargeDataMove1", "Advanced1", "Advanced2",
    [0x14] = "DR", "ContextID", "Multicast", "SOD",
    [OCL_FIRST_VENDOR] = "Vendor1", "Vendor2", "Vendor3", "Vendor4",
                         "Vendor5", "Vendor6", "Vendor7", "Vendor8",
};
/* clang-format on */

static const char *const kind_names[OCL_CONTROL + 1][GENZ_OPCODES] = {
    [OCL_CORE64] = {
        [0x00] = "Core64StandaloneAck",
        [0x01] = "Core64ReadResponse",
        [0x02] = "Core64CacheLineAttributeResponse",
        [0x04] = "Core64Write",
        [0x07] = "Core64WritePoison",
        [0x08] = "Core64Interrupt",
        [0x09] = "Core64PersistentFlush",
        [0x0B] = "Core64Writeback",
        [0x0C] = "Core64ReadExclusive",
        [0x0D] = "Core64ReadShared",
        [0x0E] = "Core64Release",
        [0x0F] = "Core64CacheLineAttributeRequest",
        [0x10] = "Core64WakeThread",
        [0x11] = "Core64CapabilitiesRead",
        [0x12] = "Core64CapabilitiesWrite",
        [0x13] = "Core64WritePartial",
        [0x14] = "Core64Exclusive",
        [0x1A] = "Core64MultiOp",
        [0x1B] = "Core64Read",
        [0x1C] = "Core64WriteUnderMask",
        [0x1D] = "Core64NIRRelease",
    },
    [OCL_CONTROL] = {
        [0x00] = "ControlStandaloneAck",
        [0x01] = "ControlReadResponse",
        [0x04] = "ControlWrite",
        [0x08] = "ControlInterrupt",
        [0x09] = "ControlNoOp",
        [0x0A] = "ControlUnsolicitedEvent",
        [0x0B] = "ControlCStatePowerControl",
        [0x0C] = "ControlRKeyUpdate",
        [0x0D] = "ControlAEAD",
        [0x1B] = "ControlRead",
        [0x1C] = "ControlContextIDNIRRelease",
        [0x1D] = "ControlNIRRelease",
        [0x1E] = "ControlUnreliableWriteMSG",
        [0x1F] = "ControlWriteMSG",
    },
};

const char *flitsim_genz_opclass_name(unsigned ocl)
{
    return opclass_names[ocl];
}

const char *flitsim_genz_kind_name(unsigned ocl, unsigned opcode)
{
    return ocl < COUNT_OF(kind_names) ? kind_names[ocl][opcode] : NULL;
}

const char *flitsim_genz_opcode_name(unsigned ocl, unsigned opcode)
{
    const char *kind = flitsim_genz_kind_name(ocl, opcode);

    return kind == NULL ? NULL : kind + strlen(opclass_names[ocl]);
}
