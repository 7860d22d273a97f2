// Lines of 64 bytes with their poison, behind one port. A line reads as zeros until it is written,
// so `clear` empties the whole store in one clock.
module line_store
    import flitsim_cxl_pkg::*;
#(
    parameter int LINES = 64
) (
    input  logic                     clk,
    input  logic                     clear,

    input  logic [$clog2(LINES)-1:0] line,
    input  logic                     write,
    input  line_t                    write_data,
    input  byte_enables_t            write_enables,
    input  logic                     write_poison,

    // One clock after `line`.
    output line_t                    read_data,
    output logic                     read_poison
);
    timeunit 1ns;
    timeprecision 1ps;

    logic [LINES-1:0] written;
    logic             poisoned[LINES];
    logic             was_written, was_poisoned;
    line_t            old_data;

    // Each byte has a RAM of its own. The first write of a line fills all of them.
    for (genvar i = 0; i < $bits(byte_enables_t); i++) begin : lane
        logic [7:0] ram[LINES];

        always_ff @(posedge clk) begin
            if (write && (write_enables[i] || !written[line]))
                ram[line] <= write_enables[i] ? write_data[8*i+:8] : '0;
            old_data[8*i+:8] <= ram[line];
        end
    end

    // Only a whole line of good data cures poison.
    always_ff @(posedge clk) begin
        if (write && (write_poison || write_enables == '1 || !written[line]))
            poisoned[line] <= write_poison;
        was_poisoned <= poisoned[line];
    end

    always_ff @(posedge clk) begin
        was_written <= written[line];
        if (clear) written <= 0;
        else if (write) written[line] <= 1'b1;
    end

    assign read_data   = was_written ? old_data : '0;
    assign read_poison = was_written && was_poisoned;
endmodule
