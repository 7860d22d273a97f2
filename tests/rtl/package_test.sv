// Two devices on different clocks in one run, beside the checks that need none.
module package_test;
    timeunit 1ns;
    timeprecision 1ps;

    import flitsim_cxl_pkg::*;
    import flitsim_message_pkg::*;
    import checks_pkg::*;

    logic is_done;

    layout_checks layouts ();
    flit_device raw ();
    cache_device acc (.is_done);

    // Each field has a value of its own.
    task automatic check_conversions();
        message_t m = '{
            channel: FLITS, opcode: 2, tag: 'hBCDE, snp_type: 3, meta_field: 3, meta_value: 2,
            tc: 1, ld_id: 9, dev_load: 0, rsp_data: 'h567, rsp_pre: 1, nt: 0, poison: 1, bogus: 0,
            go_err: 0, partial: 0, address: 64'h8_1234_5678_9AC0, byte_enables: 0, data: 0
        };

        same("Req", 128'(to_m2s_req(m)),
             128'({4'd9, 2'd1, m.address[51:5], 16'hBCDE, 2'd2, 2'd3, 3'd3, 4'd2, 1'b1}));
        same("RwD", 128'(to_m2s_rwd(m)),
             128'({4'd9, 2'd1, 1'b1, m.address[51:6], 16'hBCDE, 2'd2, 2'd3, 3'd3, 4'd2, 1'b1}));
        same("H2D Rsp", 128'(to_h2d_rsp(m)), 128'({12'hCDE, 2'd1, 12'h567, 4'd2, 1'b1}));
        same("H2D Data", 128'(to_h2d_data(m)), 128'({3'b010, 12'hCDE, 1'b1}));
        {m.go_err, m.poison} = {32'd1, 32'd0};
        same("GO-Err", 128'(to_h2d_data(m)), 128'({3'b100, 12'hCDE, 1'b1}));

        m = from_s2m_ndr({2'd1, 4'd9, 16'hBCDE, 2'd2, 2'd3, 3'd5, 1'b1});
        same("NDR", {m.opcode, m.meta_field, m.meta_value, m.tag},
             128'h5_00000003_00000002_0000BCDE);
        same("NDR", 128'({m.ld_id, m.dev_load}), 128'h9_00000001);
        m = from_s2m_drs({9'd0, 2'd2, 4'd9, 1'b1, 16'hBCDE, 2'd0, 2'd3, 3'd5, 1'b1}, '0);
        same("DRS", {m.opcode, m.meta_field, m.meta_value, m.tag},
             128'h5_00000003_00000000_0000BCDE);
        same("DRS", 128'({m.poison, m.ld_id, m.dev_load}), 128'h1_00000009_00000002);
        m = from_d2h_req(79'b1 << 18);
        same("NT", 128'(m.nt), 1);
        m = from_d2h_data(17'b1 << 14, '0, '1);
        same("Bogus", 128'({m.bogus, m.poison, m.partial}), 128'h1_00000000_00000000);
        m = from_d2h_data(17'b1 << 15, '0, 1);
        same("Poison", 128'({m.bogus, m.poison, m.partial}), 128'h1_00000001);
        $display("conversions checked");
    endtask

    initial begin
        check_conversions();
        // The run's time zero is not the simulator's.
        #7us flitsim_pkg::start("package_test.yaml");
        do #1ns; while (!(flitsim_pkg::is_done() && (is_done || $time > 100us)));
        flitsim_pkg::finish();
    end
endmodule
