local nest = require("loopwright.nest")

local CACHE_LINE_BITS = 512
local MOST_PLANES, MOST_REQUESTS = 4, 12

---The subscripts before the last of an element, once for each iteration of a short loop in `rows`.
---@param element Expression
---@param outside table<Handle, true> the loop over rows and those around it
---@return string[]
local function rows_of(element, outside)
  local leading, inner = {}, {}
  for d = 1, #element.parts - 1 do
    leading[d] = element.parts[d].text
    if leading[d]:find("[", 1, true) then return {} end
    for _, loop in ipairs(element.parts[d].loops) do inner[loop] = not outside[loop] or nil end
  end
  local texts = { table.concat(leading, ", ") }
  for loop in pairs(inner) do
    local first, beyond = loop:bounds()
    local is_short = math.type(first) == "integer" and math.type(beyond) == "integer"
      and #texts * (beyond - first) <= MOST_PLANES
    if not is_short then return {} end
    local each = {}
    for _, text in ipairs(texts) do
      for value = first, beyond - 1 do
        each[#each + 1] = text:gsub("%f[%w_]" .. loop:name() .. "%f[^%w_]", value)
      end
    end
    texts = each
  end
  return texts
end

---While a loop over columns computes, asks for the next row of each of the caller's arrays that
---the loop around it goes down. Use it after `vectorize`, on the stage with the most arithmetic.
---@param k Kernel
---@param name Name the loop over columns, which counts from 0
---@param step integer columns in each of its iterations
---@return integer requests
return function(k, name, step)
  if math.type(step) ~= "integer" or step < 1 then
    error('prefetch_rows needs the columns in an iteration: k:prefetch_rows("xo", 16)')
  end
  local columns, outside, rows = k:loop(name), {}, nil
  local around = columns:parent()
  while around do
    rows = rows or (around:kind() == "loop" and around or nil)
    outside[around], around = true, around:parent()
  end
  if not rows then columns:refuse("prefetch rows", "it is in no other loop") end

  local requests, asked, first = 0, {}, columns:body()[1]
  for _, elements in ipairs({ rows:reads(), rows:writes() }) do
    for _, element in ipairs(elements) do
      local row = element.parts and element.parts[#element.parts - 1]
      local is_streamed = row and nest.varies(row, rows)
        and not k:exists(element.buffer)
      for _, leading in ipairs(is_streamed and rows_of(element, outside) or {}) do
        local key = element.buffer .. leading
        local line = CACHE_LINE_BITS // (tonumber(element.type:match("%d+")) or 8)
        for offset = 0, asked[key] and -1 or step - 1, line do
          local place = ("%s + 1, %d * %s + %d"):format(leading, step, columns:name(), offset)
          if requests < MOST_REQUESTS then
            k:prefetch(first, element.buffer, place, { locality = 2 })
            requests = requests + 1
          end
        end
        asked[key] = true
      end
    end
  end
  return requests
end
