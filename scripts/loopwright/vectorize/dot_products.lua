-- Sums of products of narrow integers, with instructions that multiply and add adjacent lanes. The
-- library's formulas are only proposals: `rewrite` proves them, for every value.

local Body = require("loopwright.vectorize.body")
local Selector = require("loopwright.vectorize.selection")
local formulas = require("loopwright.vectorize.formulas")
local narrow = require("loopwright.vectorize.narrow")
local nest = require("loopwright.nest")

local BITS = { i8 = 8, u8 = 8, i16 = 16, u16 = 16 }
local RING = { cast = true, ["+"] = true, ["-"] = true, ["*"] = true }
local TWINS = { i32 = "u32", u32 = "i32" }

---@class Dot an instruction that gives each lane the sum of `group` products
---@field formula Formula
---@field group integer
---@field factors integer[] the numbers of those two operands
---@field sum integer? that of the operand that it adds to, if it has one

---@param formula Formula
---@return Dot?
local function as_dot(formula)
  local dot, result = { formula = formula, factors = {} }, formula.result
  for n, operand in ipairs(formula.operands) do
    if BITS[operand.type] and operand.lanes > result.lanes then
      table.insert(dot.factors, n)
      dot.group = operand.lanes // result.lanes
    elseif operand.type == result.type and operand.lanes == result.lanes and not dot.sum then
      dot.sum = n
    else
      return nil
    end
  end
  local _, products = formula.text:gsub("%) %* ", "")
  return #dot.factors == 2 and products == dot.group and dot or nil
end

---Those that take the most products at once come first.
---@param k Kernel
---@param type string of the sum
---@return Dot[]
local function candidates(k, type)
  local dots = {}
  for _, result in ipairs({ type, TWINS[type] }) do
    for _, formula in ipairs(k:formulas(result)) do dots[#dots + 1] = as_dot(formula) end
  end
  local function worth(dot) return dot.group * dot.formula.result.lanes + (dot.sum and 0.5 or 0) end
  table.sort(dots, function(a, b)
    if worth(a) ~= worth(b) then return worth(a) > worth(b) end
    if a.formula.cost ~= b.formula.cost then return a.formula.cost < b.formula.cost end
    return a.formula.name < b.formula.name
  end)
  return dots
end

---@param expression Expression
---@return Expression
local function unconverted(expression)
  while expression.op == "cast" and TWINS[expression.type] and TWINS[expression.parts[1].type] do
    expression = expression.parts[1]
  end
  return expression
end

---The product in `sum += a * b`, where `a` and `b` are made of narrow elements.
---@param assignment Handle
---@return Expression?
local function summed_product(assignment)
  if assignment:kind() ~= "assignment" then return nil end
  local sum, value = assignment:sides()
  value = unconverted(value)
  if not TWINS[sum.type] or value.op ~= "+" then return nil end
  local a, b = unconverted(value.parts[1]), unconverted(value.parts[2])
  local product = a.text == sum.text and b or b.text == sum.text and a or nil
  local function is_narrow(part)
    if not part.op then return BITS[part.type] ~= nil or tonumber(part.text) ~= nil end
    for _, inner in ipairs(part.parts) do
      if not is_narrow(inner) then return false end
    end
    return RING[part.op] and (BITS[part.type] or TWINS[part.type]) ~= nil
  end
  local is_product = product and product.op == "*" and product.parts[1].op and product.parts[2].op
  return is_product and is_narrow(product) and product or nil
end

---Computes the two factors of an update into rows of the instruction's own types.
---@param k Kernel
---@param update Handle
---@param dot Dot
---@return string[] rows their names, in the order of `dot.factors`
local function load_factors(k, update, dot)
  local product, texts = summed_product(update), {}
  local function restate(first)
    for n, operand in ipairs(dot.factors) do
      local factor = product.parts[(n + first) % 2 + 1]
      texts[n] = ("%s(%s)"):format(dot.formula.operands[operand].type, factor.text)
    end
    local restated = ("%s(i32(%s) * i32(%s))"):format(product.type, texts[1], texts[2])
    k:rewrite(update, product.text, restated)
  end
  if not k:try(restate, 1) then restate(2) end
  local rows = { "left", texts[1] == texts[2] and "left" or "right" }
  for n = 1, rows[1] == rows[2] and 1 or 2 do
    local _, definition = k:bind(update, texts[n], { name = rows[n] })
    local _, factor = definition:sides()
    k:rewrite(definition, "_", narrow.spelled(factor, factor.type, BITS[factor.type], "i"))
  end
  return rows
end

---Makes one update of a loop's, each of which adds a product.
---@param k Kernel
---@param group Handle
---@return Handle update
local function join_updates(k, group)
  local lanes = group:parent()
  k:unroll(group)
  local updates = lanes:body()
  for n = 1, #updates - 1 do
    local _, definition = k:bind(updates[n], "_", { name = "so_far" })
    k:substitute(updates[n])
    k:substitute(definition)
  end
  return updates[#updates]
end

---Replaces `for lane { sum[lane] += products }` by the instruction, and an addition if it has none.
---@param selector Selector
---@param update Handle
---@param dot Dot
---@param rows string[]
local function issue(selector, update, dot, rows)
  local k, lanes, type = selector.k, update:parent(), dot.formula.result.type
  local sum = update:sides()
  local old = sum.type == type and sum.text or ("%s(%s)"):format(type, sum.text)
  local function formula_on(addend)
    return formulas.filled(dot.formula, function(operand, subscript)
      if operand == dot.sum then return addend end
      local own = subscript:gsub("[%a_][%w_]*", lanes:name())
      return ("%s[%s]"):format(rows[operand == dot.factors[1] and 1 or 2], own)
    end)
  end
  local text = formula_on(old)
  local value = dot.sum and text or ("u32(%s) + u32(%s)"):format(sum.text, text)
  k:rewrite(update, "_", ("%s(%s)"):format(sum.type, value))

  local function compute(part, name)
    local declaration, definition = k:bind(update, part, { name = name })
    selector:spread(declaration)
    return (k:fission(definition))
  end
  local conversion = dot.sum and old ~= sum.text and compute(old, "addend")
  if conversion then text = formula_on(("addend[%s]"):format(lanes:name())) end
  return conversion, compute(text, "products")
end

---Loads the factors of a loop over one register of products, and groups the products by lane.
---@param wide Selector at the lanes of the factors
---@param loop Handle
---@param dot Dot
---@return Handle lanes
---@return Handle group
---@return string[] rows as from `load_factors`
---@return Handle[][] loads the instructions that fill each
local function group_products(wide, loop, dot)
  local k = wide.k
  local rows = load_factors(k, loop:body()[1], dot)
  local pieces = nest.sink(k, loop, function(declaration) wide:spread(declaration) end)
  local products = table.remove(pieces)
  local loads = {}
  for n, factor in ipairs(pieces) do loads[n] = wide:one_vector(factor) end
  local lanes, group = k:split(products, dot.group, { tail = "perfect", outer = "lane" })
  return lanes, group, rows, loads
end

---@param k Kernel
---@param loop Handle
---@param dot Dot
---@param goal string
---@param vectors integer in each iteration, each with sums of its own
---@return Handle? rest
local function apply(k, loop, dot, goal, vectors)
  local lanes = dot.formula.result.lanes
  local wide, selector = Selector.at(k, lanes * dot.group, goal), Selector.at(k, lanes, goal)
  local blocks, block, rest = k:split(loop, vectors * wide.lanes, { tail = "cut" })
  if not block then rest:refuse(goal, "it is shorter than a vector") end
  if vectors > 1 then
    local parts, sums = k:split(block, wide.lanes, { tail = "perfect" }), {}
    for n, sum in ipairs(nest.totals(blocks)) do
      sums[n] = { k:partial(parts, sum.buffer, { around = blocks, name = nest.stem(sum) .. "s" }) }
    end
    k:unroll(parts)
    for _, sum in ipairs(sums) do
      local partials, start, merge = table.unpack(sum)
      k:unroll(start)
      k:unroll(merge:kind() == "loop" and merge or merge:parent())
      k:unroll_buffer(partials)
    end
  end
  local pieces = {}
  for _, vector in ipairs(blocks:body()) do
    local sunk = nest.sink(k, vector, error)
    table.move(sunk, 1, #sunk, #pieces + 1, pieces)
  end
  for _, piece in ipairs(pieces) do
    local sum = piece:body()[1]:sides()
    local products, group, rows = group_products(wide, piece, dot)
    local options = { around = blocks, name = nest.stem(sum) .. "_dots" }
    local partials, start, merge = k:partial(products, sum.buffer, options)
    local update = join_updates(k, group)
    local conversion, instruction = issue(selector, update, dot, rows)
    selector:hold_partials(partials, start, merge, sum)
    if conversion then selector:one_vector(conversion) end
    k:replace(instruction, dot.formula.name)
    selector:one_vector(update:parent())
  end
  if rest and not rest:has_loaded_extent() then nest.skip_if_empty(rest, rest) end
  return rest and rest:exists() and rest or nil
end

---Loads a tile's factors once for each row, or once for each vector of columns.
---@param k Kernel
---@param loads Handle[][]
---@param rows Handle
---@param vectors Handle the loop in `rows` that holds the loads
local function load_once(k, loads, rows, vectors)
  local function follows(load, loop) return nest.varies(load[1]:reads()[1], loop) end
  for _, load in ipairs(loads) do
    if not follows(load, vectors) then k:try(k.hoist, k, load[1], { through = load[#load] }) end
  end
  for _, load in ipairs(loads) do
    if load[1]:parent() ~= rows and not follows(load, rows) then
      k:try(function()
        local own = k:separate(load[1], { through = load[#load] })
        k:hoist(own)
        k:unroll(own)
      end)
    end
  end
end

---@param k Kernel
---@param depth Handle
---@param dot Dot
---@return Handle? rest
local function apply_across(k, depth, dot)
  local lanes, goal = dot.formula.result.lanes, "sum these products"
  local wide, selector = Selector.at(k, lanes * dot.group, goal), Selector.at(k, lanes, goal)
  local _, steps, rest = k:split(depth, dot.group, { tail = "cut" })
  if not steps then rest:refuse(goal, "there are too few") end
  local _, rows, columns = table.unpack(nest.loops(steps))
  k:reorder(rows, columns, steps)
  local _, vector = k:split(columns, lanes, { tail = "perfect" })
  local products = k:collapse(vector, steps, { name = "e" })
  local _, group, factors, loads = group_products(wide, products, dot)
  local update = join_updates(k, group)
  local conversion, instruction = issue(selector, update, dot, factors)
  if conversion then selector:one_vector(conversion) end
  k:replace(instruction, dot.formula.name)
  selector:one_vector(update:parent())
  load_once(k, loads, rows, columns)
  return rest
end

local dot_products = {}

---For `depth { rows { columns { sums += a * b } } }` with the sums in registers, takes several
---steps of the depth at once, if one factor has them side by side as `pack` leaves a `group`.
---@param k Kernel
---@param depth Handle
---@param lanes integer of a register of sums
---@return Handle? rest the loop over the steps that are still to do
function dot_products.across(k, depth, lanes)
  local columns = nest.loops(depth)[3]
  local update, group = columns:body()[1], nil
  if #columns:body() > 1 or not summed_product(update) then return depth end
  for _, read in ipairs(update:reads()) do
    local last = read.parts and read.parts[#read.parts]
    if last and nest.varies(last, columns) and nest.varies(last, depth) then
      group = tonumber(last.text:match("%% (%d+)"))
    end
  end
  for _, dot in ipairs(group and candidates(k, update:sides().type) or {}) do
    local rest
    local fits = dot.group == group and dot.formula.result.lanes == lanes
    if fits and k:try(function() rest = apply_across(k, depth, dot) end) then return rest end
  end
  return depth
end

---Does the whole vectors of a loop in which each statement is such a sum, if the target can.
---@param k Kernel
---@param loop Handle
---@param goal string
---@param vectors integer? in each iteration, each with sums of its own
---@return Handle? rest the loop over the iterations that are still to do
function dot_products.along(k, loop, goal, vectors)
  local body, sums, type = Body.of(loop), {}, nil
  for _, statement in ipairs(loop:body()) do
    local sum = summed_product(statement) and statement:sides()
    if not sum or body:varies(sum) or sums[sum.buffer] then return loop end
    sums[sum.buffer], type = true, sum.type
  end
  for _, dot in ipairs(candidates(k, type)) do
    local rest
    if k:try(function() rest = apply(k, loop, dot, goal, vectors or 1) end) then
      if not rest or not vectors then return rest end
      loop = rest
      break
    end
  end
  if not vectors then return loop end
  return dot_products.along(k, loop, goal)
end

return dot_products
