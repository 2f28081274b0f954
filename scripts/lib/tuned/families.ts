// Kernels of the kinds that people tune, each as a function of its parameters. The text is both OpenCL C and CUDA,
// through the macros in `index.ts`.

export type Pick = <T>(...choices: T[]) => T;

/** What every family varies. `T` is the type of number, and `unroll` a pragma or nothing. */
export interface Style {
  name: string;
  pick: Pick;
  T: string;
  unroll: string;
  /** The kernel's declaration, for a group of `x` by `y`, with inputs, outputs and further parameters. */
  head: (x: number, y: number, inputs: string[], outputs: string[], rest: string) => string;
}

const loop = (counter: string, count: number | string): string =>
  `for (int ${counter} = 0; ${counter} < ${count}; ${counter}++)`;

function product({ name, pick, T, unroll, head }: Style): string {
  const [x, y] = pick<[number, number]>([8, 8], [16, 8], [16, 16], [16, 16], [32, 8], [32, 32]);
  const [rows, columns] = x * y > 256 ? [pick(1, 2), pick(1, 2)] : [pick(1, 2, 4, 4, 8, 8), pick(1, 2, 4, 4, 8)];
  const [depth, height, width] = [pick(8, 16, 16, T === "float" ? 32 : 8), y * rows, x * columns];
  const each = (body: string): string => `${unroll} ${loop("r", rows)} ${unroll} ${loop("c", columns)} ${body}`;
  const [row, column] = pick<[string, string]>(
    [`LY * ${rows} + r`, `LX * ${columns} + c`],
    [`LY + r * ${y}`, `LX + c * ${x}`],
  );
  const isStaged = pick(true, true, true, false) && depth * (height + width) <= 5000;
  const stage = (tile: string, size: number, element: string): string =>
    `for (int i = LY * ${x} + LX; i < ${size * depth}; i += ${x * y}) ${tile}[i] = ${element};`;
  const staging = `${stage("as", height, `a[(GY * ${height} + i / ${depth}) * n + t + i % ${depth}]`)}
    ${stage("bs", width, `b[(t + i / ${width}) * n + GX * ${width} + i % ${width}]`)} SYNC;`;
  const left = isStaged ? `as[(${row}) * ${depth} + k]` : `a[(GY * ${height} + ${row}) * n + t + k]`;
  const right = isStaged ? `bs[k * ${width} + ${column}]` : `b[(t + k) * n + GX * ${width} + ${column}]`;
  const step = pick(
    each(`sum[r][c] += ${left} * ${right};`),
    `${T} u[${rows}], v[${columns}];
     ${unroll} ${loop("r", rows)} u[r] = ${left};
     ${unroll} ${loop("c", columns)} v[c] = ${right};
     ${each(`${name}_add(&sum[r][c], u[r], v[c]);`)}`,
  );
  const result = `out[(GY * ${height} + ${row}) * n + GX * ${width} + ${column}]`;
  return `HELPER void ${name}_add(${T} *sum, ${T} u, ${T} v) { *sum += u * v; }
  ${head(x, y, ["a", "b"], ["out"], `int n, ${T} scale`)} {
    ${isStaged ? `LOCAL ${T} as[${height * depth}], bs[${depth * width}];` : ""}
    ${T} sum[${rows}][${columns}];
    ${each("sum[r][c] = 0;")}
    for (int t = 0; t < n; t += ${depth}) {
      ${isStaged ? staging : ""}
      ${pick("", unroll, "UNROLL(2)", "UNROLL(1)")} ${loop("k", depth)} { ${step} }
      ${isStaged ? "SYNC;" : ""}
    }
    ${each(`${result} = sum[r][c] ${pick("", `+ scale * ${result}`)};`)}
  }`;
}

function convolution({ pick, T, unroll, head }: Style): string {
  const [x, y, rows, columns] = [pick(16, 32, 64), pick(2, 4, 8), pick(1, 2, 3, 4), pick(1, 1, 2, 4)];
  const [size, pitch] = [pick(3, 5, 5, 7, 9), x * columns + 8];
  const tileRows = y * rows + size - 1;
  const isStaged = pick(true, true, false) && pitch * tileRows <= 5000;
  const each = (body: string): string => `${unroll} ${loop("r", rows)} ${unroll} ${loop("c", columns)} ${body}`;
  const [row, column] = [pick(`LY + r * ${y}`, `LY * ${rows} + r`), `LX + c * ${x}`];
  const at = (i: string, j: string): string => `(GY * ${y * rows} + ${i}) * n + GX * ${x * columns} + ${j}`;
  const pixel = isStaged ? `tile[${row} + i][${column} + j]` : `image[${at(`${row} + i`, `${column} + j`)}]`;
  const staging = `LOCAL ${T} tile[${tileRows}][${pitch}];
    for (int i = LY; i < ${tileRows}; i += ${y}) for (int j = LX; j < ${pitch}; j += ${x})
      tile[i][j] = image[${at("i", "j")}];
    SYNC;`;
  return `${head(x, y, ["image", "filter"], ["out"], "int n")} {
    ${isStaged ? staging : ""}
    ${T} sum[${rows}][${columns}];
    ${each("sum[r][c] = 0;")}
    ${pick(unroll, "")} ${loop("i", size)} ${unroll} ${loop("j", size)}
      ${each(`sum[r][c] += ${pixel} * filter[i * ${size} + j];`)}
    ${each(`${pick("", `if (GX * ${x * columns} + ${column} < n)`)} out[${at(row, column)}] = sum[r][c];`)}
  }`;
}

/** Marches along z, with a column of the grid in a queue. */
function stencil({ pick, T, unroll, head }: Style): string {
  const [x, y, radius, points] = [pick(16, 32, 64), pick(2, 4, 8), pick(1, 2, 4, 6, 8), pick(1, 1, 2, 4)];
  const each = `${unroll} ${loop("p", points)}`;
  const middle = `i + p * ${x} + z * n * m`;
  return `${head(x, y, ["grid", "weights"], ["out"], "int n, int m, int depth")} {
    int i = (GY * ${y} + LY) * n + GX * ${x * points} + LX;
    ${T} queue[${points}][${2 * radius + 1}];
    ${each} ${unroll} ${loop("z", 2 * radius)} queue[p][z + 1] = grid[${middle}];
    for (int z = ${radius}; z < depth; z++) ${each} {
      ${unroll} ${loop("q", 2 * radius)} queue[p][q] = queue[p][q + 1];
      queue[p][${2 * radius}] = grid[${middle} + ${radius} * n * m];
      ${T} sum = weights[0] * queue[p][${radius}];
      ${unroll} for (int d = 1; d <= ${radius}; d++)
        sum += weights[d] * (queue[p][${radius} - d] + queue[p][${radius} + d] + grid[${middle} - d] + grid[${middle} + d]
          ${pick("", `+ grid[${middle} - d * n] + grid[${middle} + d * n]`)});
      out[${middle}] = sum;
    }
  }`;
}

function particles({ pick, T, unroll, head }: Style): string {
  const [x, count, axes, isStaged] = [pick(64, 128, 256), pick(1, 2, 4, 8), pick(2, 3, 3), pick(true, false)];
  const [each, along] = [`${unroll} ${loop("p", count)}`, `${unroll} ${loop("d", axes)}`];
  const own = `(GX * ${count} + p) * ${x} + LX + d * n`;
  const other = isStaged ? "tile[j * 4 + d]" : "places[t + j + d * n]";
  return `${head(x, 1, ["places"], ["forces"], `int n, ${T} softening`)} {
    ${isStaged ? `LOCAL ${T} tile[${4 * x}];` : ""}
    ${T} place[${count}][${axes}], force[${count}][${axes}];
    ${each} ${along} { place[p][d] = places[${own}]; force[p][d] = 0; }
    for (int t = 0; t < n; t += ${x}) {
      ${isStaged ? `${along} tile[LX * 4 + d] = places[t + LX + d * n]; SYNC;` : ""}
      ${pick("", "UNROLL(2)", "UNROLL(4)", "UNROLL(8)")} ${loop("j", x)} ${each} {
        ${T} apart[${axes}], square = softening;
        ${along} { apart[d] = ${other} - place[p][d]; square += apart[d] * apart[d]; }
        ${T} pull = ${pick("rsqrt(square * square * square)", "1 / square", "exp(-square)")};
        ${along} force[p][d] += apart[d] * pull;
      }
      ${isStaged ? "SYNC;" : ""}
    }
    ${each} ${along} forces[${own}] = force[p][d];
  }`;
}

/** Normalises a row that the group holds in registers. */
function rows({ pick, T, unroll, head }: Style): string {
  const [x, count] = [pick(64, 128, 256, 512), pick(2, 4, 8, 16, 32, 48)];
  const [each, place] = [`${unroll} ${loop("p", count)}`, pick(`LX + p * ${x}`, `LX * ${count} + p`)];
  const guard = pick("", `if (${place} < n)`);
  return `${head(x, 1, ["values", "gains"], ["out"], "int n")} {
    LOCAL ${T} sums[${x}];
    ${T} held[${count}], sum = 0;
    ${each} { held[p] = 0; ${guard} held[p] = values[GX * n + ${place}]; }
    ${each} sum += ${pick("held[p] * held[p]", "held[p] = exp(held[p])")};
    sums[LX] = sum;
    for (int half_ = ${x / 2}; half_ > 0; half_ /= 2) { SYNC; if (LX < half_) sums[LX] += sums[LX + half_]; }
    SYNC;
    ${T} scale = 1 / sums[0];
    ${each} ${guard} out[GX * n + ${place}] = held[p] * scale ${pick("", `* gains[${place}]`)};
  }`;
}

/** Each work-item has a small matrix of its own. */
function matrices({ pick, T, unroll, head }: Style): string {
  const size = pick(2, 3, 4, 5, 6, 7, 8);
  const over = (counter: string): string => `${unroll} ${loop(counter, size)}`;
  const at = pick(`i * ${size * size} + r * ${size} + c`, `i + (r * ${size} + c) * n`);
  const work = pick(
    `${over("k")} { ${T} pivot = 1 / m[k][k];
       ${over("r")} if (r > k) { m[r][k] *= pivot; ${over("c")} if (c > k) m[r][c] -= m[r][k] * m[k][c]; } }`,
    `${loop("t", "steps")} ${over("r")} { ${T} line[${size}];
       ${over("c")} { line[c] = 0; ${over("k")} line[c] += m[r][k] * factor[k * ${size} + c]; }
       ${over("c")} m[r][c] = line[c]; }`,
  );
  return `${head(pick(64, 128, 256), 1, ["values", "factor"], ["out"], "int n, int steps")} {
    int i = GLOBAL_X;
    if (i >= n) return;
    ${T} m[${size}][${size}];
    ${over("r")} ${over("c")} m[r][c] = values[${at}];
    ${work}
    ${over("r")} ${over("c")} out[${at}] = m[r][c];
  }`;
}

/** Sums shifted rows, or rows times a vector. */
function gather({ pick, T, unroll, head }: Style): string {
  const [x, rows, columns] = [pick(32, 64, 128, 256), pick(1, 2, 4, 8), pick(1, 2, 3, 4)];
  const each = (body: string): string => `${unroll} ${loop("r", rows)} ${unroll} ${loop("c", columns)} ${body}`;
  const [row, column] = [`(GY * ${rows} + r)`, pick(`i * ${columns} + c`, `i + c * ${x}`)];
  const term = pick(
    `values[j * n + ${column} + (int)(shifts[j] * ${row})]`,
    `values[j * n + ${column}] * shifts[${row} * m + j]`,
    `fabs(values[(${column}) * m + j] - shifts[${row} * m + j])`,
  );
  return `${head(x, 1, ["values", "shifts"], ["out"], "int n, int m")} {
    int i = GLOBAL_X;
    ${T} sum[${rows}][${columns}];
    ${each("sum[r][c] = 0;")}
    ${pick("", "", "UNROLL(4)", "UNROLL(8)")} ${loop("j", pick<number | string>("m", 1536))} ${each(`sum[r][c] += ${term};`)}
    ${each(`out[${row} * n + ${column}] = sum[r][c];`)}
  }`;
}

/** Several elements for each work-item, straight through memory. */
function stream({ pick, T, unroll, head }: Style): string {
  const [x, count] = [pick(64, 128, 256, 1024), pick(1, 2, 4, 8, 16)];
  const at = pick(`i * ${count} + p`, `i + p * ${x}`, "i + p * n", `(i + p * ${x}) * n + LX`);
  const value = pick(
    "a[j]",
    "a[j] * scale + b[j]",
    "a[j] / b[j]",
    "sqrt(a[j]) * log(b[j])",
    "a[j] + a[j + n] + b[j - 1]",
  );
  const each = (body: string): string => `${unroll} ${loop("p", count)} { int j = ${at}; ${body} }`;
  const body = pick(
    each(`out[j] = ${value};`),
    `${T} v[${count}]; ${each(`v[p] = ${value};`)} ${each("out[j] += v[p];")}`,
  );
  return `${head(x, 1, ["a", "b"], ["out"], `int n, int m, ${T} scale`)} {
    ${pick("int i = GLOBAL_X;", "for (int i = GLOBAL_X; i < m; i += n)")} { ${body} }
  }`;
}

export const FAMILIES: Record<string, (style: Style) => string> = {
  product,
  convolution,
  stencil,
  particles,
  rows,
  matrices,
  gather,
  stream,
};
