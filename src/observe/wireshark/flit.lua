-- A CXL flit, which its protocol ID gives to one of the layers.
local cachemem = require("cachemem")
local fields = require("fields")
local pcie = require("pcie")
local tables = require("flit_tables")

local cxl = cachemem.protocol
local almp = fields.protocol("almp", "CXL ARB/MUX Link Management Packet")
local flit = {}

local declared = {
    id = fields.declare(cxl, "ProtocolID", ProtoField.uint16, base.HEX),
    protocol = fields.declare(cxl, "Protocol", ProtoField.string),
}

local notes = {
    bad_id = fields.expert(cxl, "bad_id", "Bad protocol ID", expert.group.CHECKSUM,
        expert.severity.ERROR),
    bad_copies = fields.expert(almp, "bad_copies", "Its copies differ", expert.group.CHECKSUM,
        expert.severity.ERROR),
}

local almp_layout = fields.layout(tables.almp, almp)

fields.register(cxl)
fields.register(almp)

local function dissect_almp(view, tree)
    local range = fields.range(view, 0, tables.almp_copies * tables.almp_bytes)
    local item = tree:add(almp.proto, range)
    local values = fields.read(view, almp_layout)
    local function name(field)
        return fields.name_of(almp_layout, field, values) or fields.hex(values[field])
    end

    view.is_void = range:raw() ~= range:raw(0, tables.almp_bytes):rep(tables.almp_copies)
    fields.show(item, view, almp_layout, values)
    if view.is_void then
        item:add_proto_expert_info(notes.bad_copies)
    end
    return fields.words(view.is_void and "[copies differ]", name("vLSM"), name("Request"),
        name("State"))
end

-- The receiver corrects one bad copy. Gives nil if it cannot tell the protocol.
local function read_id(tvb, tree)
    local range = tvb(0, tables.id_bytes)
    local first, second = range:raw():byte(1, 2)
    local item = tree:add_le(declared.id, range)
    local a, b = tables.protocol_ids[first], tables.protocol_ids[second]

    if first ~= second or not a then
        item:add_proto_expert_info(notes.bad_id)
        return not (a and b) and (a or b) or nil
    end
    if a.implies_eds then
        item:append_text(" (implied EDS)")
    end
    return a
end

function flit.has_size(size)
    return size == tables.flit_bytes or size == tables.id_bytes + tables.flit_bytes
end

-- Returns the texts for the Protocol and Info columns.
function flit.dissect(tvb, tree, context, state)
    local item = tree:add(cxl.proto, tvb())
    local view = fields.from(fields.view(tvb), tvb:len() - tables.flit_bytes)
    local id = { protocol = "cachemem" }

    if tvb:len() > tables.flit_bytes then
        id = read_id(tvb, item)
    end
    if not id then
        cachemem.lose(state.cachemem)
        return "CXL", "[bad protocol ID]"
    end
    item:add(declared.protocol, id.protocol):set_generated()
    if id.protocol == "cachemem" then
        return "CXL.cachemem", cachemem.dissect(view, item, context, state.cachemem)
    elseif id.protocol == "io" then
        return "CXL.io", pcie.dissect(view, tree, context, state.pcie)
    elseif id.protocol == "almp" then
        return "ALMP", dissect_almp(view, tree)
    end
    return "CXL", "NULL flit"
end

return flit
