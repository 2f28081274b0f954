import cupy as cp
n, names = 4 * 2 ** 3, ["k<float>", "k<int>"]
head = "#define N %(n)d\n" % {"n": n} + Template("#define M $m\n").substitute(m=n // 2)
def build(scale=1.5):
    body = f"x[N] *= {n / 3:.2f};" + "x[{0}] = {{}};".format(1).replace("1", "M")
    code = head + r'''template <class T> __global__ void k(T *x) { %s }''' % body
    return cp.RawModule(code=code, options=("-DK=1",), name_expressions=names)
