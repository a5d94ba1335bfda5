-- How to draw the arguments of each primitive and library operator. A primitive with no entry gets
-- arguments that suit the kinds in its descriptor.

local dice = require("dice")
local Outline = require("outline")
local chance, pick = dice.chance, dice.pick

local k, now, helper
local weights = { first = {}, later = {} }

---@type table<string, fun(): ...> each gives a call's arguments, or nothing; a node stands for its handle
local moves = {}
-- How often each is drawn, where that is not 1.
local WEIGHTS = {
  split = 2, stage = 2, reorder = 2, fission = 1.5, fuse = 1.5, pack = 0.4, tile = 0.5,
  unroll_and_jam = 0.5, register_tile = 0.1, compute_at = 0.3, store_at = 0.5, slide = 0.5,
  reverse = 0.5, remove_loop = 0.3, shift = 0.3, skew = 0.5, interleave = 0.3, pipeline = 0.5,
  prefetch = 0.3, outline = 0.2, inline = 0.3,
}
-- These are drawn only before the first rewrite.
local FACTS = { allow = 7, assume = 2, disjoint = 2, range = 1.5, shape = 3 }
-- What a move is likely to have made possible.
local SEQUELS = {
  stage = { "pad", "layout", "move", "expand", "hoist", "fuse" },
  bind = { "expand", "hoist", "move", "substitute", "set_precision" },
  expand = { "fission", "layout", "move" },
  fission = { "fuse", "pad", "reorder" },
  split = { "reorder", "stage", "unroll" },
  cut = { "join", "swap", "fuse" },
  specialize = { "unswitch", "fission", "hoist" },
  add_loop = { "fuse", "hoist", "reorder" },
  unroll = { "unroll_buffer", "swap", "reuse", "remove" },
}

local function factor() return pick({ 2, 2, 3, 4, 4, 5, 8, 1 }) end
local function maybe(percent, value) return chance(percent) and value or nil end
local function any_loop() return now:pick("loop") end
local function is_nest(node) return #Outline.nest(node) > 1 end
local function is_in_loop(node) return node.parent and node.parent.kind == "loop" end
local function is_short(node) return select(2, k:extent(node.handle)) end
local function is_innermost(node)
  return not dice.pick_where(node.body, function(inner) return inner.kind == "loop" end)
end

local function array()
  local name = now:buffer(any_loop() or now.nodes[1])
  return name and #name == 1 and name or "a"
end

local function condition(node)
  local loop = pick(Outline.loops_around(node))
  local name = loop and chance(60) and loop.name or pick({ "n", "m" })
  return pick({ "%s > 2", "%s <= 4", "%s %% 2 == 0", "%s == 3", "%s < m", "%s >= 8", "%s / 2 < n - 2" }):format(name)
end

local function layout_map(rank)
  if rank == 0 then return "-> 0" end
  if rank == 1 then
    return pick({ "x -> x / 2, x % 2", "x -> x % 3, x / 3", "x -> 2 * x + 1", "x -> 31 - x", "x -> x / 2", "x -> x - 1",
      "x -> x", "x -> x % 2", "x -> x % 3", "x -> x % 4", "x -> 0", "x -> x - i" })
  end
  local names = ("x, y, z, w, v"):sub(1, 3 * rank - 2)
  local others = names:sub(5)
  return names .. " -> " .. pick({ "y, x", "x * 8 + y", "y / 4, x, y % 4", "x + y, y", "x + y", "x % 2, y", "y" }) .. others
end

function moves.allow()
  local written = k:writes((any_loop() or now.nodes[1]).handle)[1]
  if written and written.type == "f64" then return "precision", maybe(30, "reassociate") end
  return pick({ "reassociate", "reassociate", "contract" }), maybe(30, "contract")
end

function moves.assume()
  return pick({ "n >= 4", "m >= 4", "n % 4 == 0", "m % 2 == 0", "n <= 8", "m <= 8", "n > 0 && m > 0", "n <= m" })
end

function moves.disjoint() return array(), array() end

function moves.range() return array(), pick({ -3, -3, -200, 0 }), pick({ 3, 3, 200 }) end

function moves.shape()
  return array(), table.unpack(pick({ { "n" }, { "m" }, { "n", "m" }, { "n", "ld" }, { "n + 2" }, { "400" }, { "20", "m" } }))
end

function moves.split()
  return any_loop(), factor(), { tail = pick({ "guard", "guard", "cut", "cut", "perfect", "overlap" }) }
end

function moves.reorder()
  local outer = now:pick("loop", is_nest)
  local loops = outer and Outline.nest(outer) or {}
  if #loops < 2 then return outer and outer.body[1], outer end
  if #loops == 2 then return loops[2], loops[1] end
  return table.unpack(dice.shuffle(loops), 1, math.random(2, math.min(#loops, 4)))
end

function moves.fission()
  return now:pick(nil, function(node) return node.next and node.parent and node.kind ~= "declaration" end)
end

function moves.join()
  local first = now:pick("loop", function(node) return node.next and node.next.kind == "loop" end)
  return first, first and first.next
end

function moves.fuse()
  local first, second = moves.join()
  return first, second, {
    shift = maybe(25, pick({ 1, 2, -1, "m" })), tail = maybe(30, pick({ "cut", "guard" })),
  }
end

function moves.cut()
  return any_loop(), pick({ "2", "_first + 1", "_last", "_last - 1", "n / 2", "m", "i", "-1", "8" })
end

function moves.reindex()
  local loop = any_loop()
  local value = pick({
    "@ + 2", "@ - 3", "-@", "_first + _last - @", "@ - i", "@ + n", "@ % 2 * 2 + @ / 2",
    "@ % 2 * 4 + @ / 2", "(@ + 1) % 4", "2 * @",
  })
  return loop, loop and (value:gsub("@", loop.name))
end

function moves.collapse()
  local outer = now:pick("loop", is_nest)
  return outer, outer and outer.body[1]
end

function moves.add_loop() return now:pick(), pick({ "1", "2", "3", "n", "max(m, 1)" }) end

function moves.unswitch() return now:pick("if", function(node) return node.parent end) end

function moves.recompute()
  local buffer = now:pick("declaration")
  return buffer, buffer and now:pick("loop", function(node)
    return node.number > buffer.number + 2
      and dice.pick_where(k:reads(node.handle), function(read) return read.buffer == buffer.name end)
  end)
end

moves.compute_at, moves.store_at, moves.slide = moves.recompute, moves.recompute, moves.recompute
moves.reverse, moves.remove_loop = any_loop, any_loop

function moves.shift() return any_loop(), pick({ 1, -2, "-_first", "n" }) end

function moves.skew()
  local outer, inner = moves.collapse()
  return inner, outer, pick({ 1, 2, -1 })
end

function moves.interleave() return any_loop(), pick({ 2, 3 }) end

function moves.pipeline() return moves.fission(), pick({ 1, 2 }) end

function moves.unroll()
  if chance(15) then return any_loop(), { hint = factor() } end
  return now:pick("loop", is_short)
end

function moves.pad()
  local loop = now:pick("loop", function(node)
    local written = k:writes(node.handle)[1]
    return written and #written.buffer > 1 and is_short(node)
  end)
  if not loop then return end
  return loop, (is_short(loop) or 4) + pick({ 0, 0, 0, 1, 2, -1 }), { fill = maybe(50, pick({ 0, 1 })) }
end

function moves.specialize()
  local node = now:pick(chance(70) and "loop" or "assignment")
  if not node then return end
  return node, condition(node), maybe(20, condition(node))
end

function moves.hoist()
  local node = now:pick(nil, function(other)
    local loop = is_in_loop(other) and other.parent or pick(Outline.loops_around(other))
    return loop and other.kind ~= "declaration"
      and not k:text(other.handle):find("%f[%w]" .. loop.name .. "%f[%W]")
  end)
  if not node or not node.parent then return node end
  local outer = node.parent.parent or node.parent
  return node, { through = node.next and maybe(20, node.next.handle), out_of = maybe(30, outer.handle) }
end

function moves.bind()
  local node = now:pick("assignment")
  if not node then return end
  local part = pick(k:parts(node.handle))
  local last = node.next and maybe(30, node.next.handle)
  return node, part and part.text, { last = last, fill = maybe(50, 0) }
end

function moves.stage()
  local node = now:pick(chance(85) and "loop" or nil)
  if not node then return end
  return node, now:buffer(node), { layout = maybe(8, layout_map(math.random(2))), pad = maybe(5, { 1 }) }
end

local function is_array(node) return #k:extents(node.handle) > 0 end

function moves.layout()
  local node = now:pick("declaration", is_array)
  if not node then return end
  local shape = maybe(20, pick({ "8", "m", "n", "m + 2", "8, 2", "3, 8" }))
  return node, layout_map(#k:extents(node.handle)), { pad = maybe(10, { 1, 2 }), shape = shape }
end

function moves.expand() return now:pick("declaration", function(node) return node.parent end) end

function moves.move()
  local node = now:pick("declaration")
  if not node then return end
  local after = node.next or node
  return node, pick({ node.parent or after, after.body[1] or after, after.next or after, now:pick() })
end

function moves.set_memory()
  local vector = target.vectors.f32
  return chance(25) and vector and now:pick("declaration", is_array) or nil, vector and vector.memory
end

function moves.replace()
  local loop = chance(25) and now:pick("loop", is_innermost)
  local name = loop and pick(k:instructions(loop.handle))
  if name then return loop, name end
end

function moves.swap()
  local first = now:pick(nil, function(node) return node.next end)
  return first, first and first.next
end

function moves.substitute()
  return now:pick("assignment", function(node) return #k:writes(node.handle)[1].buffer > 1 end)
end

function moves.reuse()
  local first = now:pick("declaration")
  return first, now:pick("declaration", function(node)
    return node.number > first.number and #k:extents(node.handle) == #k:extents(first.handle)
  end)
end

function moves.unroll_buffer()
  local node = now:pick("declaration", function(other)
    return is_array(other) and k:exists(other.name .. "[0] = _")
  end)
  return node, { dimension = maybe(30, math.random(2)) }
end

function moves.set_precision()
  return now:pick("declaration", function(node) return k:text(node.handle):find("^f64") end), "f32"
end

local function accumulator(loop)
  local written = loop and pick(k:writes(loop.handle))
  return written and written.buffer
end

function moves.partial()
  local loop = any_loop()
  local name = accumulator(loop)
  if not name then return end
  local around = loop.parent and maybe(25, loop.parent.handle)
  return loop, name, { count = maybe(60, factor()), around = around }
end

function moves.parallelize()
  local loop = any_loop()
  return loop, { atomic = maybe(25, accumulator(loop)) }
end

function moves.if_to_select() return now:pick("if") end

-- Some of these are equal to `A @ B`, and some only nearly.
local REPLACEMENTS = {
  "B @ A", "B @ A", "A @ B", "-(-A @ -B)", "-(-A @ B)", "A + -B", "A @ B + 0",
  "(A @ B) * 1", "A @ B + B - B", "(A @ B) * 2 / 2", "T(i8(A)) @ B",
  "T(u16(A) @ u16(B))", "T(u32(A) @ u32(B))", "T(i64(A) @ i64(B))",
}

function moves.rewrite()
  local node = now:pick("assignment")
  local function is_binary(part) return part.op and #part.parts == 2 end
  local part = node and dice.pick_where(k:parts(node.handle), is_binary)
  if not part then return end
  local words = { ["@"] = part.op, T = part.type }
  words.A, words.B = ("(%s)"):format(part.parts[1].text), ("(%s)"):format(part.parts[2].text)
  local is_extreme = part.op:match("%a")
  local form = pick(is_extreme and { "@(B, A)", "A < B ? A : B", "A < B ? B : A" } or REPLACEMENTS)
  return node, part.text, (form:gsub("[ABT@]", words))
end

function moves.prefetch()
  local node = now:pick(nil, is_in_loop)
  if not node or not is_in_loop(node) then return end
  return node, now:buffer(node), pick({ "%s + 64", "%s - 9, n" }):format(node.parent.name)
end

function moves.outline() return any_loop(), "part" end

function moves.inline() return helper end

function moves.tile()
  local outer = now:pick("loop", is_nest)
  if not outer then return end
  return { outer.handle, (outer.body[1] or outer).handle }, { factor(), factor() }
end

function moves.pack()
  local loop = any_loop()
  return loop, loop and now:buffer(loop), pick({ 2, 4, 8 })
end

function moves.vectorize() return now:pick("loop", chance(80) and is_innermost or nil) end

function moves.register_tile()
  return now:pick("loop", function(node) return #Outline.nest(node) > 2 end), { 2 }, 1
end

function moves.unroll_and_jam() return now:pick("loop", is_nest), pick({ 2, 3 }) end

local BY_KIND = {
  loop = any_loop,
  statement = function() return now:pick() end,
  ["local"] = function() return now:pick("declaration") end,
  buffer = array,
  integer = factor,
  number = factor,
}

local function by_kinds(parameters)
  return function()
    local arguments, options = {}, {}
    for _, parameter in ipairs(parameters) do
      local value = BY_KIND[parameter.kind] and BY_KIND[parameter.kind]()
      if type(value) == "table" then value = value.handle end
      if parameter.is_option then
        options[parameter.name] = maybe(30, value)
      elseif value then
        arguments[#arguments + 1] = value
      else
        return
      end
    end
    arguments[#arguments + 1] = options
    return table.unpack(arguments)
  end
end

-- What the fuzzer calls.

function _G.open(name, registry)
  k = kernel(name)
  _G.k, helper = k, "blend_" .. name
  for primitive, parameters in pairs(registry) do moves[primitive] = moves[primitive] or by_kinds(parameters) end
  for move in pairs(moves) do
    table.move({ FACTS[move] or WEIGHTS[move] or 1, move }, 1, 2, #weights.first + 1, weights.first)
    if not FACTS[move] then table.move({ WEIGHTS[move] or 1, move }, 1, 2, #weights.later + 1, weights.later) end
  end
end

function _G.seed(seed) math.randomseed(seed, 2) end

---@param previous string the last accepted move, or ""
---@param has_changed boolean since the last draw
function _G.draw(previous, has_changed)
  if has_changed then now = Outline.of(k) end
  if #now.nodes == 0 then return end
  local name = dice.weighted((previous == "" or FACTS[previous]) and weights.first or weights.later)
  if SEQUELS[previous] and chance(35) then name = pick(SEQUELS[previous]) end
  local arguments = table.pack(moves[name]())
  if arguments[1] == nil then return end
  for n = 1, arguments.n do
    if type(arguments[n]) == "table" and arguments[n].handle then arguments[n] = arguments[n].handle end
  end
  return name, table.unpack(arguments, 1, arguments.n)
end

function _G.play(name, ...) k[name](k, ...) end
