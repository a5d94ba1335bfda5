-- Takes steps on the kernel and keeps them as lines, so that the script is just what was proved.

---@class Variable
---@field stem string
---@field is_unique boolean? no other loop had its counter when it was looked up

---@class Reference
---@field variable Variable
---@field index integer?
---@field is_plain boolean? the counter would do in its place

---@class Choice a number that `tune` may change
---@field value integer
---@field variable Variable?
---@field factor integer?

---@class Line one of a comment, a step, a look-up, a choice or plain text
---@field comment string?
---@field text string?
---@field indent integer? added to the depth from the next line on, or if negative from this one
---@field results Variable[]?
---@field method string?
---@field arguments any[]? with references for handles
---@field base Reference? where a look-up searches
---@field selector string?
---@field options integer[]?

---@class Script
---@field k Kernel
---@field lines Line[]
---@field references table<Handle, Reference>
---@field named [Handle, Reference?][] each change to `references`, with what it replaced
---@field vector_loops table<Handle, integer> the elements in an iteration of each
---@field row_loops table<Handle, Handle> for a nest whose stages advance together, that loop
---@field is_trial boolean nothing is kept, and lowering is left out
---@field with_choices boolean
---@field prefix string of the names of choices
---@field is_rival boolean these are the steps of a runner-up to the whole schedule
---@field forgiven number the effort that went into such a one
---@field choices integer
---@field steps integer taken so far, those undone included
local Script = {}
Script.__index = Script

local CHOICE = {}
local MOST_NAMESAKES = 500

---@param k Kernel
---@param with_choices boolean
---@return Script
function Script.new(k, with_choices)
  return setmetatable({
    k = k, lines = {}, references = {}, named = {}, is_trial = false, with_choices = with_choices,
    vector_loops = {}, row_loops = {}, prefix = "", choices = 0, steps = 0, is_rival = false,
    forgiven = 0,
  }, Script)
end

---@param line Line
function Script:add(line)
  if not self.is_trial then self.lines[#self.lines + 1] = line end
end

---@param format string
---@param ... any
function Script:comment(format, ...) self:add({ comment = format:format(...) }) end

---@param handle Handle
---@param reference Reference
function Script:bind(handle, reference)
  self.named[#self.named + 1] = { handle, self.references[handle] }
  self.references[handle] = reference
end

---@param loop Handle
---@return boolean
function Script:is_unique(loop)
  return select(2, pcall(self.k.loop, self.k, loop:name())) == loop
end

---Takes back the names that were given since there were so many.
---@param count integer
function Script:forget(count)
  while #self.named > count do
    local handle, earlier = table.unpack(table.remove(self.named))
    self.references[handle] = earlier
  end
end

---The name or pattern that now picks just this loop, local or assignment.
---@param handle Handle
---@param scope Handle? where to search, if not in the whole kernel
---@return string
function Script:selector(handle, scope)
  local written, within = handle:kind() == "assignment" and handle:sides(), scope or self.k
  local name = handle:name() or written.buffer .. (written.parts and "[_] = _" or " = _")
  for n = 0, MOST_NAMESAKES do
    local selector = n == 0 and name or ("%s#%d"):format(name, n)
    if select(2, pcall(within.find, within, selector)) == handle then return selector end
  end
  return handle:refuse("name this statement", "too many have its name")
end

---Makes sure that a loop or an assignment has a name which later steps cannot change.
---@param loop Handle
function Script:name(loop)
  if self.is_trial or self.references[loop] then return end
  local around = loop:parent()
  while around and not self.references[around] do around = around:parent() end
  local is_unique = loop:kind() == "loop" and self:is_unique(loop)
  local variable = { stem = loop:name() or "statement", is_unique = is_unique }
  local base = around and self.references[around]
  self:add({ results = { variable }, base = base, selector = self:selector(loop, around) })
  self:bind(loop, { variable = variable })
end

---@param value any
---@param for_line boolean
---@return any
function Script:argument(value, for_line)
  if getmetatable(value) == CHOICE then
    return for_line and value.variable and { variable = value.variable, factor = value.factor }
      or value.value * (value.factor or 1)
  elseif type(value) == "table" then
    local copy = {}
    for key, field in pairs(value) do copy[key] = self:argument(field, for_line) end
    return copy
  elseif type(value) ~= "userdata" or not for_line then
    return value
  end
  self:name(value)
  local reference = self.references[value]
  local is_plain = not self.with_choices and reference.variable.is_unique
    and reference.variable.stem == value:name() and self:is_unique(value)
  return { variable = reference.variable, index = reference.index, is_plain = is_plain }
end

---Takes a step, and gives its results.
---@param stems string[] what to call those; loops go by their counters where this has ""
---@param method string
---@param ... any
---@return any ...
function Script:step(stems, method, ...)
  local given = { ... }
  local line = not self.is_trial
    and { method = method, arguments = self:argument(given, true), results = {} }
  self.steps = self.steps + 1
  local results = table.pack(self.k[method](self.k, table.unpack(self:argument(given, false))))
  for n, stem in ipairs(line and stems or {}) do
    local result = results[n]
    local is_handle = type(result) == "userdata" and result:exists()
    local variable = { stem = stem == "" and is_handle and result:name() or stem }
    line.results[n] = variable
    if is_handle then self:bind(result, { variable = variable }) end
    for index, item in ipairs(type(result) == "table" and result or {}) do
      if type(item) == "userdata" then self:bind(item, { variable = variable, index = index }) end
    end
  end
  if line then self:add(line) end
  return table.unpack(results, 1, results.n)
end

---What the names of choices now begin with.
---@return string
function Script:scope() return (self.is_rival and "other." or "") .. self.prefix end

---@param stem string
---@param best integer
---@param others integer[]
---@return Choice
function Script:choice(stem, best, others)
  local choice = setmetatable({ value = best }, CHOICE)
  if not self.with_choices or self.is_trial then return choice end
  local options = { best }
  for _, other in ipairs(others) do
    if other ~= best then options[#options + 1] = other end
  end
  self.choices, choice.variable = self.choices + 1, { stem = stem }
  local name = ("%s.%s%d"):format(self:scope(), stem, self.choices)
  self:add({ results = { choice.variable }, selector = name, options = options })
  return choice
end

---@param choice Choice
---@param factor integer
---@return Choice
function Script.times(choice, factor)
  return setmetatable({ value = choice.value, variable = choice.variable, factor = factor }, CHOICE)
end

---Ends the attempt under way.
---@param reason string
function Script:give_up(reason)
  local k = self.k
  k:refuse(k:loops()[1] or k:find("_#1"), "go on", reason)
end

---Runs `action`. If it is refused, or an operator cannot cope with the nest, all is undone.
---@param action fun(): any
---@param undoes boolean? undo it in any case
---@return boolean is_accepted
---@return any result
---@return Line[] lines those that it added
function Script:try(action, undoes)
  local lines, named, is_accepted, result = #self.lines, #self.named, false, nil
  local is_kept = self.k:try(function()
    is_accepted, result = pcall(action)
    if undoes or not is_accepted then self:give_up("this is undone") end
  end)
  local added = table.move(self.lines, lines + 1, #self.lines, 1, {})
  if not is_kept then
    for n = #self.lines, lines + 1, -1 do self.lines[n] = nil end
    self:forget(named)
  end
  return is_accepted, result, added
end

---Finds out what `action` would give, and leaves no trace.
---@param action fun(): any
---@return boolean is_accepted
---@return any result
function Script:trial(action)
  local was_trial = self.is_trial
  self.is_trial = true
  local is_accepted, result = self:try(action, true)
  self.is_trial = was_trial
  return is_accepted, result
end

---Gives up unless a step would be accepted.
---@param method string
---@param ... any
function Script:require(method, ...)
  local arguments = { ... }
  if self:trial(function() self:step({}, method, table.unpack(arguments)) end) then return end
  self:give_up(("'%s' is refused"):format(method))
end

return Script
