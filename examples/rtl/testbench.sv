// The memory at 1 GHz, as the component `dut` of a flitsim scenario.
module testbench;
    timeunit 1ns;
    timeprecision 1ps;

    import flitsim_cxl_pkg::*;

    localparam int CAPACITY_BYTES = 1 << 20;

    logic          clk = 1'b0;
    logic          link_up;
    logic          req_valid, rwd_valid, ndr_valid, drs_valid, notice_valid;
    logic          req_ready, rwd_ready, ndr_ready, drs_ready, notice_ready;
    m2s_req_t      req;
    m2s_rwd_t      rwd;
    s2m_ndr_t      ndr;
    s2m_drs_t      drs;
    notice_t       notice;
    decoded_t      req_decoded, rwd_decoded;
    line_t         rwd_data, drs_data;
    byte_enables_t rwd_byte_enables;
    logic          bug_wrong_tag, bug_ignore_byte_enables, bug_drop_response;

    flitsim_mem_bridge #(.COMPONENT("dut")) bridge (.*);
    type3_memory #(.CAPACITY_BYTES(CAPACITY_BYTES)) memory (.*);

    initial forever #0.5ns clk = !clk;

    initial begin
        string bug;

        {bug_wrong_tag, bug_ignore_byte_enables, bug_drop_response} = '0;
        if ($value$plusargs("bug=%s", bug)) begin
            if (bug == "wrong-tag") bug_wrong_tag = 1'b1;
            else if (bug == "ignore-byte-enables") bug_ignore_byte_enables = 1'b1;
            else if (bug == "drop-response") bug_drop_response = 1'b1;
            else flitsim_pkg::refuse("+bug is wrong-tag, ignore-byte-enables or drop-response");
        end
        flitsim_pkg::start("scenario.yaml");
    end

    always @(posedge clk) begin
        if (notice_valid && notice.kind == NOTICE_POWER_ON)
            if (notice.size_bytes > 64'(CAPACITY_BYTES))
                flitsim_pkg::refuse("dut has more capacity than the RTL; raise CAPACITY_BYTES");
        if (flitsim_pkg::is_done()) flitsim_pkg::finish();
    end
endmodule
