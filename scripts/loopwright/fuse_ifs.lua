---Merges two adjacent `if`s whose conditions are the same, or opposite, and read nothing that
---changes.
---@param k Kernel
---@param first Name
---@param second Name directly follows the first
---@return Handle merged
return function(k, first, second)
  first, second = k:find(first), k:find(second)
  if first:kind() ~= "if" or second:kind() ~= "if" then error("fuse_ifs needs two ifs") end
  -- In a common loop of one iteration, unswitching the first decides the second.
  local both = k:fuse(first:add_loop(1), (second:add_loop(1)))
  local versions = { first:unswitch() }
  for _, version in pairs(versions) do
    if #version:find_all(second) > 0 then
      second:refuse("merge the two ifs", "the first condition does not decide this one")
    end
  end
  for _, version in pairs({ both, versions[2] }) do
    if version:exists() then version:unroll() end
  end
  return first
end
