package checks_pkg;
    timeunit 1ns;
    timeprecision 1ps;

    function automatic void same(string what, logic [127:0] found, logic [127:0] expected);
        // verilator no_inline_task
        if (found !== expected) $display("MISMATCH in %s: %0h, not %0h", what, found, expected);
    endfunction
endpackage
