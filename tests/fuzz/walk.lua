-- What the fuzzer calls to choose a move and to play it.

local dice = require("dice")
local Outline = require("outline")
local drawing = require("moves")
local chance, maybe, pick, moves = dice.chance, dice.maybe, dice.pick, drawing.moves

-- How often each is drawn, where that is not 1.
local WEIGHTS = {
  split = 2, stage = 2, reorder = 2, fission = 1.5, fuse = 1.5, pack = 0.4, tile = 0.5,
  unroll_and_jam = 0.5, register_tile = 0.1, compute_at = 0.3, store_at = 0.5, slide = 0.5,
  reverse = 0.5, remove_loop = 0.3, shift = 0.3, skew = 0.5, interleave = 0.3, pipeline = 0.5,
  fuse_ifs = 0.3, fold = 0.5, deinterleave = 0.2, share_subexpressions = 0.3, remove = 1.5,
  set_precision = 3, unroll_buffer = 4, collapse = 0.6, reuse = 1.5,
  rewrite = 1.5, prefetch = 0.4, outline = 0.3, inline = 0.8,
  prefetch_ahead = 0.7, scatter_on_threads = 0.3, peel_edges = 0.2, blas1 = 0.1, widen = 0.4,
  absorb = 0.5, reroll = 0.5, stack = 0.5,
  -- They need a GPU, and `./dev fuzz gpu` draws them.
  distribute = 0, insert = 0,
}
-- These are drawn only before the first rewrite.
local FACTS = { allow = 9, assume = 2.5, disjoint = 3, range = 2.5, shape = 3.5 }
-- What a move is likely to have made possible.
local SEQUELS = {
  stage = { "pad", "layout", "move", "expand", "hoist", "fuse", "unroll" },
  bind = { "expand", "hoist", "move", "substitute", "set_precision" },
  expand = { "fission", "layout", "move" },
  fission = { "fuse", "pad", "reorder" },
  split = { "reorder", "stage", "unroll" },
  cut = { "join", "join", "swap", "fuse", "absorb" },
  specialize = { "unswitch", "fission", "hoist" },
  add_loop = { "fuse", "hoist", "reorder" },
  substitute = { "rewrite", "remove" },
  partial = { "parallelize", "split", "vectorize", "combine" },
  shape = { "partial", "prefetch_ahead", "scatter_on_threads", "stage" },
  unroll = { "unroll_buffer", "unroll_buffer", "swap", "reuse", "remove", "reroll" },
}

local k, kernel_name, now
local weights = { first = {}, later = {} }

local function by_kinds(parameters)
  return function()
    local arguments, options = {}, {}
    for _, parameter in ipairs(parameters) do
      local value = drawing.by_kind[parameter.kind] and drawing.by_kind[parameter.kind]()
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

function _G.open(name, registry)
  k = kernel(name)
  _G.k, kernel_name = k, name
  for primitive, parameters in pairs(registry) do
    moves[primitive] = moves[primitive] or by_kinds(parameters)
  end
  for move in pairs(moves) do
    for _, list in ipairs({ weights.first, not FACTS[move] and weights.later or nil }) do
      table.move({ FACTS[move] or WEIGHTS[move] or 1, move }, 1, 2, #list + 1, list)
    end
  end
end

function _G.seed(seed) math.randomseed(seed, 2) end

---@param previous string the last accepted move, or ""
---@param has_changed boolean since the last draw
function _G.draw(previous, has_changed)
  if has_changed then now = Outline.of(k) end
  if #now.nodes == 0 then return end
  drawing.look_at(now, kernel_name)
  local name = dice.weighted((previous == "" or FACTS[previous]) and weights.first or weights.later)
  if SEQUELS[previous] and chance(35) then name = pick(SEQUELS[previous]) end
  if chance(40) and k:exists("top = _") then
    if previous == "" then name = "allow" end
    if FACTS[previous] then name = pick({ "fuse_online", "online_softmax" }) end
  end
  local arguments = table.pack(moves[name]())
  if arguments[1] == nil then return end
  for n = 1, arguments.n do
    if type(arguments[n]) == "table" then arguments[n] = arguments[n].handle or arguments[n] end
  end
  return name, table.unpack(arguments, 1, arguments.n)
end

function _G.play(name, ...)
  -- Outside `try`, a refusal starts a search for a remedy, which takes far longer than the move.
  if chance(1) then
    k[name](k, ...)
  else
    assert(k:try(k[name], k, ...))
  end
end
