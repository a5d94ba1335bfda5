-- Brings the operands of a product to where its instruction needs them.

local instructions = require("loopwright.tensorize.instructions")
local nest = require("loopwright.nest")

local operands = {}

---@param copy Handle as `stage` returns it
---@return Handle[] loops outermost first
local function copying_loops(copy)
  while copy:kind() == "if" do copy = copy:body()[1] end
  return nest.loops(copy)
end

---Changes the last two dimensions of a local, which `place` calls `_row` and `_column`.
---@param declaration Handle
---@param place string
local function rearrange(declaration, place)
  local outer = ""
  for dimension = 3, #declaration:extents() do outer = outer .. ("_d%d, "):format(dimension) end
  declaration:layout(("%s_row, _column -> %s%s"):format(outer, outer, place))
end

---Copies what `loop` reads of `buffer` so that its rows become columns.
---@param loop Handle
---@param buffer string
---@return string name of the copy
function operands.transpose(loop, buffer)
  local packed = loop:stage(buffer, { name = buffer:match("[%w_]*$") .. "_turned" })
  rearrange(packed, "_column, _row")
  return packed:name()
end

---Copies what `loop` reads of `buffer` so that each `group` rows become one, column by column.
---@param loop Handle
---@param buffer string
---@param group integer
---@return string name of the copy
function operands.interleave(loop, buffer, group)
  local packed, copy = loop:stage(buffer, { name = buffer:match("[%w_]*$") .. "_packed" })
  local loops = copying_loops(copy)
  local _, member = loops[#loops - 1]:split(group, { tail = "perfect" })
  loops[#loops]:reorder(member)
  rearrange(packed, ("_row / %d, %d * _column + _row %% %d"):format(group, group, group))
  return packed:name()
end

---Replaces a copy by instructions.
---@param k Kernel
---@param copy Handle
---@param operand Operand
---@param inward boolean
---@param turn integer chooses among equal instructions, so that operands use different settings
---@return Handle[] loops those that choose a tile
local function move(k, copy, operand, inward, turn)
  local loops, moves = copying_loops(copy), instructions.moves(operand, inward)
  local goal = ("copy %s '%s'"):format(inward and "into" or "out of", operand.memory)
  if #loops ~= 2 then copy:refuse(goal, "this is not a rectangle of rows and columns") end
  if #moves == 0 then copy:refuse(goal, ("%s has no instruction for that"):format(target.name)) end
  local chosen = moves[(turn - 1) % #moves + 1]
  local down, rows = k:split(loops[1], chosen.loops[1].most, { outer = "row" })
  local across = k:split(loops[2], chosen.loops[2].most, { outer = "column" })
  k:reorder(across, rows)
  k:replace(rows, chosen.name)
  local choosing = {}
  for _, tiles in ipairs({ down, across }) do
    if tiles:extent() == 1 then tiles:unroll() else choosing[#choosing + 1] = tiles end
  end
  return choosing
end

---@class Staging
---@field buffer string
---@field name string
---@field turn integer
---@field ring string? an index that changes from one copy to the next
---@field copies integer how many the ring has

---Keeps what `loop` touches of a buffer in the operand's memory.
---@param k Kernel
---@param loop Handle
---@param operand Operand
---@param staging Staging
---@return Handle[] loops that must be unrolled for registers to have constant numbers
function operands.stage(k, loop, operand, staging)
  local declaration, copy_in, copy_out = k:stage(loop, staging.buffer, { name = staging.name })
  if #declaration:extents() ~= 2 then
    loop:refuse(("put '%s' in '%s'"):format(staging.buffer, operand.memory),
      "a tile of it must have rows and columns")
  end
  if staging.copies > 1 then
    rearrange(declaration, ("(%s) %% %d, _row, _column"):format(staging.ring, staging.copies))
  end
  k:set_memory(declaration, operand.memory)
  local choosing = {}
  for _, copy in pairs({ copy_in, copy_out }) do
    local tiles = move(k, copy, operand, copy == copy_in, staging.turn)
    table.move(tiles, 1, #tiles, #choosing + 1, choosing)
  end
  return target.unit.memories[operand.memory].numbered and choosing or {}
end

return operands
