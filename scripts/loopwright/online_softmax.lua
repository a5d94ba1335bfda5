local USAGE = 'online_softmax needs the loop that finds the maximum, then those that use it, and '
  .. 'the size of a block: k:online_softmax("top", {"i#1", "i#2"}, 64)'

---Brings a loop out of those around it, until it stands in the same block as `first`.
---@param k Kernel
---@param loop Handle
---@param first Handle
local function bring_beside(k, loop, first)
  while loop:parent() ~= first:parent() do
    if not loop:parent() then loop:refuse("merge this loop", "it is outside the first's block") end
    k:reorder(loop, k:separate(loop))
  end
end

---Moves what stands between two loops to before the first.
---@param k Kernel
---@param first Handle
---@param later Handle
local function clear_between(k, first, later)
  local is_between = false
  for _, statement in ipairs(first:siblings()) do
    if statement == later then return end
    if is_between and statement:kind() == "declaration" then
      k:move(statement, first)
    elseif is_between then
      k:swap(first, statement)
    end
    is_between = is_between or statement == first
  end
end

---Makes one pass, block by block, of a loop that finds a maximum and later loops over the same
---range that sum `exp(x - maximum)` times anything. docs/algebra.md has the rule.
---@param k Kernel
---@param maximum Name a local scalar
---@param loops Name[] in order; all but the first may lie inside other loops
---@param block integer iterations between two rescalings of the sums
---@return Handle blocks the loop over blocks
---@return Handle[] within for each of `loops`, its part within a block
return function(k, maximum, loops, block)
  if type(loops) ~= "table" or #loops < 2 or math.type(block) ~= "integer" then error(USAGE) end
  local blocks, within = {}, {}
  for n, name in ipairs(loops) do blocks[n] = k:loop(name) end
  for n, loop in ipairs(blocks) do
    bring_beside(k, loop, blocks[1])
    blocks[n], within[n] = k:split(loop, block)
  end
  for n = 3, #blocks do
    clear_between(k, blocks[2], blocks[n])
    k:fuse(blocks[2], blocks[n])
  end
  clear_between(k, blocks[1], blocks[2])
  return k:fuse_online(blocks[1], blocks[2], maximum), within
end
