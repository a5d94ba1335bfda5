---@meta
-- Written by `loopwright reference --lua`.

---@class Kernel
local Kernel = {}

---@class Handle
local Handle = {}

---Grant opt-ins, which let later steps change the result in stated ways.
---@param ... string `contract`, `reassociate`, `finite`, `approximate`, `precision` or `nondeterministic`
function Kernel:allow(...) end

---Declare a precondition, as `lw::assume` does.
---@param condition string|integer on the integer parameters, such as `"n % 8 == 0"`
function Kernel:assume(condition) end

---Declare that no two of these arrays overlap, as `lw::disjoint` does.
---@param ... string|integer a parameter, a global or a path; `"rows[]"` also keeps those rows apart from each other
function Kernel:disjoint(...) end

---Declare the range of an array's elements on entry, as `lw::range` does.
---@param array string|integer a parameter, a global or a path
---@param low number the least value
---@param high number the greatest value
function Kernel:range(array, low, high) end

---Declare a pointer's row-major shape, as `lw::shape` does, before the first rewrite.
---@param array string a parameter or a path
---@param ... string|integer in the integer parameters, outermost first
function Kernel:shape(array, ...) end

---Turn a loop `i` into a loop `io` over tiles and a loop `ii` within a tile.
---@param loop Name its handle goes to the outer loop
---@param factor integer iterations in a tile
---@param options? { tail: string?, outer: string?, inner: string? }
---@return Handle ... the outer loop, the inner loop and, for `"cut"`, the tail loop; nil for one that can never run
function Kernel:split(loop, factor, options) end

---Turn a loop `i` into a loop `io` over tiles and a loop `ii` within a tile.
---@param factor integer iterations in a tile
---@param options? { tail: string?, outer: string?, inner: string? }
---@return Handle ... the outer loop, the inner loop and, for `"cut"`, the tail loop; nil for one that can never run
function Handle:split(factor, options) end

---Put nested loops in a new order, recomputing bounds that depend on each other. A loop between them that is not named keeps its depth. Other statements between them get loops of their own, as by `fission`.
---@param ... Name the new order, outermost first
function Kernel:reorder(...) end

---Put nested loops in a new order, recomputing bounds that depend on each other. A loop between them that is not named keeps its depth. Other statements between them get loops of their own, as by `fission`.
---@param ... Name the new order, outermost first
function Handle:reorder(...) end

---Split the enclosing loop into two, and any conditions in between with it.
---@param statement Name the last statement of the first loop
---@return Handle ... the two loops
function Kernel:fission(statement) end

---Split the enclosing loop into two, and any conditions in between with it.
---@return Handle ... the two loops
function Handle:fission() end

---Merge two adjacent loops.
---@param first Name keeps its counter
---@param second Name directly follows the first
---@param options? { shift: string|integer?, tail: string? }
---@return Handle ... the merged loop, which both handles now name, then any loops that were cut off
function Kernel:fuse(first, second, options) end

---Merge two adjacent loops.
---@param second Name directly follows the first
---@param options? { shift: string|integer?, tail: string? }
---@return Handle ... the merged loop, which both handles now name, then any loops that were cut off
function Handle:fuse(second, options) end

---Merge a loop that finds a maximum with one that sums `exp(x - maximum)` times anything, by rescaling the sums as the maximum rises: [online softmax](algebra.md#online-softmax). It needs `approximate`.
---@param first Name keeps its counter
---@param second Name directly follows the first, and has its range
---@param maximum Name a scalar that the first loop raises
---@return Handle ... the merged loop, which both handles now name
function Kernel:fuse_online(first, second, maximum) end

---Merge a loop that finds a maximum with one that sums `exp(x - maximum)` times anything, by rescaling the sums as the maximum rises: [online softmax](algebra.md#online-softmax). It needs `approximate`.
---@param second Name directly follows the first, and has its range
---@param maximum Name a scalar that the first loop raises
---@return Handle ... the merged loop, which both handles now name
function Handle:fuse_online(second, maximum) end

---Put an expression in the place of a loop's counter. If that is the counter or its negation plus an offset, the bounds follow. Any other must be proved to permute the loop's range.
---@param loop Name runs the same iterations, perhaps in another order
---@param value string|integer the old counter in terms of the new, such as `"i - 2"` or `"i % 4 * 4 + i / 4"`; `_first` and `_last` are the old counter's first and last values
---@param options? { name: string? }
---@return Handle ... the loop
function Kernel:reindex(loop, value, options) end

---Put an expression in the place of a loop's counter. If that is the counter or its negation plus an offset, the bounds follow. Any other must be proved to permute the loop's range.
---@param value string|integer the old counter in terms of the new, such as `"i - 2"` or `"i % 4 * 4 + i / 4"`; `_first` and `_last` are the old counter's first and last values
---@param options? { name: string? }
---@return Handle ... the loop
function Handle:reindex(value, options) end

---Turn a loop into two, over the counter values below an index and over the rest. Each is simplified with what its range decides.
---@param loop Name its handles go to the first loop
---@param index string|integer may lie outside the range; `_first` and `_last` are the counter's first and last values
---@return Handle ... the two loops; nil for one that can never run
function Kernel:cut(loop, index) end

---Turn a loop into two, over the counter values below an index and over the rest. Each is simplified with what its range decides.
---@param index string|integer may lie outside the range; `_first` and `_last` are the counter's first and last values
---@return Handle ... the two loops; nil for one that can never run
function Handle:cut(index) end

---Give a loop a range that holds its own, and put its body under a condition so that the added iterations do nothing. `cut` is the inverse.
---@param loop Name its bounds may not read memory
---@param first string|integer the first counter value; `_first` and `_last` are the old ones
---@param beyond string|integer the value after the last
function Kernel:widen(loop, first, beyond) end

---Give a loop a range that holds its own, and put its body under a condition so that the added iterations do nothing. `cut` is the inverse.
---@param first string|integer the first counter value; `_first` and `_last` are the old ones
---@param beyond string|integer the value after the last
function Handle:widen(first, beyond) end

---Make one loop of two that have the same body and consecutive ranges: the inverse of `cut`.
---@param first Name keeps its counter
---@param second Name directly follows the first
---@return Handle ... the joined loop, which both handles now name
function Kernel:join(first, second) end

---Make one loop of two that have the same body and consecutive ranges: the inverse of `cut`.
---@param second Name directly follows the first
---@return Handle ... the joined loop, which both handles now name
function Handle:join(second) end

---Make one loop of two nested ones. It runs their iterations in the same order.
---@param outer Name holds only the inner loop
---@param inner Name has the same trip count each time
---@param options? { name: string? }
---@return Handle ... the loop, which both handles now name
function Kernel:collapse(outer, inner, options) end

---Make one loop of two nested ones. It runs their iterations in the same order.
---@param inner Name has the same trip count each time
---@param options? { name: string? }
---@return Handle ... the loop, which both handles now name
function Handle:collapse(inner, options) end

---Move an `if` out of the nearest loop around it, with a copy of the loop in each branch. Repeat it to leave more loops.
---@param statement Name an `if` whose condition the loop does not change
---@param options? { into: Name? }
---@return Handle ... the loop in the first branch, which keeps its handles, and the one in the `else`; nil for one that would do nothing
function Kernel:unswitch(statement, options) end

---Move an `if` out of the nearest loop around it, with a copy of the loop in each branch. Repeat it to leave more loops.
---@param options? { into: Name? }
---@return Handle ... the loop in the first branch, which keeps its handles, and the one in the `else`; nil for one that would do nothing
function Handle:unswitch(options) end

---Put a loop around a statement, so that it can be fused with another. `hoist` is the inverse.
---@param statement Name one that changes nothing when it runs again, unless the count is 1
---@param count string|integer the trip count, which must be proved positive
---@param options? { name: string? }
---@return Handle ... the loop
function Kernel:add_loop(statement, count, options) end

---Put a loop around a statement, so that it can be fused with another. `hoist` is the inverse.
---@param count string|integer the trip count, which must be proved positive
---@param options? { name: string? }
---@return Handle ... the loop
function Handle:add_loop(count, options) end

---In each iteration of a loop, compute the part of a local that the iteration reads, into a local of that size. The part is inferred, and parts may overlap. The statements that write the local before the loop are moved if nothing else needs them, and else copied.
---@param local_ Name written by loops whose counters are its subscripts, or by one that writes a few rows at a time
---@param loop Name reads it
---@param options? { name: string? }
---@return Handle ... the new declaration, then each statement that computes it
function Kernel:recompute(local_, loop, options) end

---In each iteration of a loop, compute the part of a local that the iteration reads, into a local of that size. The part is inferred, and parts may overlap. The statements that write the local before the loop are moved if nothing else needs them, and else copied.
---@param loop Name reads it
---@param options? { name: string? }
---@return Handle ... the new declaration, then each statement that computes it
function Handle:recompute(loop, options) end

---Replace a loop by a copy of its body for each iteration. If the trip count only has a constant limit, the copies that may not run are put under conditions.
---@param loop Name handles inside it go to the first copy
---@param options? { hint: integer? }
function Kernel:unroll(loop, options) end

---Replace a loop by a copy of its body for each iteration. If the trip count only has a constant limit, the copies that may not run are put under conditions.
---@param options? { hint: integer? }
function Handle:unroll(options) end

---Lengthen a loop to a constant trip count, or to a multiple of one. The added iterations may write only elements of locals that nothing observes, and read only what is initialised and may be read.
---@param loop Name for a constant trip count, one that never runs more often
---@param count integer the new trip count
---@param options? { fill: number?, keep: string?, neutral: string?, to: string? }
function Kernel:pad(loop, count, options) end

---Lengthen a loop to a constant trip count, or to a multiple of one. The added iterations may write only elements of locals that nothing observes, and read only what is initialised and may be read.
---@param count integer the new trip count
---@param options? { fill: number?, keep: string?, neutral: string?, to: string? }
function Handle:pad(count, options) end

---Copy a statement under a chain of conditions, and simplify each copy with what its branch knows.
---@param statement Name its handles go to the first branch
---@param ... string|integer on the parameters and the enclosing counters
---@return Handle ... the statement in each branch, then in the final `else`; nil for one that can never run
function Kernel:specialize(statement, ...) end

---Copy a statement under a chain of conditions, and simplify each copy with what its branch knows.
---@param ... string|integer on the parameters and the enclosing counters
---@return Handle ... the statement in each branch, then in the final `else`; nil for one that can never run
function Handle:specialize(...) end

---Run a statement once, before its loop; under a condition if the loop may be empty. It takes along the conditions around it, unless it only sets a scalar of its own block and cannot trap, or only writes settings.
---@param statement Name one that does the same in every iteration
---@param options? { through: Name?, out_of: Name? }
function Kernel:hoist(statement, options) end

---Run a statement once, before its loop; under a condition if the loop may be empty. It takes along the conditions around it, unless it only sets a scalar of its own block and cannot trap, or only writes settings.
---@param options? { through: Name?, out_of: Name? }
function Handle:hoist(options) end

---Compute part of a statement into a new local, just before it. A part that a condition may skip must be proved harmless there.
---@param statement Name an assignment, for its value; or an `if`, for its condition and the value of its only assignment
---@param expression string|integer a pattern such as `"a[_] * _"`; the first match is bound, wherever it occurs
---@param options? { name: string?, last: Name?, fill: number?, into: string|integer? }
---@return Handle ... the local's declaration, or nil with `into`, and the new assignment
function Kernel:bind(statement, expression, options) end

---Compute part of a statement into a new local, just before it. A part that a condition may skip must be proved harmless there.
---@param expression string|integer a pattern such as `"a[_] * _"`; the first match is bound, wherever it occurs
---@param options? { name: string?, last: Name?, fill: number?, into: string|integer? }
---@return Handle ... the local's declaration, or nil with `into`, and the new assignment
function Handle:bind(expression, options) end

---Exchange two adjacent statements.
---@param first Name a loop, an `if` or a simple statement
---@param second Name directly follows the first
function Kernel:swap(first, second) end

---Exchange two adjacent statements.
---@param second Name directly follows the first
function Handle:swap(second) end

---Delete a statement whose stores nothing observes, and any loops and conditions that this leaves empty.
---@param statement Name a declaration takes every store to its local with it
function Kernel:remove(statement) end

---Delete a statement whose stores nothing observes, and any loops and conditions that this leaves empty.
function Handle:remove() end

---Put an assignment's value in place of each read that sees it, and delete the assignment. A local that is left unused goes too.
---@param statement Name an assignment to a local scalar or, as in `t[i] = f(i)`, to a local array
function Kernel:substitute(statement) end

---Put an assignment's value in place of each read that sees it, and delete the assignment. A local that is left unused goes too.
function Handle:substitute() end

---Keep one local in another's storage, where neither overwrites a value that the other still needs.
---@param local_ Name the one that stays
---@param other Name declared in its scope, of its type and rank, and no larger; the handle goes to the first
function Kernel:reuse(local_, other) end

---Keep one local in another's storage, where neither overwrites a value that the other still needs.
---@param other Name declared in its scope, of its type and rank, and no larger; the handle goes to the first
function Handle:reuse(other) end

---Replace a local array by one local for each element that is used: `t[1][2]` becomes `t_1_2`. Rows that instructions touch stay whole.
---@param local_ Name its subscripts must be constants
---@param options? { dimension: integer? }
---@return Handle ... a list of the new declarations
function Kernel:unroll_buffer(local_, options) end

---Replace a local array by one local for each element that is used: `t[1][2]` becomes `t_1_2`. Rows that instructions touch stay whole.
---@param options? { dimension: integer? }
---@return Handle ... a list of the new declarations
function Handle:unroll_buffer(options) end

---Keep a local in a narrower type. An integer's values must be proved to fit, from the ranges and a sum's length. A floating-point local needs `precision`, and each store rounds. The arithmetic around it keeps its results.
---@param local_ Name of numbers
---@param type string `f32`, `f16`, or one of `i8` to `u32`
function Kernel:set_precision(local_, type) end

---Keep a local in a narrower type. An integer's values must be proved to fit, from the ranges and a sum's length. A floating-point local needs `precision`, and each store rounds. The arithmetic around it keeps its results.
---@param type string `f32`, `f16`, or one of `i8` to `u32`
function Handle:set_precision(type) end

---Ask for an element to be brought into the cache. This is no access, so the element need not exist. A row with an address of its own, as in `float** a`, is asked for only if the kernel uses it. Use it after `vectorize` and `layout`.
---@param statement Name the request goes just before it
---@param array string|integer one that the statement uses or, without `ahead`, a loop around it
---@param subscripts string|integer in the parameters and the enclosing counters, such as `"i + 1, 0"`; or `"_"` with `ahead`
---@param options? { ahead: integer?, locality: integer? }
---@return Handle ... the request, which may stand under a condition
function Kernel:prefetch(statement, array, subscripts, options) end

---Ask for an element to be brought into the cache. This is no access, so the element need not exist. A row with an address of its own, as in `float** a`, is asked for only if the kernel uses it. Use it after `vectorize` and `layout`.
---@param array string|integer one that the statement uses or, without `ahead`, a loop around it
---@param subscripts string|integer in the parameters and the enclosing counters, such as `"i + 1, 0"`; or `"_"` with `ahead`
---@param options? { ahead: integer?, locality: integer? }
---@return Handle ... the request, which may stand under a condition
function Handle:prefetch(array, subscripts, options) end

---Print a helper's body in place of its calls. Scripts see every call expanded from the start, and so does the output wherever a step changes the code.
---@param function_ string|integer the helper's name, with or without its namespace
function Kernel:inline(function_) end

---Print a loop as a `static` function that the compiler may not inline. By the end of the schedule, the loop may write no scalar or register that is declared outside it, and declare no heap scratch.
---@param loop Name best outlined last: a loop that replaces it stays in the kernel
---@param name string the function is `lw_`, this and a number
function Kernel:outline(loop, name) end

---Print a loop as a `static` function that the compiler may not inline. By the end of the schedule, the loop may write no scalar or register that is declared outside it, and declare no heap scratch.
---@param name string the function is `lw_`, this and a number
function Handle:outline(name) end

---Work on a local copy of the part of a buffer that a statement touches. The part is inferred, and dimensions in which it has one element are dropped. The copying loops are `i0`, `i1` and so on.
---@param statement Name usually a loop; the copies go before and after it
---@param buffer Name an array, or a local declared outside the statement
---@param options? { name: string?, layout: string|integer?, pad: integer[]?, memory: string?, along: Name?, only: string|integer? }
---@return Handle ... the copy's declaration, the statement that copies in and the one that copies out; nil for one that is not needed
function Kernel:stage(statement, buffer, options) end

---Work on a local copy of the part of a buffer that a statement touches. The part is inferred, and dimensions in which it has one element are dropped. The copying loops are `i0`, `i1` and so on.
---@param buffer Name an array, or a local declared outside the statement
---@param options? { name: string?, layout: string|integer?, pad: integer[]?, memory: string?, along: Name?, only: string|integer? }
---@return Handle ... the copy's declaration, the statement that copies in and the one that copies out; nil for one that is not needed
function Handle:stage(buffer, options) end

---Permute, split, merge, pad, fold or resize a local's dimensions. Elements may share a place if their values are never needed at the same time.
---@param local_ Name in ordinary or plain memory; of fragments, only the dimensions outside the tile
---@param map string|integer names for the old subscripts, then the new ones: `"k, j -> j / 16, k, j % 16"`. These may use the counters around the declaration
---@param options? { shape: string|integer?, pad: integer[]? }
function Kernel:layout(local_, map, options) end

---Permute, split, merge, pad, fold or resize a local's dimensions. Elements may share a place if their values are never needed at the same time.
---@param map string|integer names for the old subscripts, then the new ones: `"k, j -> j / 16, k, j % 16"`. These may use the counters around the declaration
---@param options? { shape: string|integer?, pad: integer[]? }
function Handle:layout(map, options) end

---Declare a local before the loop that holds it, with a new outermost dimension that gives each iteration its own part.
---@param local_ Name declared in a loop
function Kernel:expand(local_) end

---Declare a local before the loop that holds it, with a new outermost dimension that gives each iteration its own part.
function Handle:expand() end

---Move a local's declaration outward, so that iterations share it, or inward, so that each has its own.
---@param local_ Name what to move
---@param statement Name it is declared just before this
function Kernel:move(local_, statement) end

---Move a local's declaration outward, so that iterations share it, or inward, so that each has its own.
---@param statement Name it is declared just before this
function Handle:move(statement) end

---Put a local in one of the target's memories. Its last dimension is cut into whole registers; in an addressed memory, into panels that keep their rows. By the end of the schedule, only instructions may touch it. A GPU's `shared` and `registers` are plain: the local keeps its shape, and any code may touch it.
---@param local_ Name of constant size
---@param memory string its name in the hardware library
function Kernel:set_memory(local_, memory) end

---Put a local in one of the target's memories. Its last dimension is cut into whole registers; in an addressed memory, into panels that keep their rows. By the end of the schedule, only instructions may touch it. A GPU's `shared` and `registers` are plain: the local keeps its shape, and any code may touch it.
---@param memory string its name in the hardware library
function Handle:set_memory(memory) end

---Replace a loop with one instruction of the target, proved to compute the same. Its register operands must be in the instruction's memory already. Writes of the settings that it needs go just before it.
---@param loop Name its handle, and those inside it, go to the instruction
---@param instruction string its name in the hardware library
---@return Handle ... the instruction
function Kernel:replace(loop, instruction) end

---Replace a loop with one instruction of the target, proved to compute the same. Its register operands must be in the instruction's memory already. Writes of the settings that it needs go just before it.
---@param instruction string its name in the hardware library
---@return Handle ... the instruction
function Handle:replace(instruction) end

---Put in an instruction that computes nothing: a commit, a wait or a fence of a [queue](hardware.md#queues). The final proof shows that there are enough.
---@param statement Name its neighbour
---@param instruction string its name in the hardware library
---@param options? { place: string?, arguments: integer[]? }
---@return Handle ... the instruction
function Kernel:insert(statement, instruction, options) end

---Put in an instruction that computes nothing: a commit, a wait or a fence of a [queue](hardware.md#queues). The final proof shows that there are enough.
---@param instruction string its name in the hardware library
---@param options? { place: string?, arguments: integer[]? }
---@return Handle ... the instruction
function Handle:insert(instruction, options) end

---Run a loop's iterations on OpenMP threads. Locals declared inside it are private.
---@param loop Name no iteration may write what another touches
---@param options? { atomic: string|integer?, chunk: integer? }
function Kernel:parallelize(loop, options) end

---Run a loop's iterations on OpenMP threads. Locals declared inside it are private.
---@param options? { atomic: string|integer?, chunk: integer? }
function Handle:parallelize(options) end

---Run a loop's iterations on the blocks, warps or lanes of a [GPU](gpu.md). Below blocks, it then counts from 0 to a constant, and spare iterations do nothing.
---@param loop Name no iteration may write what another touches
---@param level string `"blocks"`, `"warpgroups"`, `"warps"`, or `"lanes"` (also `"threads"`): the threads of the team around it
---@param options? { atomic: string|integer? }
function Kernel:distribute(loop, level, options) end

---Run a loop's iterations on the blocks, warps or lanes of a [GPU](gpu.md). Below blocks, it then counts from 0 to a constant, and spare iterations do nothing.
---@param level string `"blocks"`, `"warpgroups"`, `"warps"`, or `"lanes"` (also `"threads"`): the threads of the team around it
---@param options? { atomic: string|integer? }
function Handle:distribute(level, options) end

---Give a loop's iterations partial results of their own for a reduction over `+`, `*`, `&`, `|`, `^`, `min` or `max`, and merge them afterwards. `if (e > x) x = e` counts as a maximum. Signed integers accumulate unsigned, and floats need `reassociate`.
---@param loop Name it may touch the buffer only to update it
---@param buffer Name what it accumulates into; the elements are inferred, or for loaded subscripts are its whole shape
---@param options? { count: integer?, around: Name?, name: string?, factor: string|integer? }
---@return Handle ... the local's declaration, the loop that starts it, and the loop `part` that merges the partial results of one element
function Kernel:partial(loop, buffer, options) end

---Give a loop's iterations partial results of their own for a reduction over `+`, `*`, `&`, `|`, `^`, `min` or `max`, and merge them afterwards. `if (e > x) x = e` counts as a maximum. Signed integers accumulate unsigned, and floats need `reassociate`.
---@param buffer Name what it accumulates into; the elements are inferred, or for loaded subscripts are its whole shape
---@param options? { count: integer?, around: Name?, name: string?, factor: string|integer? }
---@return Handle ... the local's declaration, the loop that starts it, and the loop `part` that merges the partial results of one element
function Handle:partial(buffer, options) end

---Flatten an `if`: its assignments become `x = c ? e : x`, or `min` and `max` where they are just that. Nothing new is written, so a statement keeps an `if` of its own unless its element has been written before, or both branches end by writing it.
---@param statement Name an `if`; flatten those inside it first
---@param options? { name: string? }
---@return Handle ... a list of the statements that it became
function Kernel:if_to_select(statement, options) end

---Flatten an `if`: its assignments become `x = c ? e : x`, or `min` and `max` where they are just that. Nothing new is written, so a statement keeps an `if` of its own unless its element has been written before, or both branches end by writing it.
---@param options? { name: string? }
---@return Handle ... a list of the statements that it became
function Handle:if_to_select(options) end

---Run a loop that seldom does anything only if a first pass finds an iteration whose condition holds. That pass carries nothing from one iteration to the next, so a search such as `if (x[i] > best) { best = x[i]; at = i; }` can use vectors.
---@param loop Name holds only an `if`; best a tile of the whole loop
---@param options? { name: string? }
---@return Handle ... the loop of the first pass
function Kernel:screen(loop, options) end

---Run a loop that seldom does anything only if a first pass finds an iteration whose condition holds. That pass carries nothing from one iteration to the next, so a search such as `if (x[i] > best) { best = x[i]; at = i; }` can use vectors.
---@param options? { name: string? }
---@return Handle ... the loop of the first pass
function Handle:screen(options) end

---Replace part of a statement by an expression that is proved equal, by the rules of [algebra](algebra.md), and that cannot overflow or trap where the old one did not.
---@param statement Name an assignment or an `if`, as in `bind`
---@param expression string|integer a pattern; `"_"` is the whole value or condition
---@param replacement string|integer written as `show` prints, with explicit conversions: `"u16(a[i]) * 3"`
function Kernel:rewrite(statement, expression, replacement) end

---Replace part of a statement by an expression that is proved equal, by the rules of [algebra](algebra.md), and that cannot overflow or trap where the old one did not.
---@param expression string|integer a pattern; `"_"` is the whole value or condition
---@param replacement string|integer written as `show` prints, with explicit conversions: `"u16(a[i]) * 3"`
function Handle:rewrite(expression, replacement) end

---Do a loop that merges the lanes of a register, as `partial` leaves one, with the target's cheapest instruction that combines each lane once by the same operator. Floats need `reassociate`.
---@param loop Name its handle goes to the instruction
---@param options? { name: string? }
---@return Handle ... the instruction
function Kernel:reduce_lanes(loop, options) end

---Do a loop that merges the lanes of a register, as `partial` leaves one, with the target's cheapest instruction that combines each lane once by the same operator. Floats need `reassociate`.
---@param options? { name: string? }
---@return Handle ... the instruction
function Handle:reduce_lanes(options) end

---Replace statements whose loops have constant trip counts by shorter ones with the same effect: repetition becomes loops, temporaries go, and so does what nothing reads. Both versions are evaluated symbolically and compared.
---@param statement Name the first
---@param options? { through: Name? }
---@return Handle ... a list of the statements that they became
function Kernel:reroll(statement, options) end

---Replace statements whose loops have constant trip counts by shorter ones with the same effect: repetition becomes loops, temporaries go, and so does what nothing reads. Both versions are evaluated symbolically and compared.
---@param options? { through: Name? }
---@return Handle ... a list of the statements that they became
function Handle:reroll(options) end

---Let a loop run on in place of the tail that follows it, in whatever form: loops, conditions or masks. The new bound is inferred, and the two are compared for every remainder of the size. Assignments between the two stay if they are needed.
---@param loop Name one whose inner loops have constant trip counts
---@param options? { through: Name? }
---@return Handle ... the loop
function Kernel:absorb(loop, options) end

---Let a loop run on in place of the tail that follows it, in whatever form: loops, conditions or masks. The new bound is inferred, and the two are compared for every remainder of the size. Assignments between the two stay if they are needed.
---@param options? { through: Name? }
---@return Handle ... the loop
function Handle:absorb(options) end

---Lay locals of one type and size end to end in one array: the inverse of `unroll_buffer`.
---@param ... Name|{ rows: integer?, name: string? } declared in one block, in the order wanted
---@return Handle ... the declaration
function Kernel:stack(...) end

---Lay locals of one type and size end to end in one array: the inverse of `unroll_buffer`.
---@param ... Name|{ rows: integer?, name: string? } declared in one block, in the order wanted
---@return Handle ... the declaration
function Handle:stack(...) end

---Keep one running result in place of partial ones, of which only the total is ever needed: the inverse of `partial`. They may be merged in any order and at any time, as by shuffles. Floats need `reassociate`.
---@param ... Name|{ name: string? } a scalar, or an array of constant size
---@return Handle ... the declaration
function Kernel:combine(...) end

---Keep one running result in place of partial ones, of which only the total is ever needed: the inverse of `partial`. They may be merged in any order and at any time, as by shuffles. Floats need `reassociate`.
---@param ... Name|{ name: string? } a scalar, or an array of constant size
---@return Handle ... the declaration
function Handle:combine(...) end

---The outermost loops
function Kernel:loops() end

---The handle of a loop
---@param statement Name
function Kernel:loop(statement) end

---The handle of a loop
function Handle:loop() end

---The handle of a local's declaration
---@param statement Name
function Kernel:declaration(statement) end

---The handle of a local's declaration
function Handle:declaration() end

---The one statement that a name or pattern selects, or that is a copy of a handle's
---@param what Name
---@param options? { within: Name? }
function Kernel:find(what, options) end

---The one statement that a name or pattern selects, or that is a copy of a handle's
---@param what Name
function Handle:find(what) end

---All of those, in source order
---@param what Name
---@param options? { within: Name? }
function Kernel:find_all(what, options) end

---All of those, in source order
---@param what Name
function Handle:find_all(what) end

---Whether there is such a statement now
---@param what Name
function Kernel:exists(what) end

---Whether there is such a statement now
function Handle:exists() end

---`"loop"`, `"if"`, `"assignment"`, `"declaration"`, `"instruction"` or `"return"`
---@param statement Name
function Kernel:kind(statement) end

---`"loop"`, `"if"`, `"assignment"`, `"declaration"`, `"instruction"` or `"return"`
function Handle:kind() end

---Its counter, local or instruction, if it has one
---@param statement Name
function Kernel:name(statement) end

---Its counter, local or instruction, if it has one
function Handle:name() end

---The statement as `show` prints it
---@param statement Name
function Kernel:text(statement) end

---The statement as `show` prints it
function Handle:text() end

---The loop or `if` around it, or nil
---@param statement Name
function Kernel:parent(statement) end

---The loop or `if` around it, or nil
function Handle:parent() end

---The statements of a loop, or of an `if`'s first branch
---@param statement Name
function Kernel:body(statement) end

---The statements of a loop, or of an `if`'s first branch
function Handle:body() end

---The statements of the block that holds it, itself included
---@param statement Name
function Kernel:siblings(statement) end

---The statements of the block that holds it, itself included
function Handle:siblings() end

---The statements of an `else`
---@param statement Name
function Kernel:otherwise(statement) end

---The statements of an `else`
function Handle:otherwise() end

---A loop's first counter value and the one after its last: integers, or else text
---@param statement Name
function Kernel:bounds(statement) end

---A loop's first counter value and the one after its last: integers, or else text
function Handle:bounds() end

---A loop's trip count, and its constant limit if it has one
---@param statement Name
function Kernel:extent(statement) end

---A loop's trip count, and its constant limit if it has one
function Handle:extent() end

---Whether a loop's trip count is read from an array or a local
---@param statement Name
function Kernel:has_loaded_extent(statement) end

---Whether a loop's trip count is read from an array or a local
function Handle:has_loaded_extent() end

---A local's shape
---@param statement Name
function Kernel:extents(statement) end

---A local's shape
function Handle:extents() end

---Two lists: for each dimension of a local, the first subscript that is used, and a limit to how many are
---@param statement Name
function Kernel:footprint(statement) end

---Two lists: for each dimension of a local, the first subscript that is used, and a limit to how many are
function Handle:footprint() end

---Whether a condition is proved to hold at the statement
---@param statement Name
---@param condition string|integer
function Kernel:proves(statement, condition) end

---Whether a condition is proved to hold at the statement
---@param condition string|integer
function Handle:proves(condition) end

---The expressions for the elements that it reads
---@param statement Name
function Kernel:reads(statement) end

---The expressions for the elements that it reads
function Handle:reads() end

---The expressions for the elements that it writes
---@param statement Name
function Kernel:writes(statement) end

---The expressions for the elements that it writes
function Handle:writes() end

---The expressions for an assignment's target and value
---@param statement Name
function Kernel:sides(statement) end

---The expressions for an assignment's target and value
function Handle:sides() end

---The expressions for each operation and element in an assignment's value, outermost first
---@param statement Name
function Kernel:parts(statement) end

---The expressions for each operation and element in an assignment's value, outermost first
function Handle:parts() end

---The expression that an `if` tests
---@param statement Name
function Kernel:condition(statement) end

---The expression that an `if` tests
function Handle:condition() end

---The expressions that the best instruction for an assignment's value needs in registers; nil if there is no instruction
---@param statement Name
---@param lanes integer
function Kernel:operands(statement, lanes) end

---The expressions that the best instruction for an assignment's value needs in registers; nil if there is no instruction
---@param lanes integer
function Handle:operands(lanes) end

---The names of the instructions that have the loop's form, cheapest first
---@param statement Name
function Kernel:instructions(statement) end

---The names of the instructions that have the loop's form, cheapest first
function Handle:instructions() end

---The instructions that make a row of a type from other rows: for each its `name`, `cost`, `result`, `operands`, and the `text` of one lane's value
---@param type string
function Kernel:formulas(type) end

---How many quick questions the checker has answered so far, and how many Z3 has: a measure of effort that is the same on every run
function Kernel:proofs() end

---Refuses as unsupported, with "cannot `goal`" and a note at the statement
---@param statement Name
---@param goal string|integer
---@param reason string|integer
---@param options? { help: string|integer? }
function Kernel:refuse(statement, goal, reason, options) end

---Refuses as unsupported, with "cannot `goal`" and a note at the statement
---@param goal string|integer
---@param reason string|integer
---@param options? { help: string|integer? }
function Handle:refuse(goal, reason, options) end
