local nest = require("loopwright.nest")
local with_least = require("loopwright.with_least")

---The last loop beside `consumer`, and before it, that writes the local.
---@param k Kernel
---@param consumer Handle
---@param name string
---@return Handle?
local function producer_beside(k, consumer, name)
  local parent, producer = consumer:parent(), nil
  for _, block in ipairs(parent and { parent:body(), parent:otherwise() } or { k:loops() }) do
    for _, statement in ipairs(block) do
      if statement == consumer then return producer end
      if statement:kind() == "loop" and statement:parent() == parent then
        for _, written in ipairs(statement:writes()) do
          if written.buffer == name then producer = statement end
        end
      end
    end
    producer = nil
  end
end

---Computes each row of a local once, in the iteration of `loop` that first reads it, and keeps only
---the rows that are still needed, in a ring. If the loop is nested, the window starts afresh in
---each iteration of the loop around it.
---@param k Kernel
---@param buffer Name written by a loop over its outermost dimension
---@param loop Name reads it, one row further on in each iteration
---@param options? { rows: integer? } the size of the ring; the least possible by default
---@return Handle loop computes one row, then does one iteration's work
---@return Handle declaration
return function(k, buffer, loop, options)
  local declaration, consumer = k:declaration(buffer), k:loop(loop)
  local producer = producer_beside(k, consumer, declaration:name())
  if not producer and consumer:parent() and consumer:parent():kind() == "loop" then
    declaration = k:compute_at(declaration, consumer:parent())
    producer = producer_beside(k, consumer, declaration:name())
  end
  if not producer then
    local goal = ("slide '%s' along '%s'"):format(declaration:name(), consumer:name())
    consumer:refuse(goal, "no loop beside this one writes it first")
  end

  nest.start_at_zero(producer)
  nest.start_at_zero(consumer)
  with_least(k, 0, function(shift) k:fuse(producer, consumer, { shift = shift }) end)
  if options and options.rows then
    k:fold(declaration, options.rows)
  else
    with_least(k, 1, function(rows) k:fold(declaration, rows) end)
  end
  return k:loop(consumer), declaration
end
