-- Runs before every script: closes the sandbox, and gives kernels and handles their methods.

local engine = _G.core
_G.core = nil
require("loopwright.repeatable")(engine.identify)

local decisions = require("loopwright.choose")
_G.choose, _G.prefer = decisions.choose, decisions.prefer

---@class Kernel
local methods = engine.primitives
methods.tile = require("loopwright.tile")
methods.fold = require("loopwright.fold")
methods.deinterleave = require("loopwright.deinterleave")
methods.share_subexpressions = require("loopwright.share_subexpressions")
methods.pack = require("loopwright.pack")
methods.vectorize = require("loopwright.vectorize")
methods.register_tile = require("loopwright.register_tile")
methods.separate = require("loopwright.separate")
methods.online_softmax = require("loopwright.online_softmax")
methods.unroll_and_jam = require("loopwright.unroll_and_jam")
methods.vectorize_tile = require("loopwright.vectorize_tile")
methods.lift = require("loopwright.lift")
methods.retarget = require("loopwright.retarget").apply
methods.shift = require("loopwright.shift")
methods.reverse = require("loopwright.reverse")
methods.fuse_ifs = require("loopwright.fuse_ifs")
methods.skew = require("loopwright.skew")
methods.remove_loop = require("loopwright.remove_loop")
methods.interleave = require("loopwright.interleave")
methods.compute_at = require("loopwright.compute_at")
methods.store_at = require("loopwright.store_at")
methods.slide = require("loopwright.slide")
methods.fuse_stages = require("loopwright.fuse_stages")
methods.fuse_tiles = require("loopwright.fuse_tiles")
methods.peel_edges = require("loopwright.peel_edges")
methods.pipeline = require("loopwright.pipeline")
methods.tensorize = require("loopwright.tensorize")
methods.hoist_configuration = require("loopwright.hoist_configuration")
methods.time_tile = require("loopwright.time_tile")
methods.scatter_on_threads = require("loopwright.scatter_on_threads")
methods.prefetch_ahead = require("loopwright.prefetch_ahead")
methods.prefetch_rows = require("loopwright.prefetch_rows")
methods.to_min_max = require("loopwright.to_min_max")
methods.privatize = require("loopwright.privatize")
methods.fission_all = require("loopwright.fission_all")
methods.block = require("loopwright.block")
methods.hold_sums = require("loopwright.hold_sums")
methods.jam = require("loopwright.jam")
methods.blas1 = require("loopwright.blas.level1")
methods.blas2 = require("loopwright.blas.level2")
methods.blas3 = require("loopwright.blas.level3")
methods.spread = require("loopwright.gpu.spread")
methods.cache_in_registers = require("loopwright.gpu.cache_in_registers")
methods.mma = require("loopwright.gpu.mma")
methods.thread_tile = require("loopwright.gpu.thread_tile")

local remedies = require("loopwright.remedies")
for name, step in pairs(methods) do
  -- Not a tail call, so that a refusal can name the operator that the script called.
  methods[name] = function(...) return select(1, engine.with_remedies(remedies, step, ...)) end
end
for name, query in pairs(engine.queries) do methods[name] = query end
methods.try = engine.try

engine.kernel_metatable.__index = methods
engine.kernel_metatable.__tostring = function() return "kernel" end
engine.kernel_metatable.__metatable = false

-- `h:split(4)` is `k:split(h, 4)`, and a handle's searches stay within its statement.
local handle_methods = {}
for name, method in pairs(methods) do
  local searches = name == "find" or name == "find_all"
  handle_methods[name] = function(handle, ...)
    local k = engine.identify(handle)
    if not k then error(("'%s' is called on a handle, with a colon"):format(name)) end
    if searches then return select(1, method(k, ..., { within = handle })) end
    return select(1, method(k, handle, ...))
  end
end

engine.handle_metatable.__index = handle_methods
engine.handle_metatable.__tostring = function(handle)
  return handle:exists() and handle:text():match("[^\n]*") or "a removed statement"
end
engine.handle_metatable.__metatable = false
