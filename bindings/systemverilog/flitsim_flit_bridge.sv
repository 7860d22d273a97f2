// The CXL.cache and CXL.mem flits of an external component with `level: flits`. See docs/rtl.md.
//
// One flit passes each way at a rising edge, so the clock must keep up with the link. As on a wire,
// what arrives cannot be held back. The outputs are all registered.
module flitsim_flit_bridge
    import flitsim_cxl_pkg::*;
#(
    parameter string COMPONENT = "dut"
) (
    input  logic    clk,

    output logic    rx_valid,
    output flit_t   rx_flit,

    input  logic    tx_valid,
    output logic    tx_ready,
    input  flit_t   tx_flit,

    // Each lasts one clock. Those of the link come here too.
    output logic    notice_valid,
    output notice_t notice
);
    timeunit 1ps;
    timeprecision 1ps;

    import flitsim_message_pkg::FLITS;

    chandle device = flitsim_pkg::plug(COMPONENT);

    initial {rx_valid, tx_ready, notice_valid} = '0;

    task automatic exchange();
        bit [$bits(flit_t)-1:0] flit;
        notice_t news;

        // A flit that was accepted just as the link went down is lost, as on a wire.
        if (tx_valid && tx_ready)
            if (flitsim_pkg::can_send(device, FLITS)) flitsim_pkg::send_flit(device, tx_flit);

        if (flitsim_pkg::receive_notice(device, news)) begin
            notice_valid <= 1'b1;
            notice       <= news;
        end else begin
            tx_ready <= flitsim_pkg::can_send(device, FLITS);
            rx_valid <= flitsim_pkg::receive_flit(device, flit);
            rx_flit  <= flit;
        end
    endtask

    always @(posedge clk) begin
        {rx_valid, tx_ready, notice_valid} <= '0;
        if (flitsim_pkg::advance()) exchange();
    end

    // C would see X and Z as 0.
    flit_is_known: assert property (@(posedge clk) tx_valid && tx_ready |-> !$isunknown(tx_flit));
endmodule
