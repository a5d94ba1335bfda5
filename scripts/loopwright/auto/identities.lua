-- The identities of `approximate` that make a loop's arithmetic cheaper. The checker proves each.

local Body = require("loopwright.vectorize.body")

---@alias Identity fun(part: Expression, changing: table<string, true>): string?

---@type Identity
local function reciprocal(part, changing)
  local divisor = part.op == "/" and part.parts[2]
  if divisor and not divisor.parts and not divisor.loops[1] and not changing[divisor.text] then
    return ("(%s) * (1.0f / %s)"):format(part.parts[1].text, divisor.text)
  end
end

---@type Identity
local function logistic(part)
  for n = 1, part.op == "+" and 2 or 0 do
    local call, other = part.parts[n], part.parts[3 - n]
    if call.op == "tanh" and other.text == "1.0f" then
      return ("2.0f / (1.0f + exp(-2.0f * (%s)))"):format(call.parts[1].text)
    end
  end
end

local IDENTITIES = {
  { logistic, "An exponential costs less than the hyperbolic tangent." },
  { reciprocal, "One division serves the whole loop." },
}

---@param script Script
---@param loop Handle
return function(script, loop)
  local changing = {}
  for _, written in ipairs(loop:writes()) do changing[written.buffer] = true end
  for _, statement in ipairs(loop:body()) do
    for _, entry in ipairs(statement:kind() == "assignment" and IDENTITIES or {}) do
      local identity, reason = table.unpack(entry)
      local part = Body.find(select(2, statement:sides()), function(candidate)
        return candidate.type == "f32" and identity(candidate, changing) ~= nil
      end)
      script:try(function()
        if not part then script:give_up("it does not apply") end
        script:comment(reason)
        script:step({}, "rewrite", statement, part.text, identity(part, changing))
      end)
    end
  end
end
