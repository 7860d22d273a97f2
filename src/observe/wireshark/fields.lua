-- Reads fields from bytes by the generated tables, and shows them.
--
-- A row of those tables is { name, lsb, width, from, names = ... }: `width` bits at `lsb` are the
-- bits of the value from `from` on. Rows that follow each other under one name make one field.
-- A table "..._bits" belongs to a CRC or another linear code: what each bit of the input adds.
--
-- Wireshark has Lua 5.2 to 5.4, so there are no operators on bits here.
local fields = {}

local POWERS = { [0] = 1 }
for i = 1, 52 do
    POWERS[i] = 2 * POWERS[i - 1]
end

local band, bxor, rshift, floor = bit.band, bit.bxor, bit.rshift, math.floor

-- Codes

-- The library's results are signed.
function fields.xor(a, b)
    return bxor(a, b) % POWERS[32]
end

function fields.code_of(value, bits)
    local code = 0
    for i, added in ipairs(bits) do
        if floor(value / POWERS[i - 1]) % 2 == 1 then
            code = fields.xor(code, added)
        end
    end
    return code
end

function fields.crc_table(bits)
    local crcs = {}
    for byte = 0, 255 do
        crcs[byte] = fields.code_of(byte, bits)
    end
    return crcs
end

-- Makes the function of a CRC that takes the low bit first, starts from ones and is inverted.
function fields.reflected_crc(bits, size)
    local crcs, ones = fields.crc_table(bits), POWERS[8 * size] - 1
    return function(bytes)
        local crc = ones
        for i = 1, #bytes do
            crc = bxor(rshift(crc, 8), crcs[band(bxor(crc, bytes:byte(i)), 0xFF)])
        end
        return fields.xor(crc, ones)
    end
end

-- Views

-- The bytes of a packet as rows count them. `places` has the offset of each in `tvb`, and `start`
-- is added to that. What is in a void view did not reach its receiver: it is shown as text, which
-- no filter matches.

local function mapping(place_of)
    return setmetatable({}, { __index = function(places, i)
        places[i] = place_of(i)
        return places[i]
    end })
end

local IN_ORDER = mapping(function(i) return i end)
local BIG_ENDIAN = mapping(function(i) return bxor(i, 3) end)

function fields.view(tvb)
    return { tvb = tvb, bytes = { tvb:raw():byte(1, -1) }, places = IN_ORDER, start = 0 }
end

-- These three take a view that is in order.

function fields.placed(view, places)
    return { tvb = view.tvb, bytes = view.bytes, is_void = view.is_void, places = places,
             start = view.start }
end

function fields.from(view, offset)
    local rest = fields.placed(view, IN_ORDER)
    rest.start = view.start + offset
    return rest
end

-- For rows that count within big-endian words of four bytes.
function fields.big_endian(view)
    return fields.placed(view, BIG_ENDIAN)
end

function fields.range(view, offset, size)
    return view.tvb(view.start + offset, size)
end

function fields.bits(view, lsb, width)
    local bytes, places, start = view.bytes, view.places, view.start + 1
    local shift = lsb % 8
    local i, done = (lsb - shift) / 8, 8 - shift
    local byte = bytes[start + places[i]]
    local value = (byte - byte % POWERS[shift]) / POWERS[shift]

    while done < width do
        i = i + 1
        value = value + bytes[start + places[i]] % POWERS[width - done] * POWERS[done]
        done = done + 8
    end
    return value % POWERS[width]
end

-- Declaring

-- A protocol, whose fields are named `prefix.name`.
function fields.protocol(prefix, description)
    return { proto = Proto(prefix, description), prefix = prefix, fields = {}, experts = {} }
end

local function filter_name(protocol, name)
    return protocol.prefix .. "." .. name:lower():gsub("%W", "_")
end

-- `kind` is a function of ProtoField, and the rest are its arguments after the label.
function fields.declare(protocol, name, kind, ...)
    local filter = filter_name(protocol, name)
    protocol.fields[filter] = protocol.fields[filter] or kind(filter, name, ...)
    return protocol.fields[filter]
end

function fields.expert(protocol, name, text, group, severity)
    local note = ProtoExpert.new(protocol.prefix .. "." .. name, text, group, severity)
    table.insert(protocol.experts, note)
    return note
end

-- Comes after all that is declared.
function fields.register(protocol)
    local list = {}
    for _, field in pairs(protocol.fields) do
        table.insert(list, field)
    end
    protocol.proto.fields = list
    protocol.proto.experts = protocol.experts
end

-- Other numbers are shown in decimal.
local IN_HEX = {}
for name in ([[Addr Tag CQID UQID RspData Requester Completer Target Register LowerAddress FirstBE
    LastBE Code Vendor VDMCode LTR ViralLD-ID DCID SCID DSID SSID RCCID RCSID RKey Mask ES Opaque
    Tail PCRC ECRC]]):gmatch("%S+") do
    IN_HEX[name] = true
end

local function declare_field(protocol, field)
    if field.is_opcode then
        return fields.declare(protocol, field.name, ProtoField.string)
    elseif field.is_bytes then
        return fields.declare(protocol, field.name, ProtoField.bytes)
    elseif field.is_long then
        return fields.declare(protocol, field.name, ProtoField.uint64, base.HEX)
    end
    local radix = IN_HEX[field.name] and base.HEX or base.DEC
    local kind = field.width <= 16 and ProtoField.uint16 or ProtoField.uint32
    return fields.declare(protocol, field.name, kind, radix, field.names)
end

-- Makes fields of rows. Without a protocol they can be read, but not shown. `indices` are those of
-- the bytes that a field or the layout lies in.
function fields.layout(rows, protocol)
    local layout = { indices = {}, names = {} }
    for _, row in ipairs(rows) do
        local name, field = row[1], layout[#layout]
        if not field or field.name ~= name then
            field = { name = name, names = row.names, width = 0, indices = {} }
            table.insert(layout, field)
            layout.names[name] = row.names
        end
        table.insert(field, { lsb = row[2], width = row[3], from = row[4] })
        field.width = math.max(field.width, row[3] + row[4])
        for i = floor(row[2] / 8), floor((row[2] + row[3] - 1) / 8) do
            table.insert(field.indices, i)
            table.insert(layout.indices, i)
        end
    end
    for _, field in ipairs(layout) do
        field.is_opcode = field.name:lower() == "opcode"
        field.is_bytes = field.width > 64
        field.is_long = field.width > 32 or field.name == "Addr"
        field.declared = protocol and declare_field(protocol, field)
    end
    return layout
end

-- Reading

local function long_value(view, field)
    local value = UInt64.new(0)
    for _, part in ipairs(field) do
        local bits = fields.bits(view, part.lsb, part.width)
        value = value + UInt64.new(bits % POWERS[32], floor(bits / POWERS[32])):lshift(part.from)
    end
    return value
end

local function short_value(view, field)
    local value = 0
    for _, part in ipairs(field) do
        value = value + fields.bits(view, part.lsb, part.width) * POWERS[part.from]
    end
    return value
end

-- Gives the values by name, added to `values` if that is given. A field that the view has no place
-- for is left out.
function fields.read(view, layout, values)
    values = values or {}
    for _, field in ipairs(layout) do
        if not field.is_bytes and view.places[field.indices[1]] then
            values[field.name] = (field.is_long and long_value or short_value)(view, field)
        end
    end
    return values
end

local function ones_at(view, lsb, width)
    local count = 0
    for at = lsb, lsb + width - 1 do
        count = count + fields.bits(view, at, 1)
    end
    return count
end

-- Whether each set bit in the first `size` bytes is in a field of one of the layouts.
function fields.explain_all(view, size, layouts)
    local left = ones_at(view, 0, 8 * size)
    for _, layout in ipairs(layouts) do
        for _, field in ipairs(layout) do
            for _, part in ipairs(field) do
                left = left - ones_at(view, part.lsb, part.width)
            end
        end
    end
    return left == 0
end

-- Showing

function fields.hex(value)
    if type(value) == "number" then
        return ("0x%x"):format(value)
    end
    return "0x" .. value:tohex():gsub("^0+(.)", "%1")
end

local function text_of(name, value, names)
    if type(value) == "string" then
        return value
    end
    return names and names[value] or IN_HEX[name] and fields.hex(value) or ("%d"):format(value)
end

-- "Tag=0x12 LD-ID=3", of those names that have a value. Those in `names.unless_zero` come last.
function fields.summary(values, names)
    local words = {}
    for _, list in ipairs({ names, names.unless_zero }) do
        for _, name in ipairs(list) do
            local value = values[name]
            if value and (list == names or value ~= 0) then
                words[#words + 1] = name .. "=" .. text_of(name, value)
            end
        end
    end
    return table.concat(words, " ")
end

-- Joins those of its words that are not empty or nil.
function fields.words(...)
    local given, text = { ... }, nil
    for i = 1, select("#", ...) do
        if given[i] and given[i] ~= "" then
            text = text and text .. " " .. given[i] or given[i]
        end
    end
    return text or ""
end

function fields.name_of(layout, name, values)
    local names = layout.names[name]
    return names and names[values[name]]
end

-- The bytes that hold a field or a layout, and any between them.
function fields.span(view, fields_in)
    local first, last = math.huge, 0
    for _, i in ipairs(fields_in.indices) do
        local place = view.places[i]
        first, last = place < first and place or first, place > last and place or last
    end
    return view.tvb(view.start + first, last - first + 1)
end

-- Adds a declared field with this text, or only the text.
function fields.add(tree, view, declared, range, text)
    local item = view.is_void and tree:add(range, text) or tree:add(declared, range)
    return item:set_text(text)
end

local function show_field(tree, view, field, value)
    local range = fields.span(view, field)

    if field.is_bytes then
        fields.add(tree, view, field.declared, range, field.name .. ": " .. tostring(range))
    elseif view.is_void then
        tree:add(range, field.name .. ": " .. text_of(field.name, value, field.names))
    else
        tree:add(field.declared, range, value)
    end
end

-- `opcode` is the name of the opcode, where its own row does not know it.
function fields.show(tree, view, layout, values, opcode)
    for _, field in ipairs(layout) do
        local value = values[field.name]
        if field.is_opcode then
            value = opcode or field.names and field.names[value] or fields.hex(value)
        end
        if (value or field.is_bytes) and tree:referenced(field.declared) then
            show_field(tree, view, field, value)
        end
    end
end

-- Adds a CRC that is sent low byte first, and returns whether it is right.
function fields.show_crc(tree, declared, range, right, note)
    local item = tree:add_le(declared, range)
    if range:le_uint() == right then
        item:append_text(" [good]")
        return true
    end
    item:append_text((" [bad; should be 0x%x]"):format(right))
    item:add_proto_expert_info(note)
    return false
end

return fields
