-- On tensor cores: mma.sync fed by cp.async for sm80, and wgmma fed by TMA for sm90.
for _, name in ipairs({ "hgemm", "hgemm_bias_relu" }) do
  local k = kernel(name)
  -- The cores regroup and round in their own way, and the last tile of the depth adds zeros.
  k:allow("reassociate", "precision", "finite")
  k:mma("i", { block = { 128, 256 } })
end
