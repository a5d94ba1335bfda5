-- Random kernels, as C++ with one statement or brace a line. The oracle knows `n`, `m` and `ld` as
-- sizes of at most 19, and `key` as holding 0 to 7. It skips inputs that make a kernel undefined.

local dice = require("dice")
local Writer = require("expressions")
local chance, pick, weighted = dice.chance, dice.pick, dice.weighted

local COUNTERS = { "i", "j", "l", "p", "q" }

local function extended(scope, field, ...)
  local inner = { counters = scope.counters, scalars = scope.scalars, elements = scope.elements }
  inner[field] = { table.unpack(scope[field]) }
  table.move({ ... }, 1, select("#", ...), #scope[field] + 1, inner[field])
  return inner
end

function Writer:line(format, ...)
  if format:sub(1, 1) == "}" then self.depth = self.depth - 1 end
  self.lines[#self.lines + 1] = ("  "):rep(self.depth) .. format:format(...)
  if format:sub(-1) == "{" then self.depth = self.depth + 1 end
end

function Writer:fresh(prefix)
  self.locals = self.locals + 1
  return prefix .. self.locals
end

---@return string[] range the first value and the one after the last
function Writer:range(scope)
  local outer = #scope.counters > 0 and pick(scope.counters).name
  local size = (#scope.counters == 1 or chance(25)) and "m" or "n"
  local coupled, wild = outer and 1 or 0, self.is_plain and 0.25 or 1
  local range = weighted({
    12, { "0", size }, 1.5, { "1", size }, 1, { "0", size .. " - 1" },
    3, { "0", pick({ "2", "3", "4", "4", "6", "8", "8" }) }, 0.4, { "2", "5" },
    1, { "0", "std::min<#>(" .. size .. ", " .. pick({ 3, 4, 8 }) .. ")" },
    0.4 * wild, { "-2", size }, 0.4 * wild, { "n / 2", "m" }, 0.3 * wild, { "m", "n + m" },
    coupled, { "0", "@" }, coupled, { "@", size }, coupled * 0.7, { "0", "@ + 1" },
    coupled * wild * 0.5, { "@", "@ + 3" }, coupled * wild * 0.4, { "0", "2 * @" },
    coupled * wild * 0.4, { "2 * @", "m" },
    coupled * wild, { "std::max<#>(@, 2) - 2", "std::min<#>(m, @ + 3)" },
    coupled * wild * 0.5, { "0", "key[@]" }, 0.3 * wild, { "key[0]", "key[1]" },
  })
  if range[2]:find("key") then self:use("key") end
  local holes = { ["#"] = self.index, ["@"] = outer or nil }
  return { (range[1]:gsub("[#@]", holes)), (range[2]:gsub("[#@]", holes)) }
end

---@param fill fun(scope: Scope, counter: string)
function Writer:loop(scope, range, fill, is_upward)
  local i, first, last = COUNTERS[#scope.counters + 1], range[1], range[2]
  local step = is_upward and "up" or weighted({ 30, "up", 1, "down", 1, "by two" })
  if step == "down" and not self.index:find("unsigned") then
    self:line("for (%s %s = %s - 1; %s >= %s; --%s) {", self.index, i, last, i, first, i)
  else
    local increment = step == "by two" and i .. " += 2" or "++" .. i
    self:line("for (%s %s = %s; %s < %s; %s) {", self.index, i, first, i, last, increment)
  end
  local is_column = first:find("^[01s]") and (last == "m" or last == "m - 1" or last:find("%(m, "))
  fill(extended(scope, "counters", { name = i, is_column = is_column and true }), i)
  self:line("}")
end

function Writer:update(scope, place)
  local value = self:value(scope, pick({ 0, 1, 1, 2 }))
  local bits = self:is_float() and 0 or 1
  local operator = weighted({
    10, "+", 1, "-", 1, "*", 1, "min", 1, "max", 1, "if", bits, "^", bits, "|", bits, "&",
  })
  if operator == "if" then
    return self:line("if (%s %s %s) %s = %s;", value, pick({ "<", ">", ">=" }), place, place, value)
  end
  if #operator == 1 then return self:line("%s %s= %s;", place, operator, value) end
  self:line("%s = std::%s<%s>(%s, %s);", place, operator, self.type, place, value)
end

function Writer:store(scope)
  local place = self:element(scope, chance(60) and "a" or "b")
  if chance(35) then return self:update(scope, place) end
  self:line("%s = %s;", place, self:value(scope, pick({ 0, 1, 1, 2, 2 })))
end

-- Each of these writes some statements, and returns the scope after them if it has grown.
local patterns = {}

function patterns:store(scope) self:store(scope) end

function patterns:invariant(scope)
  local outside = extended(scope, "counters")
  outside.counters[#outside.counters], outside.scalars, outside.elements = nil, {}, {}
  if chance(40) then return self:store(outside) end
  local name = self:fresh("v")
  self:line("%s %s = %s;", self.type, name, self:value(outside, 1))
  self:store(extended(scope, "scalars", name, name))
end

function patterns:scalar(scope)
  local name = self:fresh("v")
  self:line("%s %s = %s;", self.type, name, self:value(scope, 1))
  scope = extended(scope, "scalars", name)
  if chance(80) then self:store(scope) end
  return scope
end

function patterns:scalar_update(scope)
  if chance(50) then return self:update(scope, pick(scope.scalars)) end
  self:line("%s = %s;", pick(scope.scalars), self:value(scope, 1))
end

function patterns:branch(scope)
  self:line("if (%s) {", self:condition(scope))
  self:block(scope)
  if chance(35) then
    self:line("} else {")
    self:block(scope)
  end
  self:line("}")
end

function patterns:nest(scope)
  self:loop(scope, self:range(scope), function(inner)
    if #inner.counters < 3 and chance(#inner.counters == 1 and 50 or 20) then
      return patterns.nest(self, inner)
    end
    self:block(inner)
  end)
end

function patterns:neighbours(scope)
  local range = self:range(scope)
  for _ = 1, 2 do
    self:loop(scope, range, function(inner) self:block(inner) end)
    if chance(20) then range = self:range(scope) end
  end
end

function patterns:reduction(scope)
  local name = self:fresh("sum")
  self:line("%s %s = %s;", self.type, name, self:literal())
  local function accumulate(inner)
    if #inner.counters < 3 and chance(25) then
      return self:loop(inner, self:range(inner), accumulate)
    end
    self:update(inner, name)
    if chance(15) then self:store(inner) end
  end
  self:loop(scope, self:range(scope), accumulate)
  self:line("%s = %s;", self:element(scope, pick({ "a", "b" })), name)
  return extended(scope, "scalars", name)
end

---A local array, filled by one loop and read by the next through a window.
function patterns:pipeline(scope)
  local name, window = self:fresh("t"), pick({ 0, 0, 0, 1, 2 })
  local last = pick({ "m", "n", "4", "8", "6", ("std::min<%s>(m, 8)"):format(self.index) })
  local is_matrix = #scope.counters < 2 and chance(25)
  local function rows(inner, fill)
    if not is_matrix then return fill(inner, "") end
    self:loop(inner, { "0", "3" }, function(innermost, j) fill(innermost, "[" .. j .. "]") end)
  end
  local length = (last:find("^[nm]") and 20 or 8) + window
  self:line("%s %s[%d]%s;", self.type, name, length, is_matrix and "[3]" or "")
  self:loop(scope, { "0", window > 0 and last .. " + " .. window or last }, function(inner, i)
    rows(inner, function(innermost, column)
      self:line("%s[%s]%s = %s;", name, i, column, self:value(innermost, 1))
    end)
  end, true)
  self:loop(scope, { "0", last }, function(inner, i)
    rows(inner, function(innermost, column)
      local near = ("%s[%s]%s"):format(name, i, column)
      local far = ("%s[%s + %d]%s"):format(name, i, window, column)
      if window == 0 then far = self:leaf(innermost) end
      if chance(20) then self:update(innermost, near) end
      self:line("%s = %s + %s;", self:element(innermost, pick({ "a", "b" })), near, far)
    end)
  end)
end

---A local array that carries values from one iteration to the next.
function patterns:history(scope)
  local name, distance = self:fresh("t"), pick({ 1, 1, 2 })
  self:line("%s %s[20];", self.type, name)
  self:loop(scope, { "0", pick({ "n", "m" }) }, function(inner, i)
    self:line("%s[%s] = %s;", name, i, self:value(inner, 1))
    self:line("if (%s >= %d) {", i, distance)
    local old, new = ("%s[%s - %d]"):format(name, i, distance), ("%s[%s]"):format(name, i)
    self:store(extended(inner, "elements", old, new))
    self:line("}")
  end, true)
end

---A local array of zeros, updated at any subscripts.
function patterns:table(scope)
  local name = self:fresh("t")
  self:line("%s %s[8] = {};", self.type, name)
  self:loop(scope, { "0", pick({ "n", "m" }) }, function(inner, i)
    local subscript = pick({ "%s %% 8", "%s %% 2", "%s / 3", "key[%s]", "1" }):format(i)
    if subscript:find("key") then self:use("key") end
    self:update(inner, ("%s[%s]"):format(name, subscript))
  end)
  self:loop(scope, { "0", pick({ "8", "4" }) }, function(inner, i)
    self:line("%s = %s[%s];", self:element(inner, "b"), name, i)
  end)
end

---A local array whose subscripts are all constants.
function patterns:pair(scope)
  local name = self:fresh("t")
  self:line("%s %s[2];", self.type, name)
  for element = 0, 1 do self:line("%s[%d] = %s;", name, element, self:value(scope, 1)) end
  self:store(extended(scope, "elements", name .. "[0]", name .. "[1]"))
end

---A loop that seldom does anything, as one that finds an extreme and its place.
function patterns:search(scope)
  local name = self:fresh("best")
  self:line("%s %s = %s;", self.type, name, self:literal())
  self:loop(scope, self:range(scope), function(inner)
    local value = self:value(inner, pick({ 0, 0, 1 }))
    self:line("if (%s %s %s) {", value, pick({ "<", ">", ">=", "!=" }), name)
    self:line("%s = %s;", name, value)
    self:store(inner)
    self:line("}")
  end)
  return extended(scope, "scalars", name)
end

---Updates at loaded subscripts, from loaded subscripts, perhaps in compressed rows.
function patterns:scatter(scope)
  self.layouts.a, self.layouts.c = "line", "line"
  local function fill(inner, i)
    local is_conditional = chance(25)
    if is_conditional then self:line("if (%s) {", self:condition(inner)) end
    local gathered = ("%s[key[%s]]"):format(self:use("c"), i)
    self:update(extended(inner, "elements", gathered, gathered),
      ("%s[%s[%s]]"):format(self:use("a"), self:use("key"), i))
    if is_conditional then self:line("}") end
  end
  if chance(50) then return self:loop(scope, self:range(scope), fill) end
  self:loop(scope, { "0", "n" }, function(rows, i)
    self:loop(rows, { ("key[%s]"):format(i), ("key[%s + 1]"):format(i) }, fill, true)
  end)
end

---A local array that is filled two elements at a time.
function patterns:bands(scope)
  local name, first = self:fresh("t"), pick({ 0, 0, 1 })
  self:line("%s %s[44];", self.type, name)
  self:loop(scope, { "0", "n + 1" }, function(inner, i)
    for offset = first, first + 1 do
      self:line("%s[2 * %s + %d] = %s;", name, i, offset, self:value(inner, 1))
    end
  end, true)
  self:loop(scope, { "0", pick({ "n", "2 * n" }) }, function(inner, i)
    local place = self:element(inner, "b")
    self:line("%s = %s[%s + %d] + %s[%s + 1];", place, name, i, first, name, i)
  end)
end

---A sum in two halves, as hand unrolling leaves it.
function patterns:halves(scope)
  local even, odd = self:fresh("sum"), self:fresh("sum")
  for _, name in ipairs({ even, odd }) do self:line("%s %s = 0;", self.type, name) end
  self:loop(scope, self:range(scope), function(inner)
    self:line("%s += %s;", even, self:value(inner, 1))
    if chance(20) then return self:update(inner, odd) end
    self:line("%s += %s;", odd, self:value(inner, 1))
  end)
  self:line("%s = %s %s %s;", self:element(scope, "b"), even, pick({ "+", "+", "+", "-" }), odd)
end

function patterns:softmax(scope)
  local range, score = { "0", pick({ "n", "m" }) }, nil
  self:line("%s top = -INFINITY;", self.type)
  self:line("%s total = 0;", self.type)
  self:loop(scope, range, function(inner)
    score = self:element(inner, "c")
    self:line("top = std::max(top, %s);", score)
  end, true)
  self:loop(scope, range, function(inner)
    self:line("total += std::exp(%s - top) * %s;", score, self:leaf(inner))
    if chance(20) then self:store(inner) end
  end, true)
  return extended(scope, "scalars", "total")
end

function patterns:product(scope)
  self.layouts.a, self.layouts.c, self.layouts.d = pick({ "m", "ld" }), "line", "line"
  self.uses.a, self.uses.c, self.uses.d = true, true, true
  local row = self:use(self.layouts.a)
  self:loop(scope, { "0", "n" }, function(rows)
    self:loop(rows, { "0", "m" }, function(columns)
      self:loop(columns, { "0", pick({ "3", "n" }) }, function()
        self:line("a[i * %s + j] += c[i * n + l] * d[l * m + j];", row)
      end)
    end)
  end)
end

function Writer:block(scope)
  local depth = #scope.counters
  for _ = 1, weighted({ 5, 1, 4, 2, 1, 3 }) do
    local room = #self.lines < 12 and 1 or 0
    local loops = room * (({ 1, 0.3 })[depth] or 0)
    local pattern = weighted({
      10, "store", 1.5, "invariant", 2.5 * room, "scalar", #scope.scalars, "scalar_update",
      (self.is_plain and 0.7 or 2.5) * room, "branch", 3 * loops, "nest", 1.5 * loops, "neighbours",
      2 * loops, "reduction", 1.5 * loops, "pipeline", 0.3 * loops, "history", 0.8 * room, "pair",
    })
    scope = patterns[pattern](self, scope) or scope
  end
end

function Writer:parameters()
  local restrict = (self.uses.key or chance(50)) and " __restrict" or ""
  local list = { self.index .. " n", self.index .. " m" }
  local function add(name, text)
    if self.uses[name] then list[#list + 1] = text end
  end
  add("ld", self.index .. " ld")
  add("s", self.type .. " s")
  for _, name in ipairs({ "a", "b", "c", "d" }) do
    local element = (name >= "c" and "const " or "") .. (name == "d" and self.other or self.type)
    local form = self.layouts[name] == "grid" and "%s (*%s %s)[20]" or "%s*%s %s"
    add(name, form:format(element, restrict, name))
  end
  add("key", "const int* __restrict key")
  return table.concat(list, ", ")
end

---@param seed integer
---@param name string
---@return string
function _G.draw_kernel(seed, name)
  math.randomseed(seed, 1)
  local element = weighted({
    9, "float", 5, "int", 2, "unsigned", 3.5, "double", 1, "unsigned char", 1, "short",
  })
  local writer = setmetatable({
    type = element,
    other = chance(88) and element or pick({ "unsigned char", "short", "int", "float" }),
    index = weighted({ 14, "int", 2, "long", 1, "unsigned", 1.5, "unsigned long" }),
    is_plain = chance(60),
    helper = "blend_" .. name,
    layouts = {}, uses = {}, lines = {}, depth = 1, locals = 0,
  }, Writer)
  if not writer:is_float() and writer.other == "float" then writer.other = "int" end
  -- Products that may wrap are slow to reason about.
  local flat = writer.index == "int" and 1 or 0.15
  for _, array in ipairs({ "a", "b", "c", "d" }) do
    writer.layouts[array] = weighted({ 5, "line", 2.5, "grid", 2.5 * flat, "m", flat, "ld" })
  end

  local scope = { counters = {}, scalars = {}, elements = {} }
  local pattern = weighted({
    10, "nest", 4, "neighbours", 3, "reduction", 4, "pipeline", 1.5, "history",
    1, "table", 1, "product", 1, "search", 2, "scatter", 1, "bands", 1, "halves",
    writer:is_float() and 2 or 0, "softmax",
  })
  scope = patterns[pattern](writer, scope) or scope
  if pattern ~= "product" and #writer.lines < 8 and chance(25) then patterns.nest(writer, scope) end
  local result = pick(scope.scalars)
  if result then writer:line("return %s;", result) end
  local helper = ("inline T %s(T x, T y) { if (x < y) return y; x += y; return x; }\n")
    :gsub("T", element):format(writer.helper)
  return (writer.uses[writer.helper] and helper or "") .. ("%s %s(%s) {\n%s\n}\n"):format(
    result and element or "void", name, writer:parameters(), table.concat(writer.lines, "\n"))
end
