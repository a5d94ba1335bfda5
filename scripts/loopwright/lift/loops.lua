-- Makes one loop of a loop over vectors, the loops over their lanes, and the tails.

local code = require("loopwright.lift.code")
local nest = require("loopwright.nest")

-- A tail is looked for among this many statements after its loop.
local LONGEST_TAIL = 24

local loops = {}

---Puts into the bounds and subscripts the sizes that were loaded into locals.
---@param k Kernel
function loops.resolve_bounds(k)
  local assignments = code.statements(k, "assignment")
  local function is_in_a_bound(name)
    for _, loop in ipairs(code.statements(k, "loop")) do
      if tostring(loop:extent()):find("%f[%w_]" .. name .. "%f[^%w_]") then return true end
    end
  end
  for n = #assignments, 1, -1 do
    local target, value = assignments[n]:sides()
    local is_derived = not target.parts and target.type:match("^[iu]") and not value.buffer
    if is_derived and not assignments[n]:parent() and is_in_a_bound(target.buffer) then
      k:try(k.substitute, k, assignments[n])
    end
  end
end

---Whether each iteration of `inner` has a partial result of its own, kept all through `outer`.
---@param outer Handle
---@param inner Handle
---@return boolean
local function has_partial_results(outer, inner)
  for _, written in ipairs(outer:writes()) do
    local is_partial = nest.varies(written, inner) and not nest.varies(written, outer)
    if is_partial and code.declaration(outer, written.buffer) then return true end
  end
  return false
end

---@param k Kernel
---@param tuning Tuning is told of each loop that stands for several
function loops.flatten(k, tuning)
  for _, outer in ipairs(code.statements(k, "loop")) do
    while outer:exists() do
      local body = outer:body()
      local inner = #body == 1 and body[1]:kind() == "loop" and body[1]
      local count = inner and inner:extent()
      if math.type(count) ~= "integer" or not inner:body()[1] then break end
      if has_partial_results(outer, inner) then break end
      local is_flat = k:try(code.collapse, k, outer, inner) or k:try(function()
        k:reverse(inner)
        code.collapse(k, outer, inner)
      end)
      if not is_flat then break end
      tuning.unrolled[outer] = (tuning.unrolled[outer] or 1) * count
    end
  end
end

---Cuts the last vector off each loop that masks all of them for its sake.
---@param k Kernel
function loops.peel_masked(k)
  for _, loop in ipairs(code.statements(k, "loop")) do
    local extent = loop:exists() and loop:bounds() == 0 and tostring(loop:extent()) or ""
    local size, spare, width = extent:match("^%((.*) %+ (%d+)%) / (%d+)$")
    if size and spare + 1 == tonumber(width) and code.within(loop:body(), "loop")[1] then
      local length = #loop:text():match("\n.*")
      k:try(function()
        k:cut(loop, ("(%s) / %s"):format(size, width))
        if #loop:text():match("\n.*") >= length then loop:refuse("peel it", "it has no mask") end
      end)
    end
  end
end

---Gives the loops over lanes that are left the name of those that `reroll` makes. As they have then
---changed, they are printed in place of their intrinsics.
---@param k Kernel
function loops.rename_lanes(k)
  for _, loop in ipairs(code.statements(k, "loop")) do
    if loop:exists() and loop:name() == "lane" then k:reindex(loop, "lane", { name = "l" }) end
  end
end

---Removes the tails that the facts leave nothing to do.
---@param k Kernel
function loops.remove_empty(k)
  for _, loop in ipairs(code.statements(k, "loop")) do
    if loop:exists() and select(2, loop:extent()) == 0 then k:try(k.remove, k, loop) end
  end
end

---Ends a loop where the condition around its whole body stops holding, as a mask's does.
---@param k Kernel
---@param loop Handle
local function drop_mask(k, loop)
  local body = loop:body()
  local test = #body == 1 and body[1]:kind() == "if" and body[1]:condition()
  local is_order = test and (test.op == "<" or test.op == ">")
  if not is_order or test.parts[1].type ~= "index" then return end
  local less = test.op == "<" and 1 or 2
  local limit = ("%s - (%s)"):format(test.parts[3 - less].text, test.parts[less].text)
  if not limit:find("^[%w_%s%-+*/%%(),]*$") or limit:find("%d%(") then return end
  k:try(function()
    local _, rest = k:cut(loop, (limit:gsub("%f[%w_]" .. loop:name() .. "%f[^%w_]", "0")))
    if rest then rest:refuse("end the loop there", "it has more to do") end
  end)
end

---@param k Kernel
---@param loop Handle
local function absorb_tail(k, loop)
  local following, is_after = {}, false
  for _, statement in ipairs(loop:siblings()) do
    local is_plain_return = statement:kind() == "return" and not statement:text():find("?", 1, true)
    if is_plain_return or #following == LONGEST_TAIL then break end
    if is_after and statement:kind() ~= "declaration" then table.insert(following, statement) end
    is_after = is_after or statement == loop
  end
  for n = #following, 1, -1 do
    if k:try(k.absorb, k, loop, { through = following[n] }) then return end
  end
  local bound = tostring(loop:extent())
  k:try(function()
    k:absorb(loop)
    if #tostring(loop:extent()) >= #bound then loop:refuse("shorten its bound", "it is short") end
  end)
end

---Takes away each `if` that only skips a loop which would not run.
---@param k Kernel
function loops.drop_entry_tests(k)
  local tests = code.statements(k, "if")
  for n = #tests, 1, -1 do
    local test = tests[n]
    local body = test:exists() and not test:otherwise()[1] and test:body() or {}
    local loop = #body == 1 and body[1]:kind() == "loop" and body[1]
    if loop and math.type((loop:extent())) ~= "integer" then
      k:try(function()
        k:unswitch(test, { into = loop })
        if test:exists() then test:refuse("drop it", "the loop needs it") end
      end)
    end
  end
end

---@param k Kernel
function loops.absorb_tails(k)
  for _, loop in ipairs(code.statements(k, "loop")) do
    if loop:exists() and tostring(loop:extent()):find("[/%%>]") then
      local is_simple = true
      for _, statement in ipairs(loop:body()) do
        is_simple = is_simple and (statement:kind() == "if" or code.is_fixed(statement))
      end
      if is_simple then
        absorb_tail(k, loop)
        drop_mask(k, loop)
      end
    end
  end
end

return loops
