// A message of any channel, as it crosses to C, and its conversions to and from a channel's own.
package flitsim_message_pkg;
    timeunit 1ps;
    timeprecision 1ps;

    import flitsim_cxl_pkg::*;

    // As enum flitsim_channel in flitsim.h.
    typedef enum int {
        H2D_REQ,
        H2D_RSP,
        H2D_DATA,
        M2S_REQ,
        M2S_RWD,
        D2H_REQ,
        D2H_RSP,
        D2H_DATA,
        S2M_NDR,
        S2M_DRS,
        FLITS
    } channel_e;

    // As struct flitsim_message in flitsim.h, whose first member is the last here.
    typedef struct packed {
        bit [511:0] data;
        bit [63:0]  byte_enables;
        bit [63:0]  address;  // the host's, in bytes
        bit [31:0]  partial;  // the byte enables travel
        bit [31:0]  go_err;
        bit [31:0]  bogus;
        bit [31:0]  poison;
        bit [31:0]  nt;
        bit [31:0]  rsp_pre;
        bit [31:0]  rsp_data;
        bit [31:0]  dev_load;
        bit [31:0]  ld_id;
        bit [31:0]  tc;
        bit [31:0]  meta_value;
        bit [31:0]  meta_field;
        bit [31:0]  snp_type;
        bit [31:0]  tag;      // Tag, CQID or UQID
        bit [31:0]  opcode;
        channel_e   channel;
    } message_t;

    // Each conversion uses only the fields of its channel.
    // verilator lint_off UNUSEDSIGNAL

    function automatic m2s_req_t to_m2s_req(message_t message);
        m2s_req_t req = '0;

        req.valid      = 1'b1;
        req.opcode     = m2s_req_opcode_e'(message.opcode[3:0]);
        req.snp_type   = snp_type_e'(message.snp_type[2:0]);
        req.meta_field = meta_field_e'(message.meta_field[1:0]);
        req.meta_value = meta_value_e'(message.meta_value[1:0]);
        req.tag        = message.tag[15:0];
        req.addr       = message.address[51:5];
        req.tc         = message.tc[1:0];
        req.ld_id      = message.ld_id[3:0];
        return req;
    endfunction

    function automatic m2s_rwd_t to_m2s_rwd(message_t message);
        m2s_rwd_t rwd = '0;

        rwd.valid      = 1'b1;
        rwd.opcode     = m2s_rwd_opcode_e'(message.opcode[3:0]);
        rwd.snp_type   = snp_type_e'(message.snp_type[2:0]);
        rwd.meta_field = meta_field_e'(message.meta_field[1:0]);
        rwd.meta_value = meta_value_e'(message.meta_value[1:0]);
        rwd.tag        = message.tag[15:0];
        rwd.addr       = message.address[51:6];
        rwd.poison     = message.poison[0];
        rwd.tc         = message.tc[1:0];
        rwd.ld_id      = message.ld_id[3:0];
        return rwd;
    endfunction

    function automatic h2d_req_t to_h2d_req(message_t message);
        h2d_req_t req = '0;

        req.valid  = 1'b1;
        req.opcode = h2d_req_opcode_e'(message.opcode[2:0]);
        req.addr   = message.address[51:6];
        req.uqid   = message.tag[11:0];
        return req;
    endfunction

    function automatic h2d_rsp_t to_h2d_rsp(message_t message);
        h2d_rsp_t rsp = '0;

        rsp.valid    = 1'b1;
        rsp.opcode   = h2d_rsp_opcode_e'(message.opcode[3:0]);
        rsp.rsp_data = message.rsp_data[11:0];
        rsp.rsp_pre  = message.rsp_pre[1:0];
        rsp.cqid     = message.tag[11:0];
        return rsp;
    endfunction

    function automatic h2d_data_t to_h2d_data(message_t message);
        h2d_data_t header = '0;

        header.valid  = 1'b1;
        header.cqid   = message.tag[11:0];
        header.poison = message.poison[0];
        header.go_err = message.go_err[0];
        return header;
    endfunction

    function automatic message_t from_s2m_ndr(s2m_ndr_t ndr);
        message_t message = '0;

        message.channel    = S2M_NDR;
        message.opcode     = 32'(ndr.opcode);
        message.meta_field = 32'(ndr.meta_field);
        message.meta_value = 32'(ndr.meta_value);
        message.tag        = 32'(ndr.tag);
        message.ld_id      = 32'(ndr.ld_id);
        message.dev_load   = 32'(ndr.dev_load);
        return message;
    endfunction

    function automatic message_t from_s2m_drs(s2m_drs_t drs, line_t data);
        message_t message = '0;

        message.channel    = S2M_DRS;
        message.opcode     = 32'(drs.opcode);
        message.meta_field = 32'(drs.meta_field);
        message.meta_value = 32'(drs.meta_value);
        message.tag        = 32'(drs.tag);
        message.poison     = 32'(drs.poison);
        message.ld_id      = 32'(drs.ld_id);
        message.dev_load   = 32'(drs.dev_load);
        message.data       = data;
        return message;
    endfunction

    function automatic message_t from_d2h_req(d2h_req_t req);
        message_t message = '0;

        message.channel = D2H_REQ;
        message.opcode  = 32'(req.opcode);
        message.tag     = 32'(req.cqid);
        message.nt      = 32'(req.nt);
        message.address = 64'({req.addr, 6'b0});
        return message;
    endfunction

    function automatic message_t from_d2h_rsp(d2h_rsp_t rsp);
        message_t message = '0;

        message.channel = D2H_RSP;
        message.opcode  = 32'(rsp.opcode);
        message.tag     = 32'(rsp.uqid);
        return message;
    endfunction

    // The byte enables travel unless all are set.
    function automatic message_t from_d2h_data(d2h_data_t header, line_t data,
                                               byte_enables_t byte_enables);
        message_t message = '0;

        message.channel      = D2H_DATA;
        message.tag          = 32'(header.uqid);
        message.bogus        = 32'(header.bogus);
        message.poison       = 32'(header.poison);
        message.partial      = 32'(byte_enables != '1);
        message.byte_enables = byte_enables;
        message.data         = data;
        return message;
    endfunction

    // verilator lint_on UNUSEDSIGNAL
endpackage
