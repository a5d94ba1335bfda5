-- The finest tones are too large to keep, so they are computed twice: in strips for the next level,
-- and again pixel by pixel for the result. The other levels are stored.
local k = kernel("local_laplacian")
k:allow("contract", "approximate")
local nests, flats = k:loops(), k:find_all("flat")
local columns, threads = {}, {}
k:substitute("v = _")
k:substitute("d = _")
local remap = k:find("tones[_] = _")

for n, flat in ipairs(flats) do
  local planes = nests[2 * n + 1]
  table.insert(columns, nests[2 * n]:find("x"))
  table.insert(columns, planes:find("x"))
  local strips, rows = k:split(planes:find("y"), 16)
  k:reorder(strips, planes)
  k:compute_at(flat, rows, { trim = true })
  if n == 1 then
    local _, loops = k:compute_at("tones", planes, { trim = true })
    table.insert(columns, loops[2])
  end
  table.insert(threads, strips)
end
k:substitute(remap)
for n = #nests - 2, #nests do
  table.insert(columns, nests[n]:find("x"))
  table.insert(threads, nests[n])
end

for _, x in ipairs(columns) do
  local _, whole = k:split((x:peel_edges()), target.vectors.f32.lanes, { tail = "cut" })
  k:vectorize(whole)
end
for _, loop in ipairs(threads) do k:parallelize(loop) end
