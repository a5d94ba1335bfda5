---The longest expression that the loop's assignments repeat, and the statement of each occurrence.
---@param loop Handle
---@param tried table<string, boolean>
---@return string? text
---@return Handle[]? users
local function longest_repeated(loop, tried)
  local users, best = {}, nil
  for _, statement in ipairs(loop:body()) do
    for _, part in ipairs(statement:kind() == "assignment" and statement:parts() or {}) do
      local text = part.text
      users[text] = users[text] or {}
      table.insert(users[text], statement)
      if #users[text] > 1 and not tried[text] and #text > #(best or "") then best = text end
    end
  end
  return best, users[best]
end

---Computes once, into a local, each expression that the assignments directly in a loop repeat.
---An occurrence that could have another value, or that a condition guards, is left as it is.
---@param k Kernel
---@param loop Name
---@param options? { name: string? } the locals are this, or `common`, and a number
---@return Handle[] declarations
return function(k, loop, options)
  loop = k:loop(loop)
  local name = options and options.name or "common"
  local declarations, tried = {}, {}

  ---Binds as long a run of `users` from `first` as it can, and returns where the run ends.
  local function share(text, users, first)
    for last = #users, first + 1, -1 do
      local function bind()
        local how = { name = name .. (#declarations + 1), last = users[last] }
        declarations[#declarations + 1] = k:bind(users[first], text, how)
      end
      if users[last] ~= users[last + 1] and k:try(bind) then return last end
    end
    return first
  end

  for text, users in function() return longest_repeated(loop, tried) end do
    tried[text] = true
    local first = 1
    while first < #users do
      first = share(text, users, first) + 1
    end
  end
  return declarations
end
