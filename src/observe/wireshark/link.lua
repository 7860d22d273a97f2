-- What Wireshark calls for each frame. It finds the link and the direction, and their state.
--
-- Wireshark goes through a capture in order only once, and later picks frames at random. So the
-- state before each frame is kept, and a frame always works on a copy.
local cachemem = require("cachemem")
local fields = require("fields")
local flit = require("flit")
local genz = require("genz")
local io_tables = require("io_tables")
local pcie = require("pcie")

local flitsim = fields.protocol("flitsim", "Link of a flitsim capture")

local declared = {
    link = fields.declare(flitsim, "Link", ProtoField.string),
    direction = fields.declare(flitsim, "Direction", ProtoField.string),
    after = fields.declare(flitsim, "After", ProtoField.string),
}

local bad_size = fields.expert(flitsim, "bad_size", "Cut short, or of the wrong size",
    expert.group.MALFORMED, expert.severity.ERROR)

fields.register(flitsim)

local of_frame = {
    number = Field.new("frame.number"),
    id = Field.new("frame.interface_id"),
    name = Field.new("frame.interface_name"),
    description = Field.new("frame.interface_description"),
    comment = Field.new("frame.comment"),
}

local latest = {} -- the state of each direction of each link
local before = {} -- that of each frame's direction
local reached = 0 -- the last frame that has come in order

function flitsim.proto.init()
    latest, before, reached = {}, {}, 0
end

-- Where a frame is

local function notes_in(extractor)
    local notes = {}
    for _, found in ipairs({ extractor() }) do
        for key, value in found.value:gmatch("(%S-)=(%S+)") do
            notes[key] = value
        end
    end
    return notes
end

-- Interfaces without a name such as "slot0 down" count in pairs, down first.
local function context_of(pinfo)
    local id, name = of_frame.id(), of_frame.name()
    local link, direction = (name and name.value or ""):match("^(.+) (%a+)$")

    if direction ~= "down" and direction ~= "up" then
        id = id and id.value or 0
        link, direction = ("link%d"):format(math.floor(id / 2)), id % 2 == 0 and "down" or "up"
    end
    return { frame = pinfo.number, link = link, direction = direction,
             notes = notes_in(of_frame.description), after = notes_in(of_frame.comment).after }
end

-- States

-- The layers replace what their states hold, and change nothing deeper.
local function copy(state)
    local layers = {}
    for name, layer in pairs(state) do
        layers[name] = {}
        for key, value in pairs(layer) do
            layers[name][key] = value
        end
    end
    return layers
end

local function start(is_from_reset, notes)
    local function state()
        return { cachemem = cachemem.start(is_from_reset, notes), pcie = pcie.start(is_from_reset) }
    end
    return { down = state(), up = state() }
end

-- What a link has been through holds for both of its directions.
local function link_at(context)
    local link = latest[context.link]

    if not link or context.after == "down" then
        link = start(context.after == "down", context.notes)
        latest[context.link] = link
    end
    if context.after == "recovery" or context.after == "l1" then
        for direction, state in pairs(link) do
            link[direction] = copy(state)
            cachemem.lose(link[direction].cachemem)
            pcie.restart(link[direction].pcie)
        end
    end
    return link
end

-- A frame that is picked before those ahead of it have come stands alone.
local function state_for(context, pinfo)
    if pinfo.visited and before[context.frame] then
        return copy(before[context.frame])
    elseif context.frame ~= reached then
        return start(context.after == "down", context.notes)[context.direction]
    end

    local link = link_at(context)

    before[context.frame] = link[context.direction]
    link[context.direction] = copy(before[context.frame])
    return link[context.direction]
end

-- Frames

local link_types = {
    [wtap.USER0] = flit,
    [wtap.USER1] = {
        has_size = function(size) return size == io_tables.piece_bytes end,
        dissect = function(tvb, tree, context, state)
            return "PCIe", pcie.dissect(fields.view(tvb), tree, context, state.pcie)
        end,
    },
    [wtap.USER2] = genz,
}

local function show_link(tree, pinfo, context)
    local name = context.link .. " " .. context.direction
    local item = tree:add(flitsim.proto):set_text("Link: " .. name)

    for _, key in ipairs({ "link", "direction", "after" }) do
        if context[key] then
            item:add(declared[key], context[key]):set_generated()
        end
    end
    pinfo.cols.src = context.notes.sender or name
    pinfo.cols.dst = context.notes.receiver or ""
    return item
end

function flitsim.proto.dissector(tvb, pinfo, tree)
    if not of_frame.number() then -- a pass that gives no fields, as the first of tshark -2
        return tvb:len()
    elseif not pinfo.visited or pinfo.number == reached + 1 then
        reached = pinfo.number
    end

    local link_type, context = link_types[pinfo.match_uint], context_of(pinfo)
    local item = show_link(tree, pinfo, context)
    local protocol, info = "flitsim", "[bad size]"

    if link_type == genz and tvb:len() == 0 then
        protocol, info = "Gen-Z", ("packet of no known layout (%d B)"):format(pinfo.len)
    elseif tvb:len() < tvb:reported_len() or not link_type.has_size(tvb:len()) then
        item:add_proto_expert_info(bad_size)
    else
        protocol, info = link_type.dissect(tvb, tree, context,
            link_type ~= genz and state_for(context, pinfo))
    end
    pinfo.cols.protocol = protocol
    pinfo.cols.info = fields.words(context.after and "[after " .. context.after .. "]", info)
    return tvb:len()
end

for encapsulation in pairs(link_types) do
    DissectorTable.get("wtap_encap"):add(encapsulation, flitsim.proto)
end
