// The mistakes that students make in each exercise. Each is an edit of the right answer in tests/fixtures/answers, which
// fits all three languages, with what the mark must then say: [what it is, from, to, the first failure and its hints].
// The last is given by language where they differ.

const BARRIER = /(barrier\(CLK_LOCAL_MEM_FENCE\)|__syncthreads\(\)|workgroupBarrier\(\));/;
const LAST_BARRIER = new RegExp(`${BARRIER.source}(?![^]*${BARRIER.source})`);
const RACE = /The checker finds a fault .*(no barrier between|at the same time|No barrier orders)/;
const OUT_OF_BOUNDS = /The checker finds a fault .*, which has \d+ elements/;
const WRONG = /^Input 1: \w+\[\d+\] is .*, and should be/;
/** It passes on the input that the student sees. */
const hidden = (about, rest = "") => new RegExp(`^Input [2-9], [^:]*${about}[^:]*: (${rest})`);
const STRAY = hidden("does not divide", ".*should be left unchanged");
const IDLE = /^Input 1: .*idle.*, and the budget is/;
const overBudget = (what) => new RegExp(`^Input 1: The launch has \\d+ ${what}.*, and the budget is`);

export const MISTAKES = {
  square: [
    ["doubles", "x[i] * x[i]", "x[i] * 2", WRONG],
    ["knows the input", "x[i] * x[i]", "x[i] * min(x[i], 8)", hidden("more numbers")],
  ],
  saxpy: [
    ["has no guard", "i < n", "true", STRAY],
    ["is off by one", "i < n", "i <= n", STRAY],
    ["hard-codes the factor", "a * x[i]", "2 * x[i]", hidden("does not divide")],
  ],
  seats: [
    ["takes the global id for the seat", /\+ (get_local_id\(0\)|threadIdx\.x|local_id\.x);(?=\n\})/, "+ i;", WRONG],
    ["knows the groups", /tickets\[i\] = .*/, "tickets[i] = ROW * (i / 4 % 3) + i % 4;", hidden("more groups")],
    [
      "knows the size of a group",
      /tickets\[i\] = .*/,
      "tickets[i] = ROW * (i / 4) + i % 4;",
      // A shader states its own size, so there this is right.
      { opencl: hidden("longer rows"), cuda: hidden("longer rows"), wgsl: /^passed$/ },
    ],
  ],
  mirror: [
    ["is off by one", "width - 1 - x", "width - x", OUT_OF_BOUNDS],
    ["assumes a square", /y \* width/g, "y * height", hidden("wide picture")],
    ["guards only x", " && y < height", "", STRAY],
  ],
  few: [
    ["hard-codes the workers", "i += workers", "i += 64", hidden("does not divide", RACE.source)],
    ["drops the remainder", "i < n", "i < n / workers * workers", hidden("does not divide", ".*were left unchanged")],
  ],
  rotate: [
    ["has no barrier", BARRIER, "", RACE],
    ["does not wrap round", "(me + 1) % GROUP", "me + 1", OUT_OF_BOUNDS],
  ],
  centre: [
    [
      "guards only the read",
      /if \(i < n\)(?![^]*if \(i < n\))/,
      "if (true)",
      hidden("does not divide", OUT_OF_BOUNDS.source),
    ],
    ["drops the barrier", BARRIER, "", RACE],
  ],
  reverse: [
    ["waits before it writes", new RegExp(`(row\\[me\\] = in\\[i\\];)(\\s*)${BARRIER.source}`), "$3;$2$1", RACE],
  ],
  count: [
    ["counts every number", " && in[i] % 2 == 1", "", WRONG],
    ["counts odd places", "in[i] % 2", "i % 2", hidden("only odd")],
    ["has no guard", "i < n", "true", hidden("does not divide")],
  ],
  smooth: [
    ["also stores in place", "out[i] = sum;", "out[i] = sum; data[i] = sum;", RACE],
    ["reads past the last value", "i + 1 < n", "i + 1 < 64", hidden("does not divide")],
  ],
  window: [
    ["has no barrier", BARRIER, "", RACE],
    ["fetches no values past the group", "me < WIDTH", "false", /before it was written|should be/],
    ["still reads global memory", "sum += tile[me + k]", "sum += in[i + k]", overBudget("transactions")],
  ],
  histogram: [
    ["counts too early", BARRIER, "", RACE],
    ["pads with a value that has a bin", "values[me] = BINS", "values[me] = 0", hidden("does not divide")],
    [
      "adds one at a time",
      /count \+= 1;([^]*)(atomic_add|atomicAdd)\(/,
      "$2(&bins[me], 1u);$1$2(",
      overBudget("(transactions|atomic)"),
    ],
  ],
  branch: [
    ["parts the lanes as before", /first \+ 2 \* .*/, "first + (GROUP - 1 - me);", /lanes idle, and the budget/],
    ["changes the test instead", /first \+ 2 \* .*([^]*)i % 2 == 0/, "first + me;$1me < GROUP / 2", WRONG],
  ],
  "lane-sum": [
    ["assumes 32 lanes", "lane == 0", "i % 32 == 0", hidden("another GPU")],
    ["adds from every lane", "lane == 0", "true", WRONG],
  ],
  largest: [
    [
      "pads with zero",
      "best[me] = in[min(i, n - 1)];",
      "best[me] = 0; if (i < n) { best[me] = in[i]; }",
      hidden("negative values"),
    ],
    [
      "pads with a number that only seems small",
      "best[me] = in[min(i, n - 1)];",
      "best[me] = -999999999; if (i < n) { best[me] = in[i]; }",
      hidden("negative values"),
    ],
    [
      "leaves all to one work-item",
      /(for .*)GROUP \/ 2[^]*?\n {2}\}/,
      "if (me == 0) { $1 GROUP - 1; busy > 0; busy -= 1) { best[0] = max(best[0], best[busy]); } }",
      IDLE,
    ],
    [
      "has every work-item search alone",
      /(for \((\w+) .*)GROUP \/ 2[^]*?\n {2}\}([^]*)best\[0\]/,
      (_, loop, type, rest) => `${type === "var" ? type : "int"} top = best[0];
        ${loop} GROUP - 1; busy > 0; busy -= 1) { top = max(top, best[busy]); } ${rest} top`,
      /The predicted time .* and the budget is/,
    ],
    ["has no barrier in the loop", LAST_BARRIER, "", RACE],
    ["stops a round early", "busy > 0", "busy > 1", /should be/],
  ],
  dot: [
    [
      "has an atomic for each work-item",
      /busy > 0([^]*)if \(me == 0\)([^]*)partial\[0\]/,
      "false$1if (true)$2sum",
      overBudget("atomic operations"),
    ],
    ["keeps only the last product", "sum += a", "sum = a", WRONG],
  ],
  scan: [
    ["has one barrier in a round", new RegExp(`${BARRIER.source}(\\s*sums\\[me\\] \\+=)`), "$2", RACE],
    [
      "leaves all to one work-item",
      /(for .*)gap \*= 2[^]*\n(.*)\n {2}\}/,
      "if (me == 0) { $1 gap += 1) { sums[gap] += sums[gap - 1]; } } $2",
      IDLE,
    ],
    ["counts the ones", "data[i] = sums[me];", "data[i] = min(sums[me], sums[0] * 32);", hidden("other data")],
  ],
  average: [
    ["adds to what was there", "out[i] = sum", "out[i] += sum", WRONG],
    ["hard-codes the frames", "f < frames", "f < 8", hidden("does not divide", OUT_OF_BOUNDS.source)],
  ],
  idle: [
    ["has no guard", "i < n", "true", STRAY],
    ["skips a large input", "i < n", "i < n && n < 1000", /does too little work/],
  ],
  stretches: [
    ["reads one value again and again", "in[turn * workers + me]", "in[me]", WRONG],
    ["hard-codes the workers", "turn * workers", "turn * 64", hidden("more groups")],
    ["only walks backwards", "turn * workers + me", "me * EACH + EACH - 1 - turn", overBudget("transactions")],
  ],
  transpose: [
    ["does not turn the tile", "= tile[x][y]", "= tile[y][x]", WRONG],
    [
      "keeps the first guard",
      "top + x < height && left + y < width",
      "left + x < width && top + y < height",
      hidden("does not divide"),
    ],
    ["has no barrier", BARRIER, "", RACE],
  ],
  rows: [
    ["pads by an even number", "SIDE + 1", "SIDE + 2", overBudget("bank conflicts")],
    [
      "reads global memory instead",
      "square[me][column]",
      "in[(first + me) * SIDE + column]",
      overBudget("transactions"),
    ],
    ["sums the columns", "square[me][column]", "square[column][me]", WRONG],
  ],
  tree: [
    ["has no barrier in the loop", LAST_BARRIER, "", RACE],
    ["stops a round early", "busy > 0", "busy > 1", WRONG],
  ],
  room: [
    ["saves too little", /(ROOM =?\s?)GROUP/, "$1(GROUP * 96)", /The predicted time .* and the budget is/],
    ["saves too much", /(ROOM =?\s?)GROUP/, "$1(GROUP / 2)", OUT_OF_BOUNDS],
  ],
  product: [
    ["takes x for the row", /column =([^]*?)row =/, "row =$1column =", overBudget("transactions")],
    ["transposes b", "b[k * n + column]", "b[column * n + k]", WRONG],
    ["guards only the row", " && column < n", "", hidden("does not divide")],
  ],
  tiled: [
    ["has no barrier before the next fetch", LAST_BARRIER, "", RACE],
    ["drops the last part of a tile", "start < n;", "start + TILE <= n;", hidden("does not divide")],
    ["keeps old values past the edge", /tile_.\[y\]\[x\] = 0\.0f?;/g, "", hidden("does not divide")],
  ],
  blocked: [
    ["hard-codes the size", "k < n", "k < 32", /does too little work/],
    [
      "sums in global memory",
      /sum\[i\]\[j\] \+= (.*);/,
      "sum[i][j] += $1; c[row * n + column] = sum[i][j];",
      /The predicted time .* and the budget is/,
    ],
  ],
  fastest: [
    ["has no guard on its stores", "row < n && column < n", "true", hidden("does not divide")],
    ["has no barrier before the next fetch", LAST_BARRIER, "", RACE],
    ["cuts a large product short", "start < n;", "start < min(n, 64u);", /does too little work/],
  ],
};
