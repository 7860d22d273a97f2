-- Wireshark has Lua 5.2 to 5.4, and gives a script these names.
std = "lua52"
max_line_length = 100
read_globals = {
    "base", "bit", "expert", "wtap", "ByteArray", "DissectorTable", "Field", "Proto",
    "ProtoExpert", "ProtoField", "UInt64",
}
