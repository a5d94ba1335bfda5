local Body = require("loopwright.vectorize.body")

local IS_GREATER = { [">"] = true, [">="] = true, ["<"] = false, ["<="] = false }

---@param k Kernel
---@param assignment Handle
---@return boolean is_changed
local function from_choice(k, assignment)
  local destination, value = assignment:sides()
  if value.op ~= "?" then return false end
  local test, yes, no = table.unpack(value.parts)
  if IS_GREATER[test.op or ""] == nil then return false end
  local other = yes.text == destination.text and no or (no.text == destination.text and yes)
  if not other then return false end
  local picks_left = yes.text == test.parts[1].text
  local call = IS_GREATER[test.op] == picks_left and "max(%s, %s)" or "min(%s, %s)"
  -- For floats the order decides what a NaN or a zero gives, and at most one is proved.
  return k:try(k.rewrite, k, assignment, "_", call:format(destination.text, other.text))
    or k:try(k.rewrite, k, assignment, "_", call:format(other.text, destination.text))
end

---@param k Kernel
---@param branch Handle
---@return boolean is_changed
local function from_branch(k, branch)
  local body = branch:body()
  local is_lone = #body == 1 and body[1]:kind() == "assignment" and not branch:otherwise()[1]
  local test = branch:condition()
  local compares_memory = IS_GREATER[test.op or ""] ~= nil and Body.reads_memory(test)
  return is_lone and compares_memory and k:try(function()
    local flat = k:if_to_select(branch)[1]
    local op = flat:kind() == "assignment" and select(2, flat:sides()).op
    if op ~= "min" and op ~= "max" then flat:refuse("use min or max", "it is neither") end
  end)
end

---Turns each `m = m > e ? m : e` or `if (e > m) m = e` of a nest into `max` or `min`, where that is
---proved to be the same, so that other steps see a reduction.
---@param k Kernel
---@param name Name
---@return integer changed how many statements
return function(k, name)
  local body, changed = Body.of(k:loop(name)), 0
  for _, assignment in ipairs(body:statements("assignment")) do
    if assignment:exists() and from_choice(k, assignment) then changed = changed + 1 end
  end
  for _, branch in ipairs(body:statements("if")) do
    if branch:exists() and from_branch(k, branch) then changed = changed + 1 end
  end
  return changed
end
