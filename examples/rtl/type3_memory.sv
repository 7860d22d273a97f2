// A synthesizable CXL Type 3 memory at message level, with the ports of flitsim_mem_bridge.
//
//   Req ----+                        +-> pipeline -> queue -> DRS
//   RwD ----+-> choose -> line_store +
//   notice -+                        +-> pipeline -> queue -> NDR
//
// It takes one request a clock, if there is room for the response. It stores no metadata.
module type3_memory
    import flitsim_cxl_pkg::*;
#(
    parameter int CAPACITY_BYTES = 1 << 20,
    parameter int STAGES         = 4,
    parameter int QUEUE_DEPTH    = 16
) (
    input  logic          clk,
    input  logic          link_up,

    // Deliberate bugs, to see flitsim's checks at work. Tie them low.
    input  logic          bug_wrong_tag,
    input  logic          bug_ignore_byte_enables,
    input  logic          bug_drop_response,

    // It has no use for some fields, such as TC.
    // verilator lint_off UNUSEDSIGNAL
    input  logic          req_valid,
    output logic          req_ready,
    input  m2s_req_t      req,
    input  decoded_t      req_decoded,

    input  logic          rwd_valid,
    output logic          rwd_ready,
    input  m2s_rwd_t      rwd,
    input  decoded_t      rwd_decoded,
    input  line_t         rwd_data,
    input  byte_enables_t rwd_byte_enables,

    input  logic          notice_valid,
    output logic          notice_ready,
    input  notice_t       notice,
    // verilator lint_on UNUSEDSIGNAL

    output logic          ndr_valid,
    input  logic          ndr_ready,
    output s2m_ndr_t      ndr,

    output logic          drs_valid,
    input  logic          drs_ready,
    output s2m_drs_t      drs,
    output line_t         drs_data
);
    timeunit 1ns;
    timeprecision 1ps;

    localparam int LINES = CAPACITY_BYTES / 64;
    localparam int LINE_BITS = $clog2(LINES);

    typedef logic [LINE_BITS-1:0] line_index_t;

    // Choose. The channels take turns when both can go.

    logic ndr_has_room, drs_has_room;
    logic req_reads, req_invalidates, req_can_go, rwd_can_go, rwd_has_turn;

    assign req_reads       = req.opcode inside {M2S_MemRd, M2S_MemRdData};
    assign req_invalidates = req.opcode inside {M2S_MemInv, M2S_MemInvNT};
    assign req_can_go      = req_valid && (req_reads ? drs_has_room : ndr_has_room);
    assign rwd_can_go      = rwd_valid && ndr_has_room;
    assign req_ready       = req_can_go && !(rwd_can_go && rwd_has_turn);
    assign rwd_ready       = rwd_can_go && !req_ready;

    always_ff @(posedge clk) begin
        if (!link_up || rwd_ready) rwd_has_turn <= 1'b0;
        else if (req_ready) rwd_has_turn <= 1'b1;
    end

    // An erase takes a clock for each line. Any other notice takes one.

    line_index_t erased;
    logic        is_erasing;

    assign is_erasing   = notice_valid && notice.kind == NOTICE_ERASE;
    assign notice_ready = !is_erasing || erased == notice.size_bytes[6+:LINE_BITS] - 1'b1;

    always_ff @(posedge clk) erased <= notice_ready ? '0 : erased + 1'b1;

    // Access the store.

    line_index_t   line;
    logic          write, write_poison, read_poison;
    line_t         write_data, read_data;
    byte_enables_t write_enables;

    always_comb begin
        if (notice_valid) begin
            line          = notice.dpa[6+:LINE_BITS] + erased;
            write         = notice.kind inside {NOTICE_ERASE, NOTICE_POISON, NOTICE_REPLACE};
            write_data    = notice.kind == NOTICE_REPLACE ? notice.data : '0;
            write_enables = notice.kind == NOTICE_POISON ? '0 : '1;
            write_poison  = notice.kind == NOTICE_POISON;
        end else begin
            line          = LINE_BITS'((rwd_ready ? rwd_decoded.dpa : req_decoded.dpa) >> 6);
            write         = rwd_ready && rwd_decoded.hit;
            write_data    = rwd_data;
            write_enables = bug_ignore_byte_enables ? '1 : rwd_byte_enables;
            write_poison  = rwd.poison;
        end
    end

    line_store #(.LINES(LINES)) store (.clear(notice_valid && notice.kind == NOTICE_POWER_ON), .*);

    // Answer, one clock later. A MemSpecRd gets no answer, and a read that misses gets poison.

    logic        is_unlucky, gives_ndr, gives_drs, hit;
    logic [15:0] tag;
    logic [3:0]  ld_id;
    s2m_ndr_t    new_ndr;
    s2m_drs_t    new_drs;

    assign is_unlucky = req_ready && line[5:0] == 6'd42;  // two of the bugs strike only these
    assign gives_ndr  = rwd_ready || (req_ready && req_invalidates);
    assign gives_drs  = req_ready && req_reads && !(bug_drop_response && is_unlucky);

    always_ff @(posedge clk) begin
        tag   <= rwd_ready ? rwd.tag : req.tag ^ {bug_wrong_tag && is_unlucky, 15'b0};
        ld_id <= rwd_ready ? rwd.ld_id : req.ld_id;
        hit   <= req_decoded.hit;
    end

    assign new_ndr = '{
        valid: 1'b1, opcode: S2M_Cmp, tag: tag, ld_id: ld_id,
        meta_field: META_NO_OP, meta_value: META_INVALID, dev_load: LOAD_LIGHT
    };
    assign new_drs = '{
        valid: 1'b1, opcode: S2M_MemData, tag: tag, ld_id: ld_id, poison: read_poison || !hit,
        meta_field: META_NO_OP, meta_value: META_INVALID, dev_load: LOAD_LIGHT, reserved: '0
    };

    response_queue #(
        .WIDTH($bits(ndr)), .STAGES(STAGES), .DEPTH(QUEUE_DEPTH)
    ) ndr_queue (
        .clk, .clear(!link_up),
        .has_room(ndr_has_room), .reserve(gives_ndr), .entry(new_ndr),
        .valid(ndr_valid), .ready(ndr_ready), .head(ndr)
    );

    response_queue #(
        .WIDTH($bits(drs) + $bits(drs_data)), .STAGES(STAGES), .DEPTH(QUEUE_DEPTH)
    ) drs_queue (
        .clk, .clear(!link_up),
        .has_room(drs_has_room), .reserve(gives_drs), .entry({new_drs, hit ? read_data : ~512'b0}),
        .valid(drs_valid), .ready(drs_ready), .head({drs, drs_data})
    );
endmodule
