-- How to draw the arguments of each primitive and library operator. A primitive with no entry gets
-- arguments that suit the kinds in its descriptor.

local dice = require("dice")
local Outline = require("outline")
local chance, maybe, pick = dice.chance, dice.maybe, dice.pick

---Each gives a call's arguments, or nothing. A node stands for its handle.
---@type table<string, fun(): ...>
local moves = {}
local k, now, helper

local function factor() return pick({ 2, 2, 3, 4, 4, 5, 8, 1 }) end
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
  local forms = { "@ > 2", "@ <= 4", "@ % 2 == 0", "@ == 3", "@ < m", "@ >= 8", "@ / 2 < n - 2" }
  return (pick(forms):gsub("@", name))
end

local function layout_map(rank)
  if rank == 0 then return "-> 0" end
  if rank == 1 then
    return "x -> " .. pick({
      "x / 2, x % 2", "x % 3, x / 3", "2 * x + 1", "31 - x", "x / 2", "x - 1", "x", "x % 2",
      "x % 3", "x % 4", "0", "x - i",
    })
  end
  local names = ("x, y, z, w, v"):sub(1, 3 * rank - 2)
  local forms = { "y, x", "x * 8 + y", "y / 4, x, y % 4", "x + y, y", "x + y", "x % 2, y", "y" }
  return names .. " -> " .. pick(forms) .. names:sub(5)
end

function moves.allow()
  if k:exists("top = _") then return "approximate" end
  local written = k:writes((any_loop() or now.nodes[1]).handle)[1]
  if written and written.type == "f64" then return "precision", maybe(30, "reassociate") end
  return pick({ "reassociate", "reassociate", "contract" }),
    maybe(50, pick({ "contract", "finite", "approximate", "nondeterministic" }))
end

function moves.assume()
  return pick({
    "n >= 4", "m >= 4", "n % 4 == 0", "m % 2 == 0", "n <= 8", "m <= 8", "n > 0 && m > 0", "n <= m",
  })
end

function moves.disjoint() return array(), array() end

function moves.range() return array(), pick({ -3, -3, -200, 0 }), pick({ 3, 3, 200 }) end

function moves.shape()
  if k:exists("a[key[_]] = _") and chance(70) then return "a", pick({ "8", "8", "m + 8" }) end
  local access = pick(k:reads((any_loop() or now.nodes[1]).handle))
  if not access then return end
  if (access.text:find("][", 1, true) ~= nil) == chance(5) then
    return access.buffer, pick({ "n", "m", "n + 2", "24" })
  end
  return access.buffer, pick({ "n", "n + 2", "20" }), pick({ "m", "m", "m", "ld" })
end

function moves.split()
  local tail = pick({ "guard", "guard", "cut", "cut", "perfect", "overlap", "blend" })
  return any_loop(), factor(), { tail = tail }
end

function moves.reorder()
  local outer = now:pick("loop", is_nest)
  local loops = outer and Outline.nest(outer) or {}
  if #loops < 2 then return outer and outer.body[1], outer end
  if #loops == 2 then return loops[2], loops[1] end
  return table.unpack(dice.shuffle(loops), 1, math.random(2, math.min(#loops, 4)))
end

function moves.fission()
  return now:pick(nil, function(node)
    return node.next and node.parent and node.kind ~= "declaration"
  end)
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

function moves.fuse_online()
  local first, second = moves.join()
  if second and k:exists("top = _") then return first, second, "top" end
end

function moves.online_softmax()
  local first, second = moves.join()
  if second and k:exists("top = _") then return "top", { first.handle, second.handle }, factor() end
end

function moves.screen()
  return now:pick("loop", function(node) return #node.body == 1 and node.body[1].kind == "if" end)
end

function moves.widen()
  return any_loop(), pick({ "_first", "_first - 2", "0" }), pick({ "_last + 3", "n", "m + 2", "8" })
end

function moves.absorb()
  local loop = now:pick("loop", function(node) return node.next end)
  return loop, { through = loop and loop.next and maybe(80, loop.next.handle) }
end

function moves.reroll()
  local function is_repeated(node) return node.next and node.next.kind == "assignment" end
  local first = now:pick("assignment", is_repeated)
  local last = first
  while last and last.next and chance(85) do last = last.next end
  return first, { through = last and last.handle }
end

function moves.stack()
  local first = now:pick("declaration")
  return first, now:pick("declaration", function(node)
    return node ~= first and node.parent == first.parent
  end)
end

function moves.combine()
  local first, second = moves.stack()
  if second then return first, second end
  return first
end

function moves.cut()
  return any_loop(), pick({ "2", "_first + 1", "_last", "_last - 1", "n / 2", "m", "i", "-1" })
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

function moves.unswitch()
  local function holds_loop(node) return #node.body == 1 and node.body[1].kind == "loop" end
  local outer = chance(30) and now:pick("if", holds_loop)
  if outer and holds_loop(outer) then return outer, { into = outer.body[1].handle } end
  return now:pick("if", function(node) return node.parent end)
end

function moves.fuse_ifs()
  local first = now:pick("if", function(node) return node.next and node.next.kind == "if" end)
  return first, first and first.next
end

function moves.recompute()
  local buffer = now:pick("declaration")
  return buffer, buffer and now:pick("loop", function(node)
    local function is_wanted(read) return read.buffer == buffer.name end
    return node.number > buffer.number + 2 and dice.pick_where(k:reads(node.handle), is_wanted)
  end)
end

moves.compute_at, moves.slide = moves.recompute, moves.recompute

function moves.store_at()
  local function precedes_loop(node) return node.next and node.next.kind == "loop" end
  local buffer = now:pick("declaration", precedes_loop)
  return buffer, buffer and buffer.next
end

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
  local written = k:writes(loop.handle)[1]
  local options = pick({ {}, {}, { fill = pick({ 0, 1 }) }, { keep = written and written.buffer } })
  if chance(20) then
    options.to = "multiple"
    return loop, factor(), options
  end
  return loop, (is_short(loop) or 4) + pick({ 0, 0, 0, 1, 2, -1 }), options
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
  local through = node.next and maybe(20, node.next.handle)
  return node, { through = through, out_of = maybe(30, outer.handle) }
end

function moves.bind()
  local node = now:pick(chance(85) and "assignment" or "if")
  if not node then return end
  local part = node.kind == "if" and k:condition(node.handle) or pick(k:parts(node.handle))
  if node.kind == "if" and part.parts and chance(70) then part = pick(part.parts) end
  if part and node.kind == "assignment" and chance(20) then
    return node, part.text, { into = k:writes(node.handle)[1].buffer }
  end
  local last = node.next and maybe(30, node.next.handle)
  return part and node, part and part.text, { last = last, fill = maybe(50, 0) }
end

function moves.stage()
  local node = now:pick(chance(80) and "loop" or nil)
  if not node then return end
  local layout = maybe(8, layout_map(math.random(2)))
  local options = { layout = layout, pad = maybe(5, { 1 }) }
  local access = chance(20) and pick(chance(30) and k:writes(node.handle) or k:reads(node.handle))
  if not access then return node, now:buffer(node), options end
  local loop = chance(40) and any_loop()
  if loop then options.along = loop.handle else options.only = access.text end
  return node, access.buffer, options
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
  return node, pick({ now:pick(), after.body[1] or after, after.next or after, node.parent })
end

function moves.set_memory()
  local vector = target.vectors.f32
  if vector and chance(25) then return now:pick("declaration", is_array), vector.memory end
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

function moves.remove() return chance(50) and now:pick() or moves.substitute() end

function moves.reuse()
  local first = now:pick("declaration")
  return first, now:pick("declaration", function(node)
    return node.number > first.number and #k:extents(node.handle) == #k:extents(first.handle)
  end)
end

function moves.unroll_buffer()
  local node = now:pick("declaration", function(other)
    return k:exists(other.name .. "[0] = _") or k:exists(other.name .. "[0][_] = _")
  end)
  return node, { dimension = maybe(20, math.random(2)) }
end

function moves.set_precision()
  local function is_integer(node) return k:text(node.handle):find("^[iu][136]") end
  if chance(30) then
    return now:pick("declaration", is_integer), pick({ "i8", "u8", "i16", "i32" })
  end
  local function is_double(node) return k:text(node.handle):find("^f64") end
  return now:pick("declaration", is_double), "f32"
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
  local update = chance(25) and k:find_all(name .. "[_] = _", { within = loop.handle })[1]
  local part = update and k:kind(update) == "assignment" and pick(k:parts(update))
  if part then return loop, name, { factor = part.text, around = around } end
  return loop, name, { count = maybe(60, factor()), around = around }
end

function moves.parallelize()
  local loop = any_loop()
  return loop, { atomic = maybe(25, accumulator(loop)), chunk = maybe(20, factor()) }
end

function moves.scatter_on_threads()
  local loop = any_loop()
  local name = accumulator(loop)
  if name then return loop, name, factor(), { run = factor() } end
end

function moves.if_to_select() return now:pick("if") end

-- Some of these are equal to `A @ B`, and some only nearly.
local REPLACEMENTS = {
  "B @ A", "B @ A", "A @ B", "-(-A @ -B)", "-(-A @ B)", "A + -B", "A @ B + 0", "(A @ B) * 1",
  "A @ B + B - B", "(A @ B) * 2 / 2", "T(i8(A)) @ B", "T(u16(A) @ u16(B))", "T(u32(A) @ u32(B))",
  "T(i64(A) @ i64(B))", "T(i16(A) @ i16(B))", "T(u8(A) @ u8(B))",
}

function moves.rewrite()
  local node = now:pick("assignment")
  local function is_binary(part) return part.op and #part.parts == 2 end
  local part = node and dice.pick_where(k:parts(node.handle), is_binary)
  if not part then return end
  local a, b = "(" .. part.parts[1].text .. ")", "(" .. part.parts[2].text .. ")"
  local words = { A = a, B = b, T = part.type, ["@"] = part.op }
  local forms = part.op:match("%a") and { "@(B, A)", "A < B ? A : B", "A < B ? B : A" }
  return node, part.text, (pick(forms or REPLACEMENTS):gsub("[ABT@]", words))
end

function moves.pack()
  local loop = any_loop()
  return loop, loop and now:buffer(loop), pick({ 2, 2, 4, 8 })
end

function moves.fold() return now:pick("declaration", is_array), pick({ 1, 2, 3, 4 }) end

moves.deinterleave = moves.pack

moves.share_subexpressions = any_loop

function moves.prefetch()
  local node = now:pick(nil, is_in_loop)
  if not node or not is_in_loop(node) then return end
  return node, now:buffer(node), pick({ "%s + 64", "%s - 9, n" }):format(node.parent.name)
end

function moves.prefetch_ahead()
  local loop = now:pick("loop", is_innermost)
  return loop, loop and now:buffer(loop), factor()
end

moves.peel_edges, moves.blas1 = any_loop, any_loop

function moves.outline() return any_loop(), "part" end

function moves.inline() return helper end

function moves.tile()
  local outer = now:pick("loop", is_nest)
  if not outer then return end
  return { outer.handle, (outer.body[1] or outer).handle }, { factor(), factor() }
end

function moves.vectorize() return now:pick("loop", chance(80) and is_innermost or nil) end

function moves.register_tile()
  local loop = now:pick("loop", function(node) return #Outline.nest(node) > 2 end)
  return loop, { { rows = 2, vectors = 1 } }
end

function moves.unroll_and_jam() return now:pick("loop", is_nest), pick({ 2, 3 }) end

return {
  moves = moves,
  by_kind = {
    loop = any_loop,
    statement = function() return now:pick() end,
    ["local"] = function() return now:pick("declaration") end,
    buffer = array,
    integer = factor,
    number = factor,
  },
  ---@param outline Outline what the next moves act on
  ---@param name string the kernel's
  look_at = function(outline, name) k, now, helper = outline.k, outline, "blend_" .. name end,
}
