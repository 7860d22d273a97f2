// A Type 1 device on the package's functions alone. It writes some bytes of a line of the host,
// reads the line back and keeps it, and then answers a snoop.
module cache_device (
    output logic is_done
);
    timeunit 1ns;
    timeprecision 1ps;

    import flitsim_cxl_pkg::*;
    import flitsim_message_pkg::*;
    import checks_pkg::*;

    localparam logic [51:6] LINE = 1;

    chandle device = flitsim_pkg::plug("acc");

    task automatic tick();
        notice_t ignored;

        #1ns;
        while (!flitsim_pkg::advance()) #1ns;
        while (flitsim_pkg::receive_notice(device, ignored));
    endtask

    task automatic send(message_t message);
        do tick(); while (!flitsim_pkg::can_send(device, message.channel));
        flitsim_pkg::send(device, message);
    endtask

    task automatic receive(channel_e channel, output message_t message);
        do tick(); while (!flitsim_pkg::receive(device, channel, message));
    endtask

    task automatic request(d2h_req_opcode_e opcode, logic [11:0] cqid);
        d2h_req_t it = '0;

        {it.opcode, it.cqid, it.addr} = {opcode, cqid, LINE};
        send(from_d2h_req(it));
    endtask

    task automatic expect_rsp(h2d_rsp_opcode_e opcode, logic [11:0] cqid, output h2d_rsp_t rsp);
        message_t message;

        receive(H2D_RSP, message);
        rsp = to_h2d_rsp(message);
        same("H2D Rsp", 128'({rsp.opcode, rsp.cqid}), 128'({opcode, cqid}));
    endtask

    initial begin
        message_t  message;
        h2d_rsp_t  rsp;
        h2d_req_t  snoop;
        h2d_data_t data_in;
        d2h_data_t data_out;
        d2h_rsp_t  answer;

        {is_done, data_out, answer} = '0;
        request(D2H_WrInv, 12'hA51);
        expect_rsp(H2D_WritePull, 12'hA51, rsp);
        data_out.uqid = rsp.rsp_data;
        send(from_d2h_data(data_out, 512'h8877_6655_4433_2211, 64'b0110_0011));
        expect_rsp(H2D_GO, 12'hA51, rsp);

        request(D2H_RdShared, 12'h5A2);
        expect_rsp(H2D_GO, 12'h5A2, rsp);
        receive(H2D_DATA, message);
        data_in = to_h2d_data(message);
        same("CQID of the data", 128'(data_in.cqid), 'h5A2);
        same("data", message.data[127:0], 128'h0077_6600_0000_2211);

        receive(H2D_REQ, message);
        snoop = to_h2d_req(message);
        same("snoop", 128'({snoop.opcode, snoop.addr}), 128'({H2D_SnpInv, LINE}));
        {answer.opcode, answer.uqid} = {D2H_RspIHitSE, snoop.uqid};
        send(from_d2h_rsp(answer));
        $display("cache checked");
        is_done = 1'b1;
    end
endmodule
