---@meta
-- The types that the annotations use. methods.lua has the primitives and queries.

---@alias Name Handle|string a handle, a counter's name, a label or a pattern

---@class Expression
---@field text string
---@field type string "f32", "i32" and so on
---@field loops Handle[] the enclosing loops whose counters it mentions
---@field buffer string? if it is an element
---@field memory string? if that element is in registers
---@field op string? if it is an operation: "+", "min", "?", "cast" and so on
---@field parts Expression[]? its operands, or an element's subscripts

---@class Vector how the target holds one element type
---@field type string
---@field memory string
---@field lanes integer
---@field registers integer

---@type { name: string, vectors: table<string, Vector>, rows: Vector[] }
target = nil

---@type fun(name: string): Kernel
kernel = nil
