---@meta
-- The types that the annotations use. methods.lua has the primitives and queries.

---@alias Name Handle|string a handle, a counter's name, a label or a pattern

---@class Expression
---@field text string
---@field type string "f32", "i32" and so on
---@field loops Handle[] the enclosing loops whose counters it mentions
---@field buffer string? if it is an element
---@field memory string? if that element is in registers
---@field stride (string|integer)? the length of its buffer's rows, if it has rows
---@field op string? if it is an operation: "+", "min", "?", "cast" and so on
---@field parts Expression[]? its operands, or an element's subscripts

---@class Vector how the target holds one element type
---@field type string
---@field memory string
---@field lanes integer
---@field registers integer

---@class Row an operand of a formula, or its result
---@field name string
---@field type string
---@field memory string
---@field lanes integer

---@class Formula an instruction that makes a row from other rows
---@field name string
---@field cost number
---@field text string the value of one lane, in the operands' names
---@field result Row
---@field operands Row[]

---@class Operand of an instruction
---@field type string
---@field memory string? nil for ordinary memory
---@field written boolean
---@field subscripts integer[][] for each, the numbers of the loops that it mentions

---@class InstructionNest an instruction that is one nest of loops around one assignment
---@field name string
---@field cost number
---@field team string? on a GPU: "warp", "warp group" or "block"
---@field queue string? if it is asynchronous
---@field loops { most: integer, fixed: boolean }[] their trip counts, outermost first
---@field operands Operand[]

---@class AddressedMemory
---@field registers integer
---@field rows integer in each register
---@field numbered boolean whether only constants can name its registers
---@field lanes table<string, integer> in a row, by element type

---@class Unit the target's matrix unit or accelerator
---@field name string
---@field memories table<string, AddressedMemory>
---@field instructions InstructionNest[]
---@field configurations table<string, true> the instructions that write settings

---@class Gpu
---@field capability integer 80 for sm_80
---@field threads integer the most in a block
---@field shared_bytes integer the most for a block

---@class GpuMemory: AddressedMemory
---@field plain boolean
---@field swizzle integer

---@class Queue the names of its instructions
---@field commit string
---@field wait string
---@field needs_fence boolean?

---@class Teams what a GPU's threads can do together, or asynchronously
---@field memories table<string, GpuMemory>
---@field instructions InstructionNest[]
---@field queues table<string, Queue>
---@field fence string? the instruction, if any queue needs one

---@class Target
---@field name string
---@field label string the name with its extras and length, as in "sve@256"
---@field vectors table<string, Vector>
---@field rows Vector[]
---@field unit Unit?
---@field teams Teams?
---@field gpu Gpu?

---@type Target
target = nil

---@type fun(name: string): Kernel
kernel = nil

---Gives the preferred option, or else the first. `loopwright tune` tries the others.
---@type fun(name: string, options: any[]): any
choose = nil

---Says which options later calls of `choose` give, by their names.
---@type fun(values: table<string, any>)
prefer = nil
