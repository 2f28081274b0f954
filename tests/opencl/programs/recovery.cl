kernel void k(global int *out) {
    int i = get_global_id(0) // error: expected ';'
    out[i] = i +; // error: expected an expression before ';'
    out[i] = missing; // error: undeclared identifier 'missing'
    out[i] = missing + 1;
    if (i > 0 { // error: expected ')'
        out[i] = other; // error: undeclared identifier 'other'
    }
    for (i = 0, i < 4, i++) { // error: expected ';'
        int a[2] = {1 2}; // error: expected '}'
        a[0] = 1.0f % 2; // error: invalid operands
    }
}

struct S { int a; } // error: expected ';'
kernel void k(global struct S *s) { s->a = 1; }

struct S { int a int b; float c; }; // error: expected ';'
float f(struct S s) { return s.c; }

void f(int a, , int b) { return; } // error: expected a type
void g(void) { h(); } // error: call to undeclared function 'h' // hint: above its first call

void f(void) {
kernel void k(void) {} // error: cannot be defined inside another // hint: '}'

void f(void) { { } // error: expected '}' at the end of the file

void f(void) {}
} // error: extraneous closing brace

void f(int n) { if (n) n++; n--; else n = 0; } // error: 'else' without an 'if'

void f(int n) { do { n++; } while (n < 4) } // error: expected ';'

kernel void k(global flaot *p) { flaot x = p[0]; p[1] = x * 2; } // error: unknown type name 'flaot' // hint: 'float'

kernal void k(global int *p) {} // error: unknown type name 'kernal' // hint: 'kernel'

kernel void k(globl int *p) {} // error: unknown type name 'globl' // hint: 'global'

struct Point { int x; }; void f(void) { Point p; p.x = 1; } // error: must use 'struct' tag

void f(void) { int i = get_globl_id(0); } // error: undeclared function // hint: 'get_global_id'

int f(int width) { return widht; } // error: undeclared identifier 'widht' // hint: 'width'

kernel void k(void) { local float tile[TILE][TILE]; tile[0][0] = 1; } // error: 'TILE' // hint: '-D TILE=...'

kernel void k(global REAL *p) { REAL x = (REAL)p[0]; } // error: unknown type name 'REAL' // hint: '-D REAL=...'

kernel void k(global int *p) {
    __shared__ int tile[4]; // error: unknown type name '__shared__' // hint: 'local'
    int i = blockIdx.x; // error: 'blockIdx' // hint: get_group_id(0)
    __syncthreads(); // error: '__syncthreads' // hint: barrier(CLK_LOCAL_MEM_FENCE)
    p[i] = sqrtf(2.0f); // error: 'sqrtf' // hint: write 'sqrt'
    float2 v = make_float2(1, 2); // error: 'make_float2' // hint: (float2)(...)
}

void f(void) { uint32_t x = 1; } // error: unknown type name 'uint32_t' // hint: uint

void f(void) { float4 v = float4(1, 2, 3, 4); } // error: not the type 'float4' // hint: '(float4)(...)'

float f(int i) { return float(i); } // error: not the type 'float' // hint: '(float)(...)'

void f(void) { int local = get_local_id(0); } // error: expected a name // hint: 'local' is a keyword

void f(int n) { int half = n / 2; } // error: being a type it cannot be a name

void f(int &x); // error: no references

int f(int x) { return work_group_reduce_add(x); } // error: undeclared function // hint: -cl-std=CL3.0

// options: -cl-std=CL2.0
// clang differs: it has pipes.
kernel void k(read_only pipe int in) {} // error: unknown type name 'pipe' // hint: pipes are not supported

float f(int x) { return (real)x + (real)(x); } // error: unknown type name 'real'
