// The CXL.cache and CXL.mem messages of 68-byte flits (CXL 2.0 sections 3.2, 3.3 and 4.2.3), and
// what else a device hears from flitsim. A message has the bits that it has in a slot, so Valid is
// bit 0. All of it can be synthesized.
package flitsim_cxl_pkg;
    timeunit 1ps;
    timeprecision 1ps;

    // In both, byte i is bits [8*i +: 8]. A flit is four slots, and then its CRC.
    typedef logic [511:0] line_t;
    typedef logic [527:0] flit_t;

    // Bit i enables byte i.
    typedef logic [63:0] byte_enables_t;

    // CXL.mem

    typedef enum logic [3:0] {
        M2S_MemInv    = 4'h0,
        M2S_MemRd     = 4'h1,
        M2S_MemRdData = 4'h2,
        M2S_MemRdFwd  = 4'h3,
        M2S_MemWrFwd  = 4'h4,
        M2S_MemSpecRd = 4'h8,
        M2S_MemInvNT  = 4'h9
    } m2s_req_opcode_e;

    typedef enum logic [3:0] {
        M2S_MemWr    = 4'h1,
        M2S_MemWrPtl = 4'h2
    } m2s_rwd_opcode_e;

    typedef enum logic [2:0] {
        S2M_Cmp   = 3'h0,
        S2M_Cmp_S = 3'h1,
        S2M_Cmp_E = 3'h2
    } s2m_ndr_opcode_e;

    typedef enum logic [2:0] {
        S2M_MemData = 3'h0
    } s2m_drs_opcode_e;

    typedef enum logic [2:0] {
        SNP_NO_OP = 3'd0,
        SNP_DATA  = 3'd1,
        SNP_CUR   = 3'd2,
        SNP_INV   = 3'd3
    } snp_type_e;

    typedef enum logic [1:0] {
        META_STATE = 2'd0,
        META_NO_OP = 2'd3
    } meta_field_e;

    typedef enum logic [1:0] {
        META_INVALID = 2'd0,
        META_ANY     = 2'd2,
        META_SHARED  = 2'd3
    } meta_value_e;

    typedef enum logic [1:0] {
        LOAD_LIGHT    = 2'd0,
        LOAD_OPTIMAL  = 2'd1,
        LOAD_MODERATE = 2'd2,
        LOAD_SEVERE   = 2'd3
    } dev_load_e;

    typedef struct packed {
        logic [5:0]      reserved;
        logic [3:0]      ld_id;
        logic [1:0]      tc;
        logic [51:5]     addr;
        logic [15:0]     tag;
        meta_value_e     meta_value;
        meta_field_e     meta_field;
        snp_type_e       snp_type;
        m2s_req_opcode_e opcode;
        logic            valid;
    } m2s_req_t;

    typedef struct packed {
        logic [5:0]      reserved;
        logic [3:0]      ld_id;
        logic [1:0]      tc;
        logic            poison;
        logic [51:6]     addr;
        logic [15:0]     tag;
        meta_value_e     meta_value;
        meta_field_e     meta_field;
        snp_type_e       snp_type;
        m2s_rwd_opcode_e opcode;
        logic            valid;
    } m2s_rwd_t;

    typedef struct packed {
        dev_load_e       dev_load;
        logic [3:0]      ld_id;
        logic [15:0]     tag;
        meta_value_e     meta_value;
        meta_field_e     meta_field;
        s2m_ndr_opcode_e opcode;
        logic            valid;
    } s2m_ndr_t;

    typedef struct packed {
        logic [8:0]      reserved;
        dev_load_e       dev_load;
        logic [3:0]      ld_id;
        logic            poison;
        logic [15:0]     tag;
        meta_value_e     meta_value;
        meta_field_e     meta_field;
        s2m_drs_opcode_e opcode;
        logic            valid;
    } s2m_drs_t;

    // CXL.cache

    typedef enum logic [4:0] {
        D2H_RdCurr           = 5'h01,
        D2H_RdOwn            = 5'h02,
        D2H_RdShared         = 5'h03,
        D2H_RdAny            = 5'h04,
        D2H_RdOwnNoData      = 5'h05,
        D2H_ItoMWr           = 5'h06,
        D2H_MemWr            = 5'h07,
        D2H_CLFlush          = 5'h08,
        D2H_CleanEvict       = 5'h09,
        D2H_DirtyEvict       = 5'h0A,
        D2H_CleanEvictNoData = 5'h0B,
        D2H_WOWrInv          = 5'h0C,
        D2H_WOWrInvF         = 5'h0D,
        D2H_WrInv            = 5'h0E,
        D2H_CacheFlushed     = 5'h10
    } d2h_req_opcode_e;

    typedef enum logic [4:0] {
        D2H_RspSHitSE = 5'h01,
        D2H_RspIHitI  = 5'h04,
        D2H_RspIHitSE = 5'h05,
        D2H_RspVHitV  = 5'h06,
        D2H_RspSFwdM  = 5'h07,
        D2H_RspIFwdM  = 5'h0F,
        D2H_RspVFwdV  = 5'h16
    } d2h_rsp_opcode_e;

    typedef enum logic [2:0] {
        H2D_SnpData = 3'h1,
        H2D_SnpInv  = 3'h2,
        H2D_SnpCur  = 3'h3
    } h2d_req_opcode_e;

    typedef enum logic [3:0] {
        H2D_WritePull         = 4'h1,
        H2D_GO                = 4'h4,
        H2D_GO_WritePull      = 4'h5,
        H2D_ExtCmp            = 4'h6,
        H2D_GO_WritePull_Drop = 4'h8,
        H2D_Fast_GO           = 4'hC,
        H2D_Fast_GO_WritePull = 4'hD,
        H2D_GO_ERR_WritePull  = 4'hF
    } h2d_rsp_opcode_e;

    typedef struct packed {
        logic [6:0]      reserved_high;
        logic [51:6]     addr;
        logic [6:0]      reserved;
        logic            nt;
        logic [11:0]     cqid;
        d2h_req_opcode_e opcode;
        logic            valid;
    } d2h_req_t;

    typedef struct packed {
        logic [1:0]      reserved;
        logic [11:0]     uqid;
        d2h_rsp_opcode_e opcode;
        logic            valid;
    } d2h_rsp_t;

    typedef struct packed {
        logic        reserved;
        logic        poison;
        logic        bogus;
        logic        chunk_valid;
        logic [11:0] uqid;
        logic        valid;
    } d2h_data_t;

    typedef struct packed {
        logic [1:0]      reserved;
        logic [11:0]     uqid;
        logic [51:6]     addr;
        h2d_req_opcode_e opcode;
        logic            valid;
    } h2d_req_t;

    typedef struct packed {
        logic            reserved;
        logic [11:0]     cqid;
        logic [1:0]      rsp_pre;
        logic [11:0]     rsp_data;
        h2d_rsp_opcode_e opcode;
        logic            valid;
    } h2d_rsp_t;

    typedef struct packed {
        logic [7:0]  reserved;
        logic        go_err;
        logic        poison;
        logic        chunk_valid;
        logic [11:0] cqid;
        logic        valid;
    } h2d_data_t;

    // From the parts of the device that flitsim keeps: its decoders, registers and mailbox

    // Where the HDM decoders put a request's address. Without `hit`, it is not the device's.
    typedef struct packed {
        logic        hit;
        logic [63:0] dpa;
    } decoded_t;

    // As enum flitsim_notice_kind in flitsim.h.
    typedef enum logic [31:0] {
        NOTICE_POWER_ON,
        NOTICE_LINK_UP,
        NOTICE_LINK_DOWN,
        NOTICE_RETRAINED,
        NOTICE_ERASE,
        NOTICE_POISON,
        NOTICE_REPLACE,
        NOTICE_VIRAL,
        NOTICE_WRITE_BACK
    } notice_kind_e;

    typedef struct packed {
        line_t        data;
        logic [63:0]  size_bytes;
        logic [63:0]  dpa;
        notice_kind_e kind;
    } notice_t;
endpackage
