-- Random choices.

local dice = {}

---@param percent number
---@return boolean
function dice.chance(percent) return math.random() * 100 < percent end

---@generic T
---@param percent number
---@param value T
---@return T?
function dice.maybe(percent, value) return dice.chance(percent) and value or nil end

---@generic T
---@param items T[]
---@return T? item nil if there are none
function dice.pick(items) return #items > 0 and items[math.random(#items)] or nil end

---@param entries any[] a weight, its item, the next weight, and so on
---@return any
function dice.weighted(entries)
  local total = 0
  for n = 1, #entries, 2 do total = total + entries[n] end
  local left = math.random() * total
  for n = 1, #entries, 2 do
    left = left - entries[n]
    if left < 0 then return entries[n + 1] end
  end
  return entries[#entries]
end

---@generic T
---@param items T[]
---@param test fun(item: T): any
---@return T? item one that passes the test
function dice.pick_where(items, test)
  local passing = {}
  for _, item in ipairs(items) do
    if test(item) then passing[#passing + 1] = item end
  end
  return dice.pick(passing)
end

---@generic T
---@param items T[]
---@return T[] items in a random order
function dice.shuffle(items)
  for n = #items, 2, -1 do
    local other = math.random(n)
    items[n], items[other] = items[other], items[n]
  end
  return items
end

return dice
