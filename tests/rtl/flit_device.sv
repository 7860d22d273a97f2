// Just enough of a link layer for one partial write and one read of the same eight bytes. It goes
// by the bit numbers of CXL 2.0 section 4.2, and prints each flit's bytes in wire order.
module flit_device;
    timeunit 1ns;
    timeprecision 1ps;

    import flitsim_cxl_pkg::*;
    import checks_pkg::*;

    localparam logic [7:0] LLCRD = 8'h10, RETRY_IDLE = 8'h01, INIT_PARAM = 8'h8C;
    localparam logic [3:0] ONE_MEM_CREDIT = 4'b1001;
    localparam logic [2:0] G0 = 0, G4 = 4, H3 = 3, H4 = 4, H5 = 5;

    logic    clk = 1'b0, rx_valid, tx_valid = 1'b0, tx_ready, notice_valid;
    flit_t   rx_flit, tx_flit;
    notice_t notice;

    flitsim_flit_bridge #(.COMPONENT("raw")) bridge (.*);

    initial forever #0.4ns clk = !clk;

    line_t outbox[$];
    line_t inbox[$];  // protocol flits, and INIT.Param

    function automatic logic [15:0] crc_of(line_t slots);
        logic [15:0] crc = '0;

        for (int i = 511; i >= 0; i--) crc = crc << 1 ^ (crc[15] ^ slots[i] ? 16'hF053 : '0);
        return crc;
    endfunction

    function automatic void show(string direction, flit_t flit);
        $write("%s ", direction);
        for (int i = 0; i < 66; i++) $write("%h", flit[8*i+:8]);
        $display;
    endfunction

    function automatic line_t control(logic [7:0] kind, logic [63:0] payload = '0);
        return 512'({payload, 24'b0, kind, 32'b1});
    endfunction

    function automatic line_t protocol(logic [2:0] slot1, logic [2:0] slots2_3, s2m_drs_t held);
        return 512'({held, 15'b0, slots2_3, slots2_3, slot1, H3, 5'b10000});
    endfunction

    always @(posedge clk) begin
        if (notice_valid && notice.kind == NOTICE_LINK_UP) outbox.push_back(control(RETRY_IDLE));
        if (rx_valid) begin
            show("down", rx_flit);
            same("CRC", 128'(rx_flit[527:512]), 128'(crc_of(rx_flit[511:0])));
            if (!rx_flit[0] || rx_flit[39:32] == INIT_PARAM) inbox.push_back(rx_flit[511:0]);
        end
        if (tx_valid && tx_ready) begin
            show("up", tx_flit);
            void'(outbox.pop_front());
        end
        tx_valid <= outbox.size() > 0;
        if (outbox.size() > 0) tx_flit <= {crc_of(outbox[0]), outbox[0]};
    end

    task automatic take(output line_t flit);
        while (inbox.size() == 0) @(negedge clk);
        flit = inbox.pop_front();
    endtask

    initial begin
        line_t       flit;
        logic [63:0] stored;
        m2s_rwd_t    rwd;
        m2s_req_t    req;
        s2m_ndr_t    ndr;
        s2m_drs_t    drs;

        take(flit);
        outbox.push_back(control(INIT_PARAM, {32'b0, 8'd63, 20'b0, 4'd2}));
        outbox.push_back(control(LLCRD) | 512'({ONE_MEM_CREDIT, ONE_MEM_CREDIT, 24'b0}));

        take(flit);
        if ($test$plusargs("abort")) flitsim_pkg::retry_failed(bridge.device, 1'b1);
        same("slot 0 of the write", 128'(flit[7:5]), 128'(H4));
        rwd = flit[32+:$bits(rwd)];
        stored = flit[128+:64];
        take(flit);  // the last chunk, and the byte enables
        same("byte enables", flit[256+:128], 'hFF);
        ndr = '0;
        {ndr.valid, ndr.opcode, ndr.meta_field, ndr.tag} = {1'b1, S2M_Cmp, META_NO_OP, rwd.tag};
        // An H3 slot holds a DRS, and then an NDR.
        outbox.push_back(protocol(G4, G4, '0) | 512'({ndr, 40'b0, ONE_MEM_CREDIT, 28'b0}));

        take(flit);
        same("slot 0 of the read", 128'(flit[7:5]), 128'(H5));
        req = flit[32+:$bits(req)];
        drs = '0;
        {drs.valid, drs.opcode, drs.meta_field, drs.tag} = {1'b1, S2M_MemData, META_NO_OP, req.tag};
        outbox.push_back(protocol(G0, G0, drs) | 512'({stored, 100'b0, ONE_MEM_CREDIT, 24'b0}));
        outbox.push_back(protocol(G0, G4, '0));
    end
endmodule
