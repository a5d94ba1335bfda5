-- The statements of a kernel as it now stands, and ways to pick among them.

local dice = require("dice")

---@class Node
---@field handle Handle
---@field number integer its place in source order
---@field kind string
---@field name string?
---@field parent Node?
---@field next Node? the statement after it
---@field body Node[]

---@class Outline
---@field k Kernel
---@field nodes Node[] in source order
local Outline = {}
Outline.__index = Outline

---@param k Kernel
---@return Outline
function Outline.of(k)
  local nodes, by_handle, last_in = {}, {}, {}
  for n, handle in ipairs(k:find_all("_")) do
    local parent = by_handle[k:parent(handle) or 0]
    local node = { handle = handle, number = n, parent = parent, body = {} }
    node.kind, node.name = k:kind(handle), k:name(handle)
    local previous = last_in[parent or nodes]
    if previous then previous.next = node end
    if parent then parent.body[#parent.body + 1] = node end
    nodes[n], by_handle[handle], last_in[parent or nodes] = node, node, node
  end
  return setmetatable({ k = k, nodes = nodes }, Outline)
end

---Most often one that `suits`, so that moves are often accepted and yet every check is met.
---@param kind string? any if nil
---@param suits? fun(node: Node): any
---@return Node?
function Outline:pick(kind, suits)
  if dice.chance(8) then suits = nil end
  return dice.pick_where(self.nodes, function(node)
    return (not kind or node.kind == kind) and (not suits or suits(node))
  end)
end

---@param node Node
---@return string? name of a buffer that it touches
function Outline:buffer(node)
  local access = dice.chance(40) and dice.pick(self.k:writes(node.handle))
    or dice.pick(self.k:reads(node.handle))
  return access and access.buffer
end

---@param node Node
---@return Node[] loops those around it, innermost first
function Outline.loops_around(node)
  local loops = {}
  while node.parent do
    node = node.parent
    if node.kind == "loop" then loops[#loops + 1] = node end
  end
  return loops
end

---@param node Node
---@return Node[] loops it, and those perfectly nested in it
function Outline.nest(node)
  local loops = { node }
  while #node.body == 1 and node.body[1].kind == "loop" do
    node = node.body[1]
    loops[#loops + 1] = node
  end
  return loops
end

return Outline
