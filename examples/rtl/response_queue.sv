// A pipeline that never stalls, and a queue behind it. An entry has its place in the queue from the
// moment that it enters the pipeline, so back-pressure reaches only `has_room`.
module response_queue #(
    parameter int WIDTH  = 1,
    parameter int STAGES = 2,  // at least 2
    parameter int DEPTH  = 2   // a power of two
) (
    input  logic             clk,
    input  logic             clear,

    output logic             has_room,
    input  logic             reserve,
    input  logic [WIDTH-1:0] entry,  // one clock after `reserve`

    output logic             valid,
    input  logic             ready,
    output logic [WIDTH-1:0] head
);
    timeunit 1ns;
    timeprecision 1ps;

    localparam int INDEX_BITS = $clog2(DEPTH);

    // These count entries, with one bit more than an index has, to tell full from empty.
    logic [INDEX_BITS:0] reserved, arrived, sent;

    logic [STAGES-1:0] in_stage;
    logic [WIDTH-1:0]  stages[1:STAGES-1];  // `entry` is stage 0
    logic [WIDTH-1:0]  queue[DEPTH];

    assign has_room = reserved != {~sent[INDEX_BITS], sent[INDEX_BITS-1:0]};
    assign valid    = arrived != sent;
    assign head     = queue[sent[INDEX_BITS-1:0]];

    always_ff @(posedge clk) begin
        if (clear) begin
            {reserved, arrived, sent, in_stage} <= '0;
        end else begin
            in_stage <= {in_stage[STAGES-2:0], reserve};
            if (reserve) reserved <= reserved + 1'b1;
            if (in_stage[STAGES-1]) arrived <= arrived + 1'b1;
            if (valid && ready) sent <= sent + 1'b1;
        end
    end

    always_ff @(posedge clk) begin
        stages[1] <= entry;
        for (int i = 2; i < STAGES; i++) stages[i] <= stages[i-1];
        if (in_stage[STAGES-1]) queue[arrived[INDEX_BITS-1:0]] <= stages[STAGES-1];
    end
endmodule
