// The CXL.mem channels of an external component with `level: messages`. See docs/rtl.md.
//
// A transfer takes place at a rising edge with both valid and ready. What the bridge offers stays
// until then, or until link_up falls. Its outputs are all registered.
module flitsim_mem_bridge
    import flitsim_cxl_pkg::*;
#(
    parameter string COMPONENT = "dut"
) (
    input  logic          clk,
    output logic          link_up,  // while it is low, the device drops its open requests

    output logic          req_valid,
    input  logic          req_ready,
    output m2s_req_t      req,
    output decoded_t      req_decoded,

    output logic          rwd_valid,
    input  logic          rwd_ready,
    output m2s_rwd_t      rwd,
    output decoded_t      rwd_decoded,
    output line_t         rwd_data,
    output byte_enables_t rwd_byte_enables,  // all ones for a whole line

    input  logic          ndr_valid,
    output logic          ndr_ready,
    input  s2m_ndr_t      ndr,

    input  logic          drs_valid,
    output logic          drs_ready,
    input  s2m_drs_t      drs,
    input  line_t         drs_data,

    // In order with the requests, and never offered together with one.
    output logic          notice_valid,
    input  logic          notice_ready,
    output notice_t       notice
);
    timeunit 1ps;
    timeprecision 1ps;

    import flitsim_message_pkg::*;

    chandle device = flitsim_pkg::plug(COMPONENT);
    notice_t notices[$];  // that the device has not taken yet
    bit is_up;            // as flitsim last said

    initial {link_up, req_valid, rwd_valid, ndr_ready, drs_ready, notice_valid} = '0;

    // Says whether the link has been up since the last edge. One that came and went between two
    // edges has not, so the device never misses a reset.
    function automatic bit collect_notices();
        bit stayed_up = is_up;
        notice_t news;

        // verilator lint_off BLKSEQ
        while (flitsim_pkg::receive_notice(device, news)) begin
            if (news.kind == NOTICE_POWER_ON) notices.delete();
            if (news.kind inside {NOTICE_POWER_ON, NOTICE_LINK_DOWN}) {is_up, stayed_up} = '0;
            if (news.kind == NOTICE_LINK_UP) is_up = 1'b1;
            if (!(news.kind inside {NOTICE_LINK_UP, NOTICE_LINK_DOWN})) notices.push_back(news);
        end
        // verilator lint_on BLKSEQ
        return stayed_up;
    endfunction

    task automatic send_responses();
        if (ndr_valid && ndr_ready) flitsim_pkg::send(device, from_s2m_ndr(ndr));
        if (drs_valid && drs_ready) flitsim_pkg::send(device, from_s2m_drs(drs, drs_data));
        ndr_ready <= flitsim_pkg::can_send(device, S2M_NDR);
        drs_ready <= flitsim_pkg::can_send(device, S2M_DRS);
    endtask

    task automatic offer_req();
        message_t message;

        if (flitsim_pkg::receive(device, M2S_REQ, message)) begin
            req_valid   <= 1'b1;
            req         <= to_m2s_req(message);
            req_decoded <= flitsim_pkg::decode(device, message.address);
        end
    endtask

    task automatic offer_rwd();
        message_t message;

        if (flitsim_pkg::receive(device, M2S_RWD, message)) begin
            rwd_valid        <= 1'b1;
            rwd              <= to_m2s_rwd(message);
            rwd_decoded      <= flitsim_pkg::decode(device, message.address);
            rwd_data         <= message.data;
            rwd_byte_enables <= message.byte_enables;
        end
    endtask

    task automatic exchange();
        bit up, req_stays, rwd_stays;

        if (notice_valid && notice_ready) void'(notices.pop_front());
        up = collect_notices();
        req_stays = up && req_valid && !req_ready;
        rwd_stays = up && rwd_valid && !rwd_ready;

        link_up      <= up;
        req_valid    <= req_stays;
        rwd_valid    <= rwd_stays;
        notice_valid <= notices.size() > 0 && !req_stays && !rwd_stays;
        if (notices.size() > 0) begin
            notice <= notices[0];
        end else if (up) begin
            if (!req_stays) offer_req();
            if (!rwd_stays) offer_rwd();
        end

        if (up) send_responses();
        else {ndr_ready, drs_ready} <= '0;
    endtask

    always @(posedge clk) begin
        if (flitsim_pkg::advance()) exchange();
        else {link_up, req_valid, rwd_valid, ndr_ready, drs_ready, notice_valid} <= '0;
    end

    // C would see X and Z as 0.
    ndr_is_known: assert property (@(posedge clk) ndr_valid && ndr_ready |-> !$isunknown(ndr));
    drs_is_known: assert property (@(posedge clk)
        drs_valid && drs_ready |-> !$isunknown({drs, drs_data}));
endmodule
