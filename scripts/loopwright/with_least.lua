-- Finds the size of a window by trying.

local WIDEST_WINDOW = 64

---Takes a step with the least number from `first` on that is accepted. If none is, the refusal is
---that of the last.
---@param k Kernel
---@param first integer
---@param step fun(number: integer)
return function(k, first, step)
  for number = first, WIDEST_WINDOW - 1 do
    if k:try(step, number) then return end
  end
  step(WIDEST_WINDOW)
end
