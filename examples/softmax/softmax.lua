-- Three passes over a row, which stays in the cache, with one exponential for each element.
local k = kernel("softmax")
k:allow("reassociate", "approximate")

-- One division for each row.
local normalize = k:find("_ = _ / sum")
local _, quotient = normalize:sides()
k:rewrite(normalize, "_", quotient.parts[1].text .. " * (1.0f / sum)")

-- Each pass takes four rows, so that one row's reduction overlaps the next row's loads.
local bands = k:split("r", 4)
for _, pass in ipairs(k:find_all("i")) do
  k:separate(pass)
  k:vectorize(pass, { vectors = 4 })
end
k:specialize(bands, "rows > 4 && rows * n >= 16384"):parallelize()
