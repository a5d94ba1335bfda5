-- Finds the locals that share one reduction, and merges them or makes them one array.

local Body = require("loopwright.vectorize.body")
local code = require("loopwright.lift.code")

local accumulators = {}

---Whether an assignment reads the element that it writes.
---@param assignment Handle
---@return boolean
local function is_update(assignment)
  local target, value = assignment:sides()
  return Body.find(value, function(part) return part.text == target.text end) ~= nil
end

---The locals that are updated, in groups of those that meet in some statement.
---@param block Handle[] a region
---@return Handle[][]
local function related(block)
  local assignments, group_of, order = code.within(block, "assignment"), {}, {}
  for _, assignment in ipairs(assignments) do
    local declaration = is_update(assignment)
      and code.declaration(assignment, assignment:sides().buffer)
    if declaration and not group_of[declaration] then
      group_of[declaration], order[#order + 1] = { declaration }, declaration
    end
  end
  for _, statement in ipairs(code.within(block, "return", assignments)) do
    local joined, seen = {}, {}
    for _, elements in ipairs({ statement:writes(), statement:reads() }) do
      for _, element in ipairs(elements) do
        local declaration = not seen[element.buffer] and code.declaration(statement, element.buffer)
        local group, kind = group_of[declaration or false], element.type:gsub("^u", "i")
        seen[element.buffer], joined[kind] = true, joined[kind] or group
        for _, member in ipairs(group ~= joined[kind] and group or {}) do
          table.insert(joined[kind], member)
          group_of[member] = joined[kind]
        end
      end
    end
  end
  local groups, seen = {}, {}
  for _, declaration in ipairs(order) do
    local group = group_of[declaration]
    if not seen[group] then groups[#groups + 1], seen[group] = group, true end
  end
  return groups
end

---@param k Kernel
---@param group Handle[]
---@return Handle? total
local function combined(k, group)
  for _, member in ipairs(group) do
    if not member:exists() then return nil end
  end
  local is_done, total = k:try(k.combine, k, table.unpack(group))
  return is_done and total or nil
end

---Merges the partial results of each reduction, where that is exact or allowed.
---@param k Kernel
---@return boolean is_changed
function accumulators.combine(k)
  local is_changed = false
  for _, block in ipairs(code.regions(k)) do
    for _, group in ipairs(related(block)) do
      local is_whole = #group > 1 and combined(k, group)
      is_changed = is_changed or is_whole ~= nil and is_whole ~= false
      -- Several reductions may meet, as a mean and a variance do.
      local totals = {}
      for n = is_whole and 0 or #group, 1, -1 do
        local is_scalar = group[n]:exists() and not group[n]:extents()[1]
        local total = is_scalar and group[n] or combined(k, { group[n] })
        is_changed = is_changed or total ~= nil
        for place, other in ipairs(total and totals or {}) do
          local both = combined(k, { total, other })
          if both then
            totals[place], total = both, nil
            break
          end
        end
        totals[#totals + 1] = total
      end
    end
  end
  return is_changed
end

---A subscript's value where each counter is 0 and each size is large.
---@param index Expression
---@return number
local function offset(index)
  local parts = index.parts
  if not index.op or index.op == "cast" or index.buffer then
    return tonumber(index.text) or (index.loops[1] and 0 or 1e4)
  end
  local a, b = offset(parts[1]), parts[2] and offset(parts[2])
  if index.op == "-" then return b and a - b or -a end
  return index.op == "+" and a + b or index.op == "*" and a * b or 0
end

---@class Recipe what updates an accumulator
---@field declaration Handle
---@field form string the same for accumulators that differ only in what they read
---@field shared number[] the offsets of the elements that all its lanes read
---@field own number[] and of the others

---@param update Handle
---@param loop Handle the loop that it accumulates over
---@param definitions table<string, Expression> of the scalars before it
---@return Recipe?
local function recipe_of(update, loop, definitions)
  local target, value = update:sides()
  local declaration = code.declaration(loop, target.buffer)
  if not declaration then return nil end
  local recipe, words = { declaration = declaration, shared = {}, own = {} }, {}
  local lanes = target.parts and target.parts[#target.parts].loops[1]
  local function visit(part)
    if #words > 400 then return end
    if definitions[part.text] then return visit(definitions[part.text]) end
    local is_self = part.buffer == target.buffer
    words[#words + 1] = is_self and "self" or part.buffer or part.op or part.text
    if part.buffer and not is_self and part.parts then
      local place = 0
      for _, index in ipairs(part.parts) do place = place * 1e4 + offset(index) end
      local is_own = not lanes
      for _, other in ipairs(part.loops) do is_own = is_own or other == lanes end
      table.insert(is_own and recipe.own or recipe.shared, place)
    elseif not part.buffer then
      for _, inner in ipairs(part.parts or {}) do visit(inner) end
    end
  end
  visit(value)
  recipe.form = ("%s %s"):format(table.concat(declaration:extents(), " "), table.concat(words, " "))
  return recipe
end

---@param a Recipe
---@param b Recipe
---@return boolean
local function reads_earlier(a, b)
  for _, kind in ipairs({ "shared", "own" }) do
    for n, place in ipairs(a[kind]) do
      if place ~= b[kind][n] then return place < (b[kind][n] or place) end
    end
  end
  return false
end

---How many of the first accumulators read elements that follow each other.
---@param family Recipe[]
---@return integer
local function row_length(family)
  local size = 1
  for _, extent in ipairs(family[1].declaration:extents()) do
    size = size * (tonumber(extent) or 1)
  end
  local function moves_on(a, b)
    for n, place in ipairs(a.shared) do
      if place ~= b.shared[n] then return false end
    end
    for n, place in ipairs(a.own) do
      if math.abs((b.own[n] or place) - place) > 4 * size then return false end
      if place > (b.own[n] or place) then return false end
    end
    return true
  end
  local length = 1
  while family[length + 1] and moves_on(family[length], family[length + 1]) do
    length = length + 1
  end
  return #family % length == 0 and length or 1
end

---The accumulators that a loop updates in the same way, for each such way.
---@param loop Handle
---@return Recipe[][]
local function families(loop)
  local found, by_form, seen, definitions = {}, {}, {}, {}
  for _, assignment in ipairs(code.within(loop:body(), "assignment")) do
    local target, value = assignment:sides()
    local recipe = not seen[target.buffer] and is_update(assignment)
      and recipe_of(assignment, loop, definitions)
    if recipe then
      if not by_form[recipe.form] then
        by_form[recipe.form] = {}
        found[#found + 1] = by_form[recipe.form]
      end
      table.insert(by_form[recipe.form], recipe)
      seen[target.buffer] = true
    elseif not target.parts and not is_update(assignment) then
      definitions[target.text] = value
    end
  end
  return found
end

---Makes one array of the accumulators that differ only in what they read, if the loop then rolls.
---@param k Kernel
---@return boolean is_changed
function accumulators.stack(k)
  local is_changed, all = false, code.statements(k, "loop")
  for _, loop in ipairs(all) do
    local is_fixed = loop:exists() and not code.is_straight(loop)
    for _, statement in ipairs(is_fixed and loop:body() or {}) do
      is_fixed = is_fixed and code.is_fixed(statement)
    end
    for _, family in ipairs(is_fixed and families(loop) or {}) do
      table.sort(family, reads_earlier)
      local arguments = {}
      for n, recipe in ipairs(family) do arguments[n] = recipe.declaration end
      local length = row_length(family)
      local is_column = length == 1 and not family[1].declaration:extents()[1]
      arguments[#family + 1] = { rows = is_column and 1 or #family // length }
      is_changed = #family > 1 and k:try(function()
        k:stack(table.unpack(arguments))
        local body = loop:body()
        k:reroll(body[1], { through = body[#body] })
      end) or is_changed
    end
  end
  return is_changed
end

return accumulators
