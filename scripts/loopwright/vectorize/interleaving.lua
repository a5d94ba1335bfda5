-- Makes one instruction of two stores that take turns, as `p[2 * i]` and `p[2 * i + 1]` do.

local nest = require("loopwright.nest")

local interleaving = {}

---Whether `second` stores to the element after the one that `first` stores to.
---@param first Handle
---@param second Handle
---@param lanes Handle
---@return boolean
local function are_partners(first, second, lanes)
  local a, b = first:sides(), second:sides()
  for n = 1, #a.parts - 1 do
    if a.parts[n].text ~= b.parts[n].text then return false end
  end
  local left, right = a.parts[#a.parts], b.parts[#b.parts]
  return nest.varies(left, lanes) and not (left.text .. right.text):find("[", 1, true)
    and first:proves(("%s + 1 == %s"):format(left.text, right.text))
end

---Moves a store down to its partner, and computes both values ahead of them.
---@param k Kernel
---@param first Handle
---@param second Handle
local function join(k, first, second)
  k:bind(first, "_", { name = "even" })
  k:bind(second, "_", { name = "odd" })
  local is_between = false
  for _, statement in ipairs(first:parent():body()) do
    if statement == second then return end
    if is_between then k:swap(first, statement) end
    is_between = is_between or statement == first
  end
end

---Makes neighbours of each such pair, where no other store to that buffer stands between them.
---@param k Kernel
---@param lanes Handle
---@return table<Handle, true> firsts the first store of each pair
function interleaving.prepare(k, lanes)
  local firsts, latest = {}, {}
  for _, statement in ipairs(lanes:body()) do
    local element = statement:kind() == "assignment" and statement:sides()
    if element and element.parts and not element.memory then
      local first = latest[element.buffer]
      latest[element.buffer] = statement
      if first and are_partners(first, statement, lanes) and k:try(join, k, first, statement) then
        firsts[first], latest[element.buffer] = true, nil
      end
    end
  end
  return firsts
end

---Replaces two loops around such stores, if the target has the instruction.
---@param k Kernel
---@param first Handle
---@param second Handle
---@return Handle? instruction
function interleaving.replace(k, first, second)
  local is_done, instruction = k:try(function()
    local both = k:fuse(first, second)
    local name = both:instructions()[1]
    return name and k:replace(both, name) or both:refuse("interleave", "there is no instruction")
  end)
  return is_done and instruction or nil
end

return interleaving
