-- Replaces the parts of Lua that differ from run to run, or that could outrun the step limit.

local raw_next, raw_pairs, raw_tostring = next, pairs, tostring
local raw_setmetatable, raw_randomseed = setmetatable, math.randomseed
local raw_rep, raw_move = string.rep, table.move

local MOST_MOVED = 1 << 24
local RANK = { boolean = 1, number = 2, string = 3, userdata = 4 }

---@param identify fun(value: any): Kernel?, integer? gives a handle's kernel and its age
return function(identify)
  ---@param key any
  ---@return number|string
  local function position(key)
    if type(key) == "boolean" then return key and 1 or 0 end
    if type(key) == "number" or type(key) == "string" then return key end
    return select(2, identify(key))
  end

  ---@param a any
  ---@param b any
  ---@return boolean
  local function precedes(a, b)
    if type(a) ~= type(b) then return RANK[type(a)] < RANK[type(b)] end
    return position(a) < position(b)
  end

  ---@param key any
  local function require_ordered(key)
    if not RANK[type(key)] or (type(key) == "userdata" and not identify(key)) then
      error("keys must be numbers, strings, booleans or handles to have a repeatable order")
    end
  end

  function _G.next(t, previous)
    local least
    for key in raw_next, t do
      require_ordered(key)
      local is_later = previous == nil or precedes(previous, key)
      if is_later and (least == nil or precedes(key, least)) then least = key end
    end
    if least == nil then return nil end
    return least, rawget(t, least)
  end

  function _G.pairs(t)
    local metatable = getmetatable(t)
    if type(metatable) == "table" and metatable.__pairs then return raw_pairs(t) end
    local keys, visited = {}, 0
    for key in raw_next, t do
      require_ordered(key)
      keys[#keys + 1] = key
    end
    table.sort(keys, precedes)
    return function()
      while visited < #keys do
        visited = visited + 1
        local value = rawget(t, keys[visited])
        if value ~= nil then return keys[visited], value end
      end
    end
  end

  function _G.tostring(value)
    local text = raw_tostring(value)
    return type(value) == "string" and text or (text:gsub("^(%a+): 0x%x+$", "%1"))
  end

  -- Finalizers and message handlers would run with the step limit off.
  function _G.setmetatable(t, metatable)
    local fields = type(metatable) == "table" and metatable or {}
    if rawget(fields, "__gc") ~= nil or rawget(fields, "__mode") ~= nil then
      error("scripts cannot use __gc or __mode")
    end
    return raw_setmetatable(t, metatable)
  end

  function _G.xpcall(body, handler, ...)
    local results = table.pack(pcall(body, ...))
    if results[1] then return table.unpack(results, 1, results.n) end
    return false, handler(results[2])
  end

  -- These two could loop for years inside Lua's library, where no instructions are counted.
  function _G.string.rep(text, count, separator)
    if text == "" and (separator or "") == "" then return "" end
    return raw_rep(text, count, separator)
  end

  function _G.table.move(source, first, last, ...)
    if (last + 0.0) - first > MOST_MOVED then error("too many elements to move") end
    return raw_move(source, first, last, ...)
  end

  _G.string.dump = nil
  _G.math.randomseed = function(seed, second) return raw_randomseed(seed or 0, second or 0) end
  raw_randomseed(0, 0)
end
