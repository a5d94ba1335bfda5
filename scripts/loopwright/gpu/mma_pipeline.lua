-- Overlaps a product's steps along the depth: copies run ahead of the sums, and so do the loads of
-- fragments.

local pipeline = {}

---@param statement Handle
---@return Handle
local function last_in(statement)
  local body = statement:body()
  return body[#body]
end

---Runs the copies `stages - 1` steps ahead of the sums, each step's after its sums, into rings.
---@param k Kernel
---@param s MmaSchedule
---@return Handle steps
function pipeline.copy_ahead(k, s)
  for _, tile in ipairs(s.tiles) do k:expand(tile.declaration) end
  local copying, summing = k:fission(s.tiles[2].copy)
  local steps = k:fuse(copying, summing, { shift = s.stages - 1, tail = "guard" })
  k:swap(table.unpack(steps:body()))
  for _, tile in ipairs(s.tiles) do k:fold(tile.declaration, s.stages) end
  return steps
end

---Leaves the sums of each step's last slice to the next step. They then keep the cores busy after
---its barrier, while the first fragments load.
---@param k Kernel
---@param steps Handle holds the teams' loop, and then the copies
---@param slices Handle directly in the teams' loop
---@return Handle steps now with the late sums first
local function defer_last_slice(k, steps, slices)
  local team = slices:parent()
  select(2, k:cut(slices, "_last")):unroll()
  local fragments = {}
  for _, statement in ipairs(team:body()) do
    if statement:kind() == "declaration" then fragments[#fragments + 1] = statement end
  end
  for _, declaration in ipairs(fragments) do k:expand(declaration) end
  local body = team:body()
  local _, late = k:fission(body[#body - 1])
  if last_in(steps) ~= late then k:swap(late, last_in(steps)) end
  for _, declaration in ipairs(fragments) do k:expand(declaration) end
  body = steps:body()
  local first, second = k:fission(body[#body - 1])
  steps = k:fuse(first, second, { shift = 1, tail = "guard" })
  k:swap(table.unpack(steps:body()))
  for _, declaration in ipairs(fragments) do
    local names = {}
    for n = 2, #declaration:extents() do names[n - 1] = "_d" .. n end
    local kept = table.concat(names, ", ")
    declaration:layout(("_step, %s -> %s"):format(kept, kept))
  end
  return steps
end

---Gives the steps in which nothing is missing a loop without conditions, so that a compiler can
---spread the copies among the sums.
---@param k Kernel
---@param s MmaSchedule
---@param steps Handle
local function separate_full_steps(k, s, steps)
  local _, later = k:cut(steps, 1)
  if later then k:cut(later, ("(%s) / %d - %d"):format(s.depth, s.block[3], s.stages - 1)) end
end

---Puts in the commits and waits of one launch.
---@param k Kernel
---@param s MmaSchedule
---@param steps Handle as `copy_ahead` left it
---@param slices Handle?
---@param has_plain_copies boolean
function pipeline.synchronize(k, s, steps, slices, has_plain_copies)
  local ahead, queues = s.stages - 1, target.teams.queues
  local loading = { s.tiles[1].queue or s.tiles[2].queue }
  if s.tiles[2].queue ~= loading[1] then loading[2] = s.tiles[2].queue end
  local first, steady = k:cut(steps, ahead)
  steady:shift(-ahead)
  local own = s.plan.queue and queues[s.plan.queue]
  local is_tuned = slices and not own and not has_plain_copies and s.block[3] > s.plan.size[3]
  if is_tuned then
    -- On the way there, sums trade places, which floats may not be allowed to.
    local is_deferred, rotated = k:try(defer_last_slice, k, steady, steady:find(slices))
    if is_deferred then steady = rotated end
  end

  local sums = steady:body()[1]
  for _, queue in ipairs(loading) do
    for _, loop in ipairs({ first, steady }) do
      k:insert(last_in(loop), queues[queue].commit, { place = "after" })
    end
    k:insert(sums, queues[queue].wait, { arguments = { ahead - 1 } })
  end
  if is_tuned then separate_full_steps(k, s, steady) end
  if not own then return end
  if own.needs_fence and has_plain_copies then k:insert(sums, target.teams.fence) end
  local commit = k:insert(sums, own.commit, { place = "after" })
  k:insert(commit, own.wait, { place = "after", arguments = { 1 } })
  k:insert(steady, own.wait, { place = "after", arguments = { 0 } })
end

return pipeline
