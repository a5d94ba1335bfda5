local nest = require("loopwright.nest")

---Keeps in a scalar each element of an array that all iterations of a loop update, where the
---loop's other accesses are proved to miss it.
---@param k Kernel
---@param name Name
---@return Handle[] declarations
return function(k, name)
  local loop, held, taken = k:loop(name), {}, {}
  for _, written in ipairs(loop:writes()) do
    local is_steady = written.parts and not taken[written.text] and not nest.varies(written, loop)
    for _, declaration in ipairs(is_steady and nest.declarations(loop) or {}) do
      is_steady = is_steady and not written.text:find("%f[%w_]" .. declaration:name() .. "%f[^%w_]")
    end
    taken[written.text] = true
    if is_steady then
      local sum = nest.stem(written) .. "_sum" .. (#held > 0 and #held + 1 or "")
      local options = { name = sum, only = written.text }
      local is_held, declaration = k:try(k.stage, k, loop, written.buffer, options)
      if is_held then held[#held + 1] = declaration end
    end
  end
  return held
end
