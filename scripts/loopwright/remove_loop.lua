---Runs a loop's body once instead, under a condition if the loop may be empty. The body must not
---use the counter, and must change nothing when it runs again.
---@param k Kernel
---@param name Name
return function(k, name)
  local loop = k:loop(name)
  local body = loop:body()
  if #body == 0 then loop:refuse(("remove '%s'"):format(loop:name()), "it has no body to keep") end
  k:hoist(body[1], { through = body[#body] })
end
