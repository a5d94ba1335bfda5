-- Blocks of queries against blocks of keys. Of the scratch, only the copy of K grows with T.
local k = kernel("attention")
k:allow("contract", "reassociate", "approximate")
local BLOCK = 64
local vectors = math.max(target.vectors.f32.registers // 8, 1)
local function tile(rows) return { rows = rows, vectors = vectors, unroll = 4 } end

-- One pass over the keys, which needs only one block of scores at a time.
k:pack("t", "K", BLOCK, { transposed = true, fill = 0 })
k:move("score", "top = _#1")
local keys, passes = k:online_softmax("top", { "s#1", "s#2", "s#3" }, BLOCK)
k:store_at("score", keys)

-- On the diagonal, the scores beyond the mask are computed too, and never read.
local scores, maximum = k:fission("score[_] = dot * _")
k:pad(scores, BLOCK)

local queries = k:split("t", BLOCK)
k:reorder(keys, k:separate(keys))

-- The two products.
local features = passes[3]:body()[1]
k:reorder(features, passes[3])
for _, columns in ipairs({ scores, features }) do
  local _, spare = k:register_tile(k:separate(columns), { tile(6), tile(4) })
  k:vectorize(spare:body()[1])
end

k:vectorize(k:separate("rescale = _"))
for _, loop in ipairs({ maximum, passes[2], k:find("O[_] = _"):parent() }) do k:vectorize(loop) end

-- Later queries see more keys, so threads take blocks as they become free.
k:parallelize(queries, { chunk = 1 })
