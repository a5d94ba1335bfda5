-- Blocks of queries against blocks of keys. Of the scratch, only the copy of K grows with T.
local k = kernel("attention")
k:allow("contract", "reassociate", "approximate")
local BLOCK = 64
local vectors = math.max(target.vectors.f32.registers // 8, 1)
local tiles = {
  { rows = 6, vectors = vectors, unroll = 4 },
  { rows = 2, vectors = vectors, unroll = 4 },
  { rows = 1, vectors = vectors },
}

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
k:register_tile(k:separate(scores), tiles)
k:register_tile(k:separate(features), tiles)

k:vectorize(k:separate("rescale = _"))
for _, loop in ipairs({ maximum, passes[2], k:find("O[_] = _"):parent() }) do k:vectorize(loop) end

-- The last queries see the most keys, so they start first.
k:reverse(queries)
k:parallelize(queries, { chunk = 1 })
